// `GPUBuffer`, and its mapping. A mapped range is a copy, which `unmap` writes back and detaches.

import { constants } from "node:buffer";
import { FLAGS } from "./enums.ts";
import { GPUObjectBase, handleOf, type Handle } from "./handle.ts";
import { detach, nextTurn } from "./host.ts";
import { operationError, optional, u32, u64, withDefault } from "./idl.ts";
import { placeIfChecked } from "./place.ts";

interface Descriptor {
  label: string;
  size: number;
  usage: number;
  mappedAtCreation: boolean;
}

interface Mapping {
  start: number;
  end: number;
  isWritten: boolean;
  /** A new buffer's zeros need no copy. */
  isZero: boolean;
  /** In the order of their places. Empty ones overlap nothing, so they are kept apart. */
  ranges: { start: number; end: number; data: ArrayBuffer }[];
  emptyRanges: ArrayBuffer[];
}

/** A device's buffers that are mapped or about to be. Destroying the device unmaps them. */
export class MappedBuffers extends Set<WeakRef<GPUBuffer>> {
  unmapAll(): void {
    for (const buffer of this) buffer.deref()?.unmap();
  }
}

const offsetOrZero = withDefault(u64, 0);
const optionalSize = optional(u64);

export class GPUBuffer extends GPUObjectBase {
  readonly #size: number;
  readonly #usage: number;
  readonly #mappedBuffers: MappedBuffers;
  #reference: WeakRef<GPUBuffer> | undefined;
  #mapping: Mapping | undefined;
  /** Stands for the call of `mapAsync` that is waiting, and ends its wait at once. */
  #abortPending: (() => void) | undefined;

  constructor(handle: Handle, descriptor: Descriptor, mappedBuffers: MappedBuffers) {
    super(handle, descriptor?.label);
    this.#size = descriptor.size;
    this.#usage = descriptor.usage;
    this.#mappedBuffers = mappedBuffers;
    handle.weigh(descriptor.size);
    if (!descriptor.mappedAtCreation) return;
    if (descriptor.size > constants.MAX_LENGTH) throw new RangeError(`${descriptor.size} bytes cannot be mapped`);
    this.#mapping = { start: 0, end: descriptor.size, isWritten: true, isZero: true, ranges: [], emptyRanges: [] };
    this.#listAsMapped();
  }

  get size(): number {
    return this.#size;
  }

  get usage(): number {
    return this.#usage;
  }

  get mapState(): string {
    if (this.#mapping) return "mapped";
    return this.#abortPending ? "pending" : "unmapped";
  }

  async mapAsync(mode: unknown, offset?: unknown, size?: unknown): Promise<void> {
    const handle = handleOf(this);
    const flags = u32(mode, "mode");
    const { start, end } = this.#range(offset, size);
    if (this.mapState !== "unmapped") {
      const message = `mapAsync was called on a buffer whose mapState is "${this.mapState}"`;
      handle.call("refuse", { message });
      throw operationError(message);
    }

    const refusal = handle.call<string>("map", { mode: flags, offset: start, size: end - start });
    const aborted = new Promise<void>((resolve) => (this.#abortPending = resolve));
    const request = this.#abortPending;
    this.#listAsMapped();
    await Promise.race([nextTurn(), aborted]);
    if (this.#abortPending !== request) throw abortError("the buffer was unmapped or destroyed before it was mapped");
    if (handle.owner.isLost || refusal) {
      this.unmap();
      throw handle.owner.isLost ? abortError("the device is lost") : operationError(refusal!);
    }
    this.#abortPending = undefined;
    const isWritten = flags === FLAGS.GPUMapMode.WRITE;
    this.#mapping = { start, end, isWritten, isZero: false, ranges: [], emptyRanges: [] };
  }

  getMappedRange(offset?: unknown, size?: unknown): ArrayBuffer {
    const { start, end } = this.#range(offset, size);
    const mapping = this.#mapping;
    if (mapping === undefined) throw operationError(`the buffer's mapState is "${this.mapState}", not "mapped"`);
    if (start % 8 !== 0) throw operationError(`the offset ${start} is not a multiple of 8`);
    if ((end - start) % 4 !== 0) throw operationError(`the size ${end - start} is not a multiple of 4`);
    if (start < mapping.start || end > mapping.end) {
      throw operationError(`bytes ${start} to ${end} are not within those mapped, ${mapping.start} to ${mapping.end}`);
    }
    const before = mapping.ranges.findLastIndex((range) => range.start < end);
    const neighbour = mapping.ranges[before];
    if (neighbour && neighbour.end > start) {
      throw operationError(`bytes ${start} to ${end} overlap an earlier range, ${neighbour.start} to ${neighbour.end}`);
    }

    const data = new ArrayBuffer(end - start);
    if (start === end) {
      mapping.emptyRanges.push(data);
      return data;
    }
    mapping.ranges.splice(before + 1, 0, { start, end, data });
    if (!mapping.isZero) {
      const { owner, id } = handleOf(this);
      owner.hear(owner.engine.readMapped(id, start, new Uint8Array(data)));
    }
    return data;
  }

  unmap(): void {
    const handle = handleOf(this);
    if (this.mapState === "unmapped") return;
    for (const { start, data } of this.#mapping?.isWritten ? this.#mapping.ranges : []) {
      // An application can detach a range itself, by transferring it.
      if (data.byteLength > 0) handle.call("writeMapped", { offset: start }, { bytes: new Uint8Array(data) });
    }
    handle.call("unmap", { place: this.#mapping?.isWritten ? placeIfChecked(handle) : undefined });
    this.#forgetMapping();
  }

  destroy(): void {
    this.#forgetMapping();
    handleOf(this).weigh(0);
    handleOf(this).call("destroy");
  }

  #range(offset: unknown, size: unknown): { start: number; end: number } {
    const start = offsetOrZero(offset, "offset");
    return { start, end: start + (optionalSize(size, "size") ?? Math.max(this.#size - start, 0)) };
  }

  #listAsMapped(): void {
    this.#reference ??= new WeakRef(this);
    this.#mappedBuffers.add(this.#reference);
  }

  #forgetMapping(): void {
    for (const { data } of this.#mapping?.ranges ?? []) {
      if (data.byteLength > 0) detach(data);
    }
    for (const data of this.#mapping?.emptyRanges ?? []) detach(data);
    this.#mapping = undefined;
    this.#abortPending?.();
    this.#abortPending = undefined;
    if (this.#reference) this.#mappedBuffers.delete(this.#reference);
  }
}

function abortError(message: string): DOMException {
  return new DOMException(message, "AbortError");
}
