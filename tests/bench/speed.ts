// The simulator against its peer (wgsl_reflect), a JIT (SwiftShader) and plain Rust, on tests/cases/speed.
// Every result is checked. The peer runs the small case, and its time is scaled by the ratio of work.

import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";

import { chromium, type Page } from "@playwright/test";
import { detectRaces, MemoryTracker, WgslExec, WgslParser } from "wgsl_reflect/wgsl_reflect.module.js";

import { launchOptions, SITE } from "../browser/browser.ts";
import { button, expect, fragment, ready, status } from "../browser/harness.ts";
import { runWorker } from "../browser/programs.ts";
import serve from "../browser/server.ts";
import { installStopwatch, timeQuestions } from "./support/stopwatch.ts";
import { COMMAND, FOLDER, WORKLOADS } from "./support/workloads.ts";

const ROUNDS = 3;

interface Launch {
  buffers: Record<string, { bytes: number }>;
  dispatches: { entry: string; workgroups: number[]; repeat?: number }[];
}

interface Timed {
  seconds: number;
  check: number[];
}

function readCase(name: string): Launch & { expect: { words: { check: number[] } } } {
  return JSON.parse(readFileSync(`${FOLDER}/${name}.json`, "utf8"));
}

function onPeer(source: string, { buffers, dispatches }: Launch): Timed {
  const arrays = Object.fromEntries(Object.entries(buffers).map(([name, { bytes }]) => [name, new ArrayBuffer(bytes)]));
  const bindings = [...source.matchAll(/@binding\((\d+)\) var<[^>]*> (\w+)/g)];
  const groups = { 0: Object.fromEntries(bindings.map(([, binding, name]) => [binding, arrays[name]])) };
  // Its executor ignores barriers, so kernels that have them need its race detector, here with the log off.
  MemoryTracker.prototype.record = () => {};
  const start = performance.now();
  for (const { entry, workgroups, repeat = 1 } of dispatches) {
    const body = source.split("@compute").find((piece) => piece.includes(`fn ${entry}(`))!;
    for (let turn = 0; turn < repeat; turn++) {
      if (body.includes("Barrier")) detectRaces(source, entry, workgroups, groups);
      else new WgslExec(WgslParser.Parse(source)).dispatchWorkgroups(entry, workgroups, groups);
    }
  }
  return { seconds: (performance.now() - start) / 1000, check: [...new Uint32Array(arrays.check)] };
}

function natively(name: string): Timed {
  const words = `run ${FOLDER}/${name}.wgsl --launch ${FOLDER}/${name}.large.json --print check --raw --json`;
  const { stats, buffers } = JSON.parse(execFileSync(COMMAND, words.split(" "), { encoding: "utf8" }));
  return { seconds: stats.seconds, check: buffers.check };
}

function inPlainRust(): Record<string, Timed> {
  const words = "run --quiet --release -p warpscope-simt --example plain_speed";
  const lines = execFileSync("cargo", words.split(" "), { encoding: "utf8" }).trim().split("\n");
  const parts = lines.map((line) => line.split(" "));
  return Object.fromEntries(parts.map(([name, seconds, check]) => [name, { seconds: +seconds, check: check.split(",").map(Number) }]));
}

/** From the page's question to its worker's reply, so compiling is counted too. */
async function inPage(page: Page, device: "Simulator" | "GPU", source: string, { buffers, dispatches }: Launch): Promise<Timed> {
  // A link that differs only in its fragment keeps the page, and with it the engine that the browser has optimised.
  await page.goto(SITE + fragment({ files: { "speed.wgsl": source }, launch: { buffers, dispatches } }));
  await ready(page);
  await page.getByRole("radio", { name: device, exact: true }).check();
  const ms = await timeQuestions(page, ["Run"], () => button(page, "Run").click());
  await expect(status(page)).toContainText(`Finished on the ${device}`, { ignoreCase: true });
  await button(page, "check").click();
  const download = page.waitForEvent("download");
  await page.getByLabel("Save check", { exact: true }).selectOption("bin");
  const bytes = new Uint8Array(readFileSync(await (await download).path()));
  return { seconds: ms / 1000, check: [...new Uint32Array(bytes.buffer)] };
}

