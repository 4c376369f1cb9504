// `GPUQueue`. A submit has run by the time that it returns.

import * as descriptors from "./descriptors.ts";
import { GPUObjectBase, handleOf, object, type Handle } from "./handle.ts";
import { nextTurn } from "./host.ts";
import { bufferSource, sequence, u64, wordsOf } from "./idl.ts";
import { placeIfChecked } from "./place.ts";

const commandBuffers = sequence(object("GPUCommandBuffer"));

/** No texel, and no block of them, has more bytes. */
const MOST_BYTES_A_TEXEL = 16;

export class GPUQueue extends GPUObjectBase {
  readonly #device: Handle;

  constructor(handle: Handle, label: string, device: Handle) {
    super(handle, label);
    this.#device = device;
  }

  submit(buffers: unknown): void {
    const queue = handleOf(this);
    const submitted = commandBuffers(buffers, "commandBuffers");
    queue.call("submit", { commandBuffers: submitted, place: placeIfChecked(queue) });
    for (const buffer of submitted) buffer.retire(() => this.#submittedBuffer());
  }

  #submittedBuffer(): Handle {
    const encoder = this.#device.create("GPUCommandEncoder", "createCommandEncoder", { label: "" });
    const buffer = encoder.create("GPUCommandBuffer", "finish", { label: "" });
    handleOf(this).call("submit", { commandBuffers: [buffer] });
    return buffer;
  }

  async onSubmittedWorkDone(): Promise<void> {
    await nextTurn();
  }

  writeBuffer(buffer: unknown, bufferOffset: unknown, data: unknown, dataOffset?: unknown, size?: unknown): void {
    const queue = handleOf(this);
    const given = {
      buffer: descriptors.buffer(buffer, "buffer"),
      offset: u64(bufferOffset, "bufferOffset"),
      place: placeIfChecked(queue),
    };
    queue.call("writeBuffer", given, { bytes: wordsOf(data, dataOffset, size) });
  }

  writeTexture(destination: unknown, data: unknown, dataLayout: unknown, size: unknown): void {
    const queue = handleOf(this);
    const given = {
      destination: descriptors.placeInTexture(destination, "destination"),
      rows: descriptors.rows(dataLayout, "dataLayout"),
      size: descriptors.extent(size, "size"),
      place: placeIfChecked(queue),
    };
    let bytes = bufferSource(data, "data");
    // The data may be a whole wasm heap, so only the part that the write can reach is copied into the engine.
    const { offset, bytesPerRow = 0, rowsPerImage = 0 } = given.rows;
    if (offset <= bytes.length) {
      const { width, height, depthOrArrayLayers } = given.size;
      const rowBytes = Math.max(bytesPerRow, width * MOST_BYTES_A_TEXEL);
      bytes = bytes.subarray(offset, offset + rowBytes * Math.max(rowsPerImage, height) * depthOrArrayLayers);
      given.rows.offset = 0;
    }
    queue.call("writeTexture", given, { bytes });
  }

  copyExternalImageToTexture(): never {
    throw new TypeError("source.source must be an image, a video or a canvas, and Node has none; use writeTexture");
  }
}
