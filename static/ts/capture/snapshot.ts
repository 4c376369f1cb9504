// A copy of a region at one moment of the queue, on its way from the GPU.

import { unobserved } from "./intercept.ts";
import { boxOf, isBuffer, type Region, roundUp } from "./regions.ts";
import { texelBytes } from "./usage.ts";

const ROW_ALIGNMENT = 256;
const ERROR_FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** Runs the recorder's own calls so that none of their errors reaches the application. Says whether there were none. */
function shielded(device: GPUDevice, work: () => void): Promise<boolean> {
  return unobserved(() => {
    for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
    let errors: Promise<GPUError | null>[];
    try {
      work();
    } finally {
      errors = ERROR_FILTERS.map(() => device.popErrorScope());
    }
    return Promise.all(errors).then(
      (found) => found.every((error) => error === null),
      () => false,
    );
  });
}

/** A buffer's region is one row. */
function rowsOf(region: Region): { count: number; bytes: number; stride: number } {
  const { resource, start, end } = region;
  if (isBuffer(resource)) return { count: 1, bytes: end - start, stride: end - start };
  const [width, height, depth] = boxOf(region, resource).extent;
  const bytes = width * texelBytes(resource)!;
  return { count: height * depth, bytes, stride: roundUp(bytes, ROW_ALIGNMENT) };
}

/** The memory that a snapshot of a readable region takes on the GPU. */
export function costOf(region: Region): number {
  const { count, stride } = rowsOf(region);
  return count * stride;
}

export class Snapshot {
  private staging?: GPUBuffer;
  private isSound = Promise.resolve(false);

  constructor(
    private readonly device: GPUDevice,
    readonly region: Region,
  ) {}

  /** Takes it after all that has been submitted so far. */
  takeNow(): this {
    this.isSound = shielded(this.device, () => this.device.queue.submit([this.ownCommands()]));
    return this;
  }

  /** Takes it at this place in an encoder of the application's, which has no open pass. */
  takeIn(encoder: GPUCommandEncoder): this {
    this.isSound = shielded(this.device, () => this.encode(encoder));
    return this;
  }

  /** Takes it where the returned command buffer is put in a submit. */
  takeBetween(): GPUCommandBuffer {
    let commands!: GPUCommandBuffer;
    this.isSound = shielded(this.device, () => (commands = this.ownCommands()));
    return commands;
  }

  /** Once it has been submitted. Rows lose their padding. Undefined if the copy failed, or the device was lost. */
  async read(): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const { staging } = this;
    if (!staging || !(await this.isSound)) return undefined;
    const isMapped = await staging.mapAsync(GPUMapMode.READ).then(
      () => true,
      () => false,
    );
    if (!isMapped) return undefined;
    const { count, bytes, stride } = rowsOf(this.region);
    const padded = new Uint8Array(staging.getMappedRange());
    const packed = new Uint8Array(count * bytes);
    for (let row = 0; row < count; row++) packed.set(padded.subarray(row * stride, row * stride + bytes), row * bytes);
    this.discard();
    return packed;
  }

  /** Only once it has been submitted, or that submit would be refused. */
  discard(): void {
    unobserved(() => this.staging?.destroy());
  }

  private ownCommands(): GPUCommandBuffer {
    const encoder = this.device.createCommandEncoder({ label: "Warpscope's capture" });
    this.encode(encoder);
    return encoder.finish();
  }

  private encode(encoder: GPUCommandEncoder): void {
    const { resource, start } = this.region;
    const size = costOf(this.region);
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const buffer = (this.staging = this.device.createBuffer({ label: "Warpscope's capture", size, usage }));
    if (isBuffer(resource)) return encoder.copyBufferToBuffer(resource, start, buffer, 0, size);
    const { level, origin, extent } = boxOf(this.region, resource);
    const rows = { buffer, bytesPerRow: rowsOf(this.region).stride, rowsPerImage: extent[1] };
    encoder.copyTextureToBuffer({ texture: resource, mipLevel: level, origin }, rows, extent);
  }
}

/**
 * A command buffer that shows whether the submit that it is put in ran. An error scope would tell too, but would keep
 * the error from the application.
 */
export function witness(device: GPUDevice): { commands: GPUCommandBuffer; hasRun(): Promise<boolean> } {
  let mark!: GPUBuffer;
  void shielded(device, () => {
    mark = device.createBuffer({ size: 4, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(mark, 0, Uint32Array.of(1));
  });
  const snapshot = new Snapshot(device, { resource: mark, start: 0, end: 4 });
  const hasRun = async () => {
    const bytes = await snapshot.read();
    unobserved(() => mark.destroy());
    // On a lost device nothing tells, and the submit may well be what lost it.
    return bytes?.[0] !== 0;
  };
  return { commands: snapshot.takeBetween(), hasRun };
}