/** A wasm memory never shrinks, so its size is the most that was ever needed. */
async function peakBytes(page: Page): Promise<number> {
  return (await runWorker(page)).evaluate(async () => {
    const engine = await import(new URL("warpscope-worker.js", location.href).href);
    return (await engine.default()).memory.buffer.byteLength;
  });
}

function row(first: string, cells: string[]): void {
  console.log(first.padEnd(18) + cells.map((cell) => cell.padStart(14)).join(""));
}

async function compare(page: Page): Promise<void> {
  const plain = inPlainRust();
  const ratios: number[][] = [];
  console.log(`Seconds for the large case, best of ${ROUNDS}, and how many times as fast as the peer\n`);
  row("", ["peer, scaled", "browser", "native", "SwiftShader", "plain Rust"]);
  for (const [name, factor] of Object.entries(WORKLOADS)) {
    const [source, small, large] = [readFileSync(`${FOLDER}/${name}.wgsl`, "utf8"), readCase(name), readCase(`${name}.large`)];
    const best = Array<number>(5).fill(Infinity);
    for (let round = 0; round < ROUNDS; round++) {
      const peer = onPeer(source, small);
      deepStrictEqual(peer.check, small.expect.words.check, `${name} on the peer`);
      const others = [await inPage(page, "Simulator", source, large), natively(name), await inPage(page, "GPU", source, large), plain[name]];
      others.forEach(({ check }, index) => deepStrictEqual(check, large.expect.words.check, `${name}, column ${index + 2}`));
      [peer.seconds * factor, ...others.map((timed) => timed.seconds)].forEach((seconds, index) => (best[index] = Math.min(best[index], seconds)));
    }
    ratios.push(best.map((seconds) => best[0] / seconds));
    row(name, best.map((seconds) => seconds.toFixed(seconds < 10 ? 3 : 0)));
    row("", ratios.at(-1)!.map((ratio) => `${ratio.toFixed(0)}x`));
  }
  const mean = (column: number) => ratios.reduce((product, workload) => product * workload[column], 1) ** (1 / ratios.length);
  row("geometric mean", [0, 1, 2, 3, 4].map((column) => `${mean(column).toFixed(0)}x`));
}

/** Collatz counts for so many groups of 64 threads, in rows of 4,096 groups. */
async function collatz(page: Page, rows: number): Promise<number> {
  const original = readFileSync(`${FOLDER}/collatz.wgsl`, "utf8");
  const source = original.replaceAll("gid.x", "(gid.y * 262144u + gid.x)");
  const buffers = { steps: { bytes: rows << 20 }, check: { bytes: 256 } };
  const dispatches = [
    { entry: "count", workgroups: [4096, rows, 1] },
    { entry: "fold", workgroups: [1, 1, 1] },
  ];
  const { seconds, check } = await inPage(page, "Simulator", source, { buffers, dispatches });
  if (rows === 8) deepStrictEqual(check, readCase("collatz.large").expect.words.check);
  return seconds;
}

async function scale(page: Page): Promise<void> {
  await collatz(page, 64);
  const spare = (await peakBytes(page)) / 2 ** 20 - 64;
  console.log(`\n16,777,216 threads in the browser: their 64 MiB buffer and ${spare.toFixed(0)} MiB more`);
  const best = [Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, rows] of [8, 80].entries()) best[index] = Math.min(best[index], await collatz(page, rows));
  }
  console.log(`Ten times the threads take ${(best[1] / best[0]).toFixed(1)} times as long`);
}

const stopServing = await serve();
const browser = await chromium.launch(launchOptions(true));
try {
  console.log(`${cpus().length} cores of ${cpus()[0].model}, Chromium ${browser.version()}, Node ${process.version}`);
  for (const part of [compare, scale]) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
    await installStopwatch(page);
    await part(page);
    await page.close();
  }
} finally {
  await browser.close();
  await stopServing();
}
