// The commands that several encoders share, and the compute pass.

import { types } from "node:util";
import * as descriptors from "./descriptors.ts";
import { GPUObjectBase, handleOf, object, type Handle } from "./handle.ts";
import { nullable, required, sequence, string, u32, u64, withDefault, wordsOf } from "./idl.ts";
import { callerPlace } from "./place.ts";

const bindGroupOrNull = nullable(object("GPUBindGroup"));
const offsetList = withDefault(sequence(u32), []);
const computePipeline = object("GPUComputePipeline");

export class DebugCommands extends GPUObjectBase {
  pushDebugGroup(groupLabel: unknown): void {
    handleOf(this).call("pushDebugGroup", { label: required(string)(groupLabel, "groupLabel") });
  }

  popDebugGroup(): void {
    handleOf(this).call("popDebugGroup");
  }

  insertDebugMarker(markerLabel: unknown): void {
    handleOf(this).call("insertDebugMarker", { label: required(string)(markerLabel, "markerLabel") });
  }
}

export class BindingCommands extends DebugCommands {
  setBindGroup(index: unknown, bindGroup: unknown, dynamicOffsets?: unknown, start?: unknown, length?: unknown): void {
    if (arguments.length < 2) throw new TypeError("bindGroup is required");
    handleOf(this).call("setBindGroup", {
      index: u32(index, "index"),
      bindGroup: bindGroupOrNull(bindGroup, "bindGroup"),
      offsets:
        arguments.length > 3 ? offsetsWithin(dynamicOffsets, start, length) : offsetList(dynamicOffsets, "dynamicOffsets"),
    });
  }

  setImmediates(rangeOffset: unknown, data: unknown, dataOffset?: unknown, dataSize?: unknown): void {
    const given = { offset: u32(rangeOffset, "rangeOffset") };
    handleOf(this).call("setImmediates", given, { bytes: wordsOf(data, dataOffset, dataSize) });
  }
}

function offsetsWithin(data: unknown, start: unknown, length: unknown): number[] {
  if (!types.isUint32Array(data)) throw new TypeError("dynamicOffsetsData must be a Uint32Array");
  const first = u64(start, "dynamicOffsetsDataStart");
  const end = first + u32(length, "dynamicOffsetsDataLength");
  if (end > data.length) {
    throw new RangeError(`there are ${data.length} dynamic offsets, and those from ${first} to ${end} are asked for`);
  }
  return Array.from(data.subarray(first, end));
}

export class GPUComputePassEncoder extends BindingCommands {
  readonly #device: Handle;

  constructor(handle: Handle, label: string, device: Handle) {
    super(handle, label);
    this.#device = device;
  }

  setPipeline(pipeline: unknown): void {
    handleOf(this).call("setPipeline", { pipeline: computePipeline(pipeline, "pipeline") });
  }

  dispatchWorkgroups(x: unknown, y: unknown = 1, z: unknown = 1): void {
    const pass = handleOf(this);
    const workgroups = [u32(x, "workgroupCountX"), u32(y, "workgroupCountY"), u32(z, "workgroupCountZ")];
    markPlace(pass);
    pass.call("dispatch", { workgroups });
  }

  dispatchWorkgroupsIndirect(indirectBuffer: unknown, indirectOffset: unknown): void {
    const pass = handleOf(this);
    const given = indirect(indirectBuffer, indirectOffset);
    markPlace(pass);
    pass.call("dispatchIndirect", given);
  }

  end(): void {
    const pass = handleOf(this);
    pass.call("end");
    pass.retire(() => {
      const encoder = this.#device.create("GPUCommandEncoder", "createCommandEncoder", { label: "" });
      const ended = encoder.create("GPUComputePassEncoder", "beginComputePass", { label: this.label });
      ended.call("end");
      return ended;
    });
  }
}

export function indirect(buffer: unknown, offset: unknown): object {
  return { buffer: descriptors.buffer(buffer, "indirectBuffer"), offset: u64(offset, "indirectOffset") };
}

/**
 * Tells the checks when, and from which line, the next command of an encoder or a compute pass is recorded, and which
 * buffer it copies to.
 */
export function markPlace(recorder: Handle, destination?: Handle): void {
  if (recorder.owner.isChecked) recorder.call("markPlace", { place: callerPlace(), destination });
}
