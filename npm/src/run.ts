// A checked run: its report, its captured projects and its exit status.
//
// A test runner spreads a run over processes and threads, ignores their exit statuses, and may kill them. So each
// simulator saves its results in a folder as they come. The first process makes that folder, names it in the
// environment for the others, and gathers the results when it exits.

import { mkdirSync, mkdtempSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { print, realProcess } from "./host.ts";
import { readRunSettings, type RunSettings } from "./options.ts";

export interface Finding {
  severity: string;
  count?: number;
  commands?: number;
  [member: string]: unknown;
}

export interface Results {
  findings: Finding[];
  hasFailed: boolean;
  /** A line for standard error. */
  summary: string;
}

/** How a run is passed on, as JSON in a variable of the environment. */
interface Inherited {
  folder: string;
  settings: RunSettings;
  /** The variables that it was started with. A process that is given others starts a run of its own. */
  variables: string;
}

const VARIABLE = "WARPSCOPE_RUN";
/** Jest loads this module again for each test file. */
const CURRENT = Symbol.for("warpscope.run");

function variables(): string {
  const { WARPSCOPE_CHECK, WARPSCOPE_REPORT, WARPSCOPE_CAPTURE } = process.env;
  return JSON.stringify([WARPSCOPE_CHECK, WARPSCOPE_REPORT, WARPSCOPE_CAPTURE]);
}

export class Run {
  readonly settings: RunSettings;
  readonly #folder: string;
  readonly #isFirst: boolean;
  /** This thread's simulators, by the names of their files. */
  readonly #members = new Map<string, () => Results>();

  /** `undefined` if the environment asks for none. */
  static current(): Run | undefined {
    const settings = readRunSettings();
    if (settings === undefined) return undefined;
    const holder = realProcess as { [CURRENT]?: Run };
    return (holder[CURRENT] ??= new Run(settings));
  }

  private constructor(settings: RunSettings) {
    let run: Inherited | null = JSON.parse(realProcess.env[VARIABLE] ?? "null");
    this.#isFirst = run?.variables !== variables();
    if (run === null || this.#isFirst) {
      run = { folder: mkdtempSync(join(tmpdir(), "warpscope-")), settings, variables: variables() };
      realProcess.env[VARIABLE] = JSON.stringify(run);
    }
    this.#folder = run.folder;
    this.settings = run.settings;
    realProcess.on("exit", () => this.#finish());
  }

  /** Returns the function that saves the simulator's results so far. */
  join(results: () => Results): () => void {
    const name = `${realProcess.pid}-${randomUUID()}`;
    this.#members.set(name, results);
    return () => this.#save(name, results());
  }

  /** Another process may have a project of the same name, and neither replaces the other. */
  writeProject(name: string, text: string): void {
    const folder = this.settings.captureFolder;
    if (folder === undefined) return;
    tryWriting("a captured project", () => {
      mkdirSync(folder, { recursive: true });
      const file = join(folder, this.#claim(name));
      writeFileSync(file, text);
      print(`warpscope: wrote ${file}\n`);
    });
  }

  /** The name, or the first numbered form of it that nothing in this run has used. */
  #claim(name: string): string {
    for (let number = 1; ; number++) {
      const candidate = number === 1 ? name : name.replace(/\.warpscope\.json$|$/, `-${number}$&`);
      // `mkdirSync` returns the folder only if it made it.
      if (mkdirSync(join(this.#folder, `project-${candidate}`), { recursive: true })) return candidate;
    }
  }

  #save(name: string, results: Results): void {
    const file = join(this.#folder, name);
    // The rename keeps a process that is killed from leaving half a file.
    tryWriting("the findings", () => {
      writeFileSync(file, JSON.stringify(results));
      renameSync(file, `${file}.json`);
    });
  }

  #finish(): void {
    for (const [name, getResults] of this.#members) {
      const results = getResults();
      this.#save(name, results);
      if (results.findings.length > 0 || results.hasFailed) print(`${results.summary}\n`);
    }
    // A worker's exit status is not the process's, and the main thread will find its results.
    if (!isMainThread && !this.#isFirst) return;

    const all = this.#gather(this.#isFirst ? "" : `${realProcess.pid}-`);
    let hasFailed = this.settings.failsOnError && all.some((results) => results.hasFailed);
    if (this.#isFirst) {
      if (!this.#writeReport(all)) hasFailed = true;
      rmSync(this.#folder, { recursive: true, force: true });
    }
    if (hasFailed && !Number(realProcess.exitCode)) realProcess.exitCode = 1;
  }

  #gather(prefix: string): Results[] {
    // A process that outlives the first one finds the folder gone.
    mkdirSync(this.#folder, { recursive: true });
    const names = readdirSync(this.#folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name.startsWith(prefix) && entry.name.endsWith(".json"))
      .map((entry) => entry.name);
    return names.map((name) => JSON.parse(readFileSync(join(this.#folder, name), "utf8")));
  }

  #writeReport(all: Results[]): boolean {
    const file = this.settings.reportFile;
    if (file === undefined) return true;
    return tryWriting("the report", () => {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${JSON.stringify({ findings: merge(all) }, null, 2)}\n`);
    });
  }
}

const SEVERITIES = ["error", "warning", "note"];

/** A finding that several simulators made stands once, with their counts added. */
function merge(all: Results[]): Finding[] {
  if (all.length === 1) return all[0].findings;
  const merged = new Map<string, Finding>();
  for (const finding of all.flatMap((results) => results.findings)) {
    const { severity, kind, file, line, column, other_line, source, variable, recorded_at } = finding;
    const place = source === undefined ? recorded_at : [file, line, column, other_line, source];
    const key = JSON.stringify([SEVERITIES.indexOf(severity), kind, place, variable]);
    const earlier = merged.get(key);
    const sum = (member: "count" | "commands") => (earlier?.[member] ?? 1) + (finding[member] ?? 1);
    merged.set(key, earlier ? { ...earlier, count: sum("count"), commands: sum("commands") } : finding);
  }
  // The gravest first, and not in the order in which the processes happened to finish.
  return [...merged.keys()].sort().map((key) => merged.get(key)!);
}

/** A failure is told, and not thrown into the application's `submit`. */
function tryWriting(what: string, write: () => void): boolean {
  try {
    write();
    return true;
  } catch (error) {
    print(`warpscope: cannot write ${what}: ${(error as Error).message}\n`);
    return false;
  }
}
