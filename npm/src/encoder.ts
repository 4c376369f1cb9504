// `GPUCommandEncoder`.

import { DebugCommands, GPUComputePassEncoder, markPlace } from "./commands.ts";
import * as descriptors from "./descriptors.ts";
import { handleOf, object, type Handle } from "./handle.ts";
import { optional, u32, u64 } from "./idl.ts";
import { GPUCommandBuffer } from "./objects.ts";
import { renderPass } from "./render-descriptors.ts";
import { GPURenderPassEncoder } from "./render.ts";

const optionalSize = optional(u64);

export class GPUCommandEncoder extends DebugCommands {
  readonly #device: Handle;

  constructor(handle: Handle, label: string, device: Handle) {
    super(handle, label);
    this.#device = device;
  }

  beginComputePass(descriptor: unknown = {}): GPUComputePassEncoder {
    const given = descriptors.computePass(descriptor, "descriptor");
    const created = handleOf(this).create("GPUComputePassEncoder", "beginComputePass", given);
    return new GPUComputePassEncoder(created, given.label, this.#device);
  }

  beginRenderPass(descriptor: unknown): GPURenderPassEncoder {
    const given = renderPass(descriptor, "descriptor");
    const created = handleOf(this).create("GPURenderPassEncoder", "beginRenderPass", given);
    return new GPURenderPassEncoder(created, given.label, this.#device);
  }

  /** Takes `source, destination, size`, or `source, sourceOffset, destination, destinationOffset, size`. */
  copyBufferToBuffer(source: unknown, ...rest: unknown[]): void {
    const [sourceOffset, destination, destinationOffset, size] = rest.length > 2 ? rest : [0, rest[0], 0, rest[1]];
    const given = {
      source: descriptors.buffer(source, "source"),
      sourceOffset: u64(sourceOffset, "sourceOffset"),
      destination: descriptors.buffer(destination, "destination"),
      destinationOffset: u64(destinationOffset, "destinationOffset"),
      size: optionalSize(size, "size"),
    };
    this.#record("copyBufferToBuffer", given, given.destination);
  }

  copyBufferToTexture(source: unknown, destination: unknown, copySize: unknown): void {
    this.#record("copyBufferToTexture", {
      source: descriptors.rowsInBuffer(source, "source"),
      destination: descriptors.placeInTexture(destination, "destination"),
      size: descriptors.extent(copySize, "copySize"),
    });
  }

  copyTextureToBuffer(source: unknown, destination: unknown, copySize: unknown): void {
    const given = {
      source: descriptors.placeInTexture(source, "source"),
      destination: descriptors.rowsInBuffer(destination, "destination"),
      size: descriptors.extent(copySize, "copySize"),
    };
    this.#record("copyTextureToBuffer", given, given.destination.buffer);
  }

  copyTextureToTexture(source: unknown, destination: unknown, copySize: unknown): void {
    this.#record("copyTextureToTexture", {
      source: descriptors.placeInTexture(source, "source"),
      destination: descriptors.placeInTexture(destination, "destination"),
      size: descriptors.extent(copySize, "copySize"),
    });
  }

  clearBuffer(buffer: unknown, offset: unknown = 0, size?: unknown): void {
    this.#record("clearBuffer", {
      buffer: descriptors.buffer(buffer, "buffer"),
      offset: u64(offset, "offset"),
      size: optionalSize(size, "size"),
    });
  }

  resolveQuerySet(querySet: unknown, first: unknown, count: unknown, destination: unknown, offset: unknown): void {
    const given = {
      querySet: object("GPUQuerySet")(querySet, "querySet"),
      first: u32(first, "firstQuery"),
      count: u32(count, "queryCount"),
      destination: descriptors.buffer(destination, "destination"),
      offset: u64(offset, "destinationOffset"),
    };
    this.#record("resolveQuerySet", given, given.destination);
  }

  finish(descriptor: unknown = {}): GPUCommandBuffer {
    const encoder = handleOf(this);
    const given = descriptors.labelled(descriptor, "descriptor");
    const created = encoder.create("GPUCommandBuffer", "finish", given);
    encoder.retire(() => {
      const finished = this.#device.create("GPUCommandEncoder", "createCommandEncoder", { label: this.label });
      finished.create("GPUCommandBuffer", "finish", given);
      return finished;
    });
    return new GPUCommandBuffer(created, given.label);
  }

  #record(method: string, given: object, destination?: Handle): void {
    const encoder = handleOf(this);
    markPlace(encoder, destination);
    encoder.call(method, given);
  }
}
