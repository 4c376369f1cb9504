// Writes recorded steps in a launch's words (docs/launch.md).

import { bindingsOf, type Copy, type Dispatch, type Side } from "./commands.ts";
import type { Bytes } from "./contents.ts";
import type { Files } from "./files.ts";
import type { Buffers } from "./names.ts";
import { type Bound, kernels } from "./objects.ts";
import type { Recorded, Upload } from "./recording.ts";
import { boxOf, isBuffer, type Region, roundUp } from "./regions.ts";
import { texelBytes } from "./usage.ts";

export class StepWriter {
  constructor(
    private readonly buffers: Buffers,
    private readonly files: Files,
    private readonly notes: Set<string>,
  ) {}

  write(entry: Upload | Recorded): object {
    if (entry.kind === "upload") return this.upload(entry);
    const { step, results, lacks } = entry;
    if (step.kind === "clear") return { clear: this.range(step.region) };
    if (step.kind === "copy") return { copy: this.copy(step), lacks };
    const recorded = results.map(({ region, contents }) => this.data(region, contents as Bytes));
    return { ...this.dispatch(step), lacks, results: recorded.length > 0 ? recorded : undefined };
  }

  private upload({ region, contents, cause }: Upload): object {
    const label = cause ? `written by ${cause}` : "before the capture";
    return contents === "zeros" ? { clear: this.range(region), label } : { write: this.data(region, contents!), label };
  }

  private range({ resource, start, end }: Region): object {
    return { ...this.buffers.place(resource as GPUBuffer, start), size: end - start };
  }

  private data(region: Region, bytes: Bytes): object {
    const { resource, start } = region;
    if (isBuffer(resource)) return { ...this.buffers.place(resource, start), ...this.files.contents(bytes, true) };
    return { buffer: this.buffers.texture(resource), ...boxOf(region, resource), ...this.files.contents(bytes, false) };
  }

  private copy({ from, to, size }: Copy): object {
    return { from: this.side(from), to: this.side(to), ...(typeof size === "number" ? { size } : { extent: size }) };
  }

  private side(side: Side): object {
    if ("texture" in side) return { buffer: this.buffers.texture(side.texture), level: side.level, origin: side.origin };
    return { ...this.buffers.place(side.buffer, side.offset), bytesPerRow: side.bytesPerRow, rowsPerImage: side.rowsPerImage };
  }

  private dispatch(dispatch: Dispatch): object {
    const { pipeline, size, immediates } = dispatch;
    const { shader, entry, overrides } = kernels.get(pipeline)!;
    const path = dispatch.path.filter(Boolean).map((label) => label.toWellFormed());
    const label = (pipeline.label || shader.label).toWellFormed() || path.pop();
    // They stay set for the pass's later pipelines.
    const hasImmediates = immediates.length > 0 && /<\s*immediate\b/.test(shader.code);
    const specificEntry = entry === "main" ? undefined : entry;
    return {
      label,
      debug_groups: path.length > 0 ? path : undefined,
      module: this.files.module(shader.code, [shader.label, pipeline.label, specificEntry, label]),
      entry,
      overrides: Object.keys(overrides).length > 0 ? overrides : undefined,
      ...("buffer" in size ? { indirect: this.buffers.place(size.buffer, size.offset) } : { workgroups: size }),
      immediates: hasImmediates ? Array.from(immediates, (word = 0) => word) : undefined,
      bind: Object.fromEntries(bindingsOf(dispatch).map(({ slot, bound }) => [slot, this.binding(bound)])),
    };
  }

  /** Undefined for what a launch cannot hold. A dispatch that needs it is then skipped, and its results stand in. */
  private binding(bound: Bound): object | string | undefined {
    if (bound.kind === "sampler") return this.buffers.sampler(bound.sampler, bound.settings);
    if (bound.kind === "buffer") {
      const place = this.buffers.place(bound.buffer, bound.offset);
      return bound.size === bound.buffer.size ? place.buffer : { ...place, size: roundUp(bound.size, 4) };
    }
    if (bound.kind === "unknown") {
      this.notes.add(`A dispatch binds ${bound.what}, which is not recorded.`);
      return undefined;
    }
    const { texture, level, levels, layer, layers, format } = bound;
    if (texelBytes(texture) === undefined) return undefined;
    const view = { buffer: this.buffers.texture(texture), level, levels, format: format === texture.format ? undefined : format };
    return texture.dimension === "2d" ? { ...view, layer, layers } : view;
  }
}
