// Turns submits into the steps of a launch.
//
// It tracks which memory the launch's steps so far leave as the GPU has it. Whatever else a step needs is read from the
// GPU just before, and becomes an upload. So every write that a launch cannot repeat, from `writeBuffer` to a render
// pass, only has to be reported as having happened.

import { accessOf, type Command, type Dispatch, isKnown, type Step } from "./commands.ts";
import { type Contents, ContentStore } from "./contents.ts";
import { DATA_BYTES, DISPATCHES, MIB, MODULE_BYTES, MODULES, STEPS } from "./limits.ts";
import type { CommandLog } from "./log.ts";
import { kernels } from "./objects.ts";
import { isBuffer, type Piece, type Region, RegionMap, type Resource, wholeOf } from "./regions.ts";
import { Snapshot, witness } from "./snapshot.ts";
import { isReadable, texelBytes } from "./usage.ts";

const LOADED_LATE = "Work with pipelines, bind groups or encoders from before the script was loaded is left out. Load it first.";
const LEFT_OUT = "work that is left out";

/** A command buffer of the application's, and its log. */
export type Submitted = [GPUCommandBuffer, CommandLog | undefined];

export interface Data {
  region: Region;
  /** Undefined until it has been read, and if it could not be. */
  contents?: Contents;
}

export interface Upload extends Data {
  kind: "upload";
  /** What put it there, if that happened during the capture: "a render pass". */
  cause?: string;
  /** It was read within its submit, and is nothing if that was refused. */
  needsSubmit: boolean;
}

export interface Recorded {
  kind: "step";
  step: Step;
  device: GPUDevice;
  results: Data[];
  /** An input of its that is missing, as "what the buffer “a” held". */
  lacks?: string;
}

export interface Submit {
  entries: (Upload | Recorded)[];
  hasRun: boolean;
}

/** A submit while it is being looked through, before the browser gets it. */
interface Draft {
  submit: Submit;
  device: GPUDevice;
  /** The application's, with the recorder's between them. */
  commandBuffers: GPUCommandBuffer[];
  /** The recorder's that go after the application's current one. */
  following: GPUCommandBuffer[];
  /** What this submit's opaque commands write, with the log that holds the last of them. */
  overwritten: RegionMap<CommandLog | undefined>;
  /** Inputs that can only be read after the current command buffer, although a step in it needs them. */
  readLate: RegionMap<true>;
  onceSubmitted: (() => void)[];
}

export class Recording {
  readonly store = new ContentStore();
  readonly submits: Submit[] = [];
  readonly notes = new Set<string>();
  dispatches = 0;
  /** It has met a limit, and takes no more steps. */
  isFull = false;

  private steps = 0;
  private readonly modules = new Set<string>();
  /** Where the launch so far leaves what the GPU has. */
  private readonly known = new RegionMap<true>();
  private readonly lastCause = new WeakMap<Resource, string>();
  /** Outputs with no result yet, by the dispatch that wrote them last. */
  private readonly unread = new RegionMap<Recorded>();
  private last?: Recorded;
  private readonly reads: Promise<unknown>[] = [];

  /** A new buffer is zeros, as it is in a launch. */
  created(buffer: GPUBuffer): void {
    for (const region of wholeOf(buffer)) this.known.set(region, true);
  }

  /** Call before the queue overwrites a region, or its resource is destroyed. */
  willLose(region: Region, cause: string): void {
    this.readResults(this.unread.within(region), "last result");
    this.forget(region, cause);
  }

  /** Submits an application's command buffers, through `send`. */
  submit(device: GPUDevice, given: Submitted[], send: (all: GPUCommandBuffer[]) => void): void {
    const draft: Draft = {
      submit: { entries: [], hasRun: true },
      device,
      commandBuffers: [],
      following: [],
      overwritten: new RegionMap(),
      readLate: new RegionMap(),
      onceSubmitted: [],
    };
    // Copies before the first dispatch need no steps: that dispatch's inputs hold their outcome.
    const hasBegun = this.dispatches > 0 || given.some(([, log]) => log?.commands.some(({ kind }) => kind === "dispatch"));
    for (const [commandBuffer, log] of given) {
      draft.readLate = new RegionMap();
      if (!log) this.skipUnknownWork(draft, log);
      for (const command of log?.commands ?? []) this.take(command, draft, log!, hasBegun);
      draft.commandBuffers.push(commandBuffer, ...draft.following.splice(0));
    }

    if (draft.submit.entries.length > 0) this.keep(draft);
    send(draft.commandBuffers);
    for (const then of draft.onceSubmitted) then();
    this.readResults(draft.submit.entries.flatMap((entry) => this.unreadOf(entry)), "result");
  }

