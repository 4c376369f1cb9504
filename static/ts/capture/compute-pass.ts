// Follows a compute pass. To copy buffers between two dispatches, it ends the browser's pass and begins another in the
// same state. The application keeps the first one's object, and its calls go to the latest.

import type { Dispatch, SetGroup } from "./commands.ts";
import { around, type Arguments, type Call, rereadable, unobserved } from "./intercept.ts";
import type { CommandLog } from "./log.ts";

const passes = new WeakMap<GPUComputePassEncoder, ComputePass>();

export function follow(log: CommandLog, pass: GPUComputePassEncoder, descriptor?: GPUComputePassDescriptor): void {
  passes.set(pass, new ComputePass(log, pass, descriptor?.timestampWrites));
}

export function install(): void {
  const { prototype } = GPUComputePassEncoder;
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value !== "function" || name === "constructor") continue;
    around(prototype, name, (handle, args, call) => {
      const pass = passes.get(handle);
      return pass ? pass.run(name, args, call) : call(args);
    });
  }
}

class ComputePass {
  private latest: GPUComputePassEncoder;
  private pipeline?: GPUComputePipeline;
  // These two are replaced and never changed, so that dispatches can share them.
  private groups: (SetGroup | undefined)[] = [];
  private immediates: number[] = [];
  private readonly debugGroups: string[] = [];
  /** Each further pass writes the end's timestamp again, and the last one's stays. */
  private readonly laterTimestamps?: GPUComputePassTimestampWrites;
  private canBeSplit = true;

  constructor(
    private readonly log: CommandLog,
    private readonly handle: GPUComputePassEncoder,
    timestamps?: GPUComputePassTimestampWrites,
  ) {
    this.latest = handle;
    if (timestamps?.endOfPassWriteIndex !== undefined) {
      this.laterTimestamps = { querySet: timestamps.querySet, endOfPassWriteIndex: timestamps.endOfPassWriteIndex };
    }
  }

  run(method: string, args: Arguments, call: Call): unknown {
    if (method === "setBindGroup" && args.length > 2) args[2] = rereadable(args[2]);
    const dispatch = this.dispatchOf(method, args);
    if (dispatch && this.canBeSplit) this.log.prepare(dispatch, (encodeCopies) => this.split(encodeCopies));
    const result = call(args, this.latest);
    if (dispatch) this.log.add(dispatch);
    else this.note(method, args);
    return result;
  }

  private dispatchOf(method: string, args: Arguments): Dispatch | undefined {
    const { pipeline, groups, immediates } = this;
    const isIndirect = method === "dispatchWorkgroupsIndirect" && args[0] instanceof GPUBuffer;
    if (!pipeline || !(isIndirect || method === "dispatchWorkgroups")) return undefined;
    const size = isIndirect
      ? { buffer: args[0], offset: Number(args[1]) }
      : [0, 1, 2].map((axis) => Math.trunc(Number(args[axis] ?? 1)));
    const path = [...this.log.debugGroups, this.handle.label, ...this.debugGroups];
    return { kind: "dispatch", pipeline, groups, immediates, path, size };
  }

  private note(method: string, args: Arguments): void {
    switch (method) {
      case "setPipeline":
        this.pipeline = args[0];
        break;
      case "setBindGroup":
        this.setGroup(args);
        break;
      case "setImmediates":
        this.setImmediates(args);
        break;
      case "pushDebugGroup":
        this.debugGroups.push(String(args[0]));
        break;
      case "popDebugGroup":
        this.debugGroups.pop();
        break;
      case "insertDebugMarker":
        break;
      case "end":
        this.canBeSplit = false;
        this.log.afterPass();
        break;
      default:
        // It may have set a state that another pass would lack.
        this.canBeSplit = false;
    }
  }

  private setGroup([index, group, given, start, length]: Arguments): void {
    // The browser refuses such an index, and a list as long as that would be slow to copy.
    if (index >= this.log.device.limits.maxBindGroups) return;
    const offsets = start === undefined ? (given ?? []) : given.subarray(start, start + length);
    this.groups = [...this.groups];
    this.groups[index] = group ? { group, offsets: Array.from(offsets, Number) } : undefined;
  }

  private setImmediates([offset, data, first = 0, count]: Arguments): void {
    const all = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    const bytes = all.slice(first * unit, count === undefined ? undefined : (first + count) * unit);
    if (offset + bytes.length > (this.log.device.limits.maxImmediateSize ?? 0)) return;
    this.immediates = this.immediates.slice();
    for (const [index, word] of new Uint32Array(bytes.buffer, 0, bytes.length >> 2).entries()) {
      this.immediates[(offset >> 2) + index] = word;
    }
  }

  private split(encodeCopies: () => void): void {
    unobserved(() => {
      this.debugGroups.forEach(() => this.latest.popDebugGroup());
      this.latest.end();
      encodeCopies();

      const pass = this.log.encoder.beginComputePass({ label: this.handle.label, timestampWrites: this.laterTimestamps });
      for (const label of this.debugGroups) pass.pushDebugGroup(label);
      if (this.pipeline) pass.setPipeline(this.pipeline);
      for (const [index, set] of this.groups.entries()) {
        if (set) pass.setBindGroup(index, set.group, set.offsets);
      }
      // `forEach` passes over the holes, which must stay unset.
      this.immediates.forEach((word, index) => pass.setImmediates(index * 4, Uint32Array.of(word)));
      this.latest = pass;
    });
  }
}
