// The commands of one encoder. They are logged whether or not a capture is under way, since one may begin before they
// are submitted. During a capture, snapshots are also put between them.

import { accessOf, type Command, type Opaque, type Step } from "./commands.ts";
import type { ContentStore } from "./contents.ts";
import { type Region, RegionMap } from "./regions.ts";
import { Snapshot } from "./snapshot.ts";
import { isReadable } from "./usage.ts";

/** That of the capture that is under way. */
let store: ContentStore | undefined;

export function insertSnapshotsFor(contents: ContentStore | undefined): void {
  store = contents;
}

/** Lets the recorder encode copies, which cannot be inside a pass. */
export type Interruption = (encodeCopies: () => void) => void;

const outsidePass: Interruption = (encodeCopies) => encodeCopies();

export class CommandLog {
  readonly commands: Command[] = [];
  readonly debugGroups: string[] = [];
  /** After that, a copy of the recorder's would be an error of its own. */
  isFinished = false;
  /** The outputs of the last dispatch. They are copied as late as may be, so that no pass is begun only to be ended. */
  private uncopied: Region[] = [];
  /** What opaque commands have written, by cause, as far as they have been looked at. */
  private overwritten?: RegionMap<string>;
  private readonly unexamined: Opaque[] = [];

  constructor(
    readonly device: GPUDevice,
    readonly encoder: GPUCommandEncoder,
  ) {}

  /** Before a step is encoded. */
  prepare(step: Step, interrupt = outsidePass): void {
    const inputs = store ? this.takeOverwrittenInputs(step, store) : [];
    const results = this.takeUncopied();
    if (this.isFinished || inputs.length + results.length === 0) return;
    interrupt(() => {
      this.copyResults(results);
      for (const input of inputs) this.commands.push({ kind: "input", snapshot: this.copy(input), cause: input.value });
    });
  }

  /** Once it has been encoded. */
  add(command: Step | Opaque): void {
    this.commands.push(command);
    if (command.kind === "opaque") this.unexamined.push(command);
    this.uncopied = store && command.kind === "dispatch" ? accessOf(command).outputs : [];
  }

  /** Once a compute pass has ended. */
  afterPass(): void {
    const results = this.takeUncopied();
    if (!this.isFinished) this.copyResults(results);
  }

  private takeUncopied(): Region[] {
    const fits = (region: Region) => region.start < region.end && store?.reserve(region, "result");
    return this.uncopied.splice(0).filter((region) => isReadable(region.resource) && fits(region));
  }

  /** Inputs that neither the launch's earlier steps nor a snapshot before the command buffer would give. */
  private takeOverwrittenInputs(step: Step, contents: ContentStore) {
    for (const { cause, written } of this.unexamined.splice(0)) {
      for (const region of written()) (this.overwritten ??= new RegionMap()).set(region, cause);
    }
    const { overwritten } = this;
    if (!overwritten) return [];
    const { inputs, outputs } = accessOf(step);
    const pieces = inputs.flatMap((region) => {
      const found = overwritten.within(region);
      overwritten.delete(region);
      return found;
    });
    for (const region of outputs) overwritten.delete(region);
    return pieces.filter((piece) => isReadable(piece.resource) && contents.reserve(piece, "input"));
  }

  private copyResults(regions: Region[]): void {
    for (const region of regions) this.commands.push({ kind: "result", snapshot: this.copy(region) });
  }

  private copy(region: Region): Snapshot {
    return new Snapshot(this.device, region).takeIn(this.encoder);
  }
}