  /** Hears of a submit of which nothing is known. */
  missSubmit(): void {
    this.notes.add(LOADED_LATE);
    for (const region of this.known.all()) this.willLose(region, LEFT_OUT);
  }

  /** Resolves when all that it needs so far has come from the GPU. */
  async finish(): Promise<void> {
    this.readResults(this.unread.all(), "last result");
    await Promise.all(this.reads);
  }

  private keep({ submit, device, commandBuffers, onceSubmitted }: Draft): void {
    const { commands, hasRun } = witness(device);
    commandBuffers.push(commands);
    onceSubmitted.push(() => this.reads.push(hasRun().then((answer) => (submit.hasRun = answer))));
    this.submits.push(submit);
  }

  private take(command: Command, draft: Draft, log: CommandLog, hasBegun: boolean): void {
    if (command.kind === "opaque") return this.skip(command.written(), command.cause, draft, log);
    if (command.kind === "input" || command.kind === "result") {
      const { snapshot } = command;
      if (command.kind === "input" && hasBegun && !this.isFull) this.addUpload(snapshot, draft, command.cause, true);
      else if (command.kind === "result" && this.last) this.addResult(this.last, snapshot, draft.onceSubmitted);
      else draft.onceSubmitted.push(() => snapshot.discard());
      return;
    }

    this.last = undefined;
    if (command.kind === "dispatch" && !isKnown(command)) return this.skipUnknownWork(draft, log);
    const { inputs, outputs } = accessOf(command);
    const recorded: Recorded = { kind: "step", step: command, device: draft.device, results: [] };
    const isTaken = hasBegun && this.admits(command) && inputs.every((region) => this.supply(recorded, region, draft, log));
    if (!isTaken) return this.skip(outputs, command.kind === "dispatch" ? LEFT_OUT : `a ${command.kind}`, draft, log);

    draft.submit.entries.push(recorded);
    this.steps += 1;
    for (const region of outputs) {
      this.noteIfReadTooLate(region, draft);
      this.known.set(region, true);
      if (command.kind === "dispatch") this.unread.set(region, recorded);
      else this.unread.delete(region);
    }
    if (command.kind === "dispatch") {
      this.dispatches += 1;
      this.last = recorded;
    }
  }

  private admits(step: Step): boolean {
    if (this.steps >= STEPS) this.endAtLimit(`${STEPS} dispatches, copies and uploads`);
    return !this.isFull && (step.kind !== "dispatch" || this.admitsDispatch(step));
  }

  private admitsDispatch({ pipeline }: Dispatch): boolean {
    const { code } = kernels.get(pipeline)!.shader;
    const isNew = !this.modules.has(code);
    if (isNew && new Blob([code]).size > MODULE_BYTES) {
      this.notes.add(`The dispatches of a shader of over ${MODULE_BYTES / MIB} MiB are left out.`);
      return false;
    }
    if (this.dispatches >= DISPATCHES) this.endAtLimit(`${DISPATCHES} dispatches`);
    else if (isNew && this.modules.size >= MODULES) this.endAtLimit(`${MODULES} shaders`);
    else this.modules.add(code);
    return !this.isFull;
  }

  private endAtLimit(limit: string): void {
    if (!this.isFull) this.notes.add(`It ends early, at the limit of ${limit}.`);
    this.isFull = true;
  }

  /** Uploads what the launch lacks of a step's input. False at the limit. */
  private supply(recorded: Recorded, input: Region, draft: Draft, log: CommandLog): boolean {
    for (const gap of this.known.gaps(input)) {
      if (!isReadable(gap.resource)) {
        this.noteUnreadable(gap.resource);
        recorded.lacks = `what ${describe(gap.resource)} held`;
        continue;
      }
      const cause = this.lastCause.get(gap.resource);
      const overwritten = draft.overwritten.within(gap);
      const untouched = draft.overwritten.gaps(gap);
      if (![...untouched, ...overwritten].every((region) => this.store.reserve(region, "input"))) {
        this.endAtLimit(`${DATA_BYTES / MIB} MiB of data`);
        return false;
      }
      for (const region of untouched) this.addUpload(new Snapshot(draft.device, region).takeNow(), draft, cause, false);
      for (const piece of overwritten) {
        const snapshot = new Snapshot(draft.device, piece);
        // A command buffer that was encoded before the capture cannot be looked into.
        const isLate = piece.value === log;
        if (isLate) draft.readLate.set(piece, true);
        (isLate ? draft.following : draft.commandBuffers).push(snapshot.takeBetween());
        this.addUpload(snapshot, draft, cause, true);
      }
    }
    return true;
  }

  private addUpload(snapshot: Snapshot, draft: Draft, cause: string | undefined, needsSubmit: boolean): void {
    const upload: Upload = { kind: "upload", region: snapshot.region, cause, needsSubmit };
    draft.submit.entries.push(upload);
    this.steps += 1;
    this.known.set(snapshot.region, true);
    draft.onceSubmitted.push(() => this.readInto(upload, snapshot, "input"));
  }

  private addResult(recorded: Recorded, snapshot: Snapshot, onceSubmitted?: (() => void)[]): void {
    const result: Data = { region: snapshot.region };
    recorded.results.push(result);
    this.unread.delete(snapshot.region);
    const read = () => this.readInto(result, snapshot, "result");
    if (onceSubmitted) onceSubmitted.push(read);
    else read();
  }

  private readInto(data: Data, snapshot: Snapshot, role: "input" | "result"): void {
    this.reads.push(this.store.read(snapshot, role).then((contents) => (data.contents = contents)));
  }

  private unreadOf(entry: Upload | Recorded): Piece<Recorded>[] {
    if (entry.kind === "upload") return [];
    const pieces = accessOf(entry.step).outputs.flatMap((region) => this.unread.within(region));
    return pieces.filter((piece) => piece.value === entry);
  }

  /** Nothing has written these since their dispatches did, so they are still what those left. */
  private readResults(pieces: Piece<Recorded>[], role: "result" | "last result"): void {
    for (const piece of pieces) {
      if (!isReadable(piece.resource) || !this.store.reserve(piece, role)) continue;
      this.addResult(piece.value, new Snapshot(piece.value.device, piece).takeNow());
    }
  }

  /** Passes over a command that the launch will not have. */
  private skip(written: Region[], cause: string, draft: Draft, log: CommandLog | undefined): void {
    for (const region of written) {
      this.noteIfReadTooLate(region, draft);
      this.forget(region, cause);
      draft.overwritten.set(region, log);
    }
  }

  private skipUnknownWork(draft: Draft, log: CommandLog | undefined): void {
    this.notes.add(LOADED_LATE);
    this.skip(this.known.all(), LEFT_OUT, draft, log);
  }

  private forget(region: Region, cause: string): void {
    this.known.delete(region);
    this.unread.delete(region);
    this.lastCause.set(region.resource, cause);
  }

  private noteIfReadTooLate(written: Region, draft: Draft): void {
    if (draft.readLate.within(written).length === 0) return;
    const why = "its commands were encoded before the capture began, and write it again after they read it";
    this.notes.add(`An input from ${describe(written.resource)} holds later contents than its dispatch saw: ${why}.`);
  }

  private noteUnreadable(resource: Resource): void {
    let why = "it was destroyed or mapped, or made before the script was loaded";
    if (!isBuffer(resource) && texelBytes(resource) === undefined) {
      why = resource.sampleCount > 1 ? "it is multisampled" : `its format is ${resource.format}`;
    }
    this.notes.add(`The contents of ${describe(resource)} are missing: ${why}.`);
  }
}

function describe(resource: Resource): string {
  const kind = isBuffer(resource) ? "buffer" : "texture";
  return resource.label ? `the ${kind} “${resource.label.toWellFormed()}”` : `a ${kind} with no label`;
}
