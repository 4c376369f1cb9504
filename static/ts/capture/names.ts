// The launch's `buffers`: a name and an entry for each buffer, texture and sampler that a capture uses.

import { isBuffer, type Region, type Resource, roundDown, roundUp } from "./regions.ts";

/** A binding's offset has to stay a multiple of this. */
const ALIGNMENT = 256;
/** A buffer is split where this many bytes of it in a row are never used. */
const UNUSED_BYTES = 1 << 20;
const NAME_LENGTH = 60;

/** Gives out each name once, in any letter case. */
export class Names {
  private readonly taken = new Set<string>();
  private readonly lastNumber = new Map<string, number>();

  constructor(private readonly separator: string) {}

  take(wanted: string): string {
    const stem = Array.from(wanted.toWellFormed()).slice(0, NAME_LENGTH).join("");
    let name = stem;
    while (this.taken.has(name.toLowerCase())) {
      const number = (this.lastNumber.get(stem) ?? 1) + 1;
      this.lastNumber.set(stem, number);
      name = `${stem}${this.separator}${number}`;
    }
    this.taken.add(name.toLowerCase());
    return name;
  }
}

/** A range of a buffer that is one buffer of the launch. */
interface Part {
  name: string;
  start: number;
  end: number;
}

export class Buffers {
  readonly entries = new Map<string, object>();
  private readonly names = new Names(" ");
  private readonly parts = new Map<GPUBuffer, Part[]>();
  private readonly others = new Map<GPUTexture | GPUSampler, string>();

  /** `variables` names what has no label. */
  constructor(used: Region[], variables: Map<Resource, string>) {
    const byResource = new Map<Resource, Region[]>();
    for (const region of used) {
      if (!byResource.has(region.resource)) byResource.set(region.resource, []);
      byResource.get(region.resource)!.push(region);
    }
    for (const [resource, regions] of byResource) {
      const name = plain(resource.label) || variables.get(resource);
      if (isBuffer(resource)) this.addBuffer(resource, name ?? "buffer", regions);
      else this.addTexture(resource, name ?? "texture");
    }
  }

  /** A byte of a buffer, as a launch names it. */
  place(buffer: GPUBuffer, offset: number): { buffer: string; offset: number } {
    const parts = this.parts.get(buffer)!;
    const part = parts.findLast(({ start }) => start <= offset) ?? parts[0];
    return { buffer: part.name, offset: offset - part.start };
  }

  texture(texture: GPUTexture): string {
    return this.others.get(texture)!;
  }

  sampler(sampler: GPUSampler, settings: GPUSamplerDescriptor): string {
    if (!this.others.has(sampler)) this.others.set(sampler, this.add(plain(sampler.label) || "sampler", { sampler: settings }));
    return this.others.get(sampler)!;
  }

  private addBuffer(buffer: GPUBuffer, name: string, used: Region[]): void {
    const ranges = rangesOf(buffer, used);
    const isWhole = ranges[0].start === 0 && ranges[0].end >= buffer.size;
    const part = ({ start, end }: (typeof ranges)[number]) => {
      const label = isWhole ? undefined : `bytes ${start} to ${end} of ${buffer.size}`;
      return { name: this.add(start === 0 ? name : `${name} from ${start}`, { bytes: end - start, label }), start, end };
    };
    this.parts.set(buffer, ranges.map(part));
  }

  private addTexture(texture: GPUTexture, name: string): void {
    const { width, height, depthOrArrayLayers, format, mipLevelCount: levels, dimension } = texture;
    this.others.set(texture, this.add(name, { texture: { size: [width, height, depthOrArrayLayers], format, levels, dimension } }));
  }

  private add(wanted: string, entry: object): string {
    const name = this.names.take(wanted);
    this.entries.set(name, entry);
    return name;
  }
}

/** A label as a name. In a launch a dot leads to a member, and in a message a backtick ends the name. */
const plain = (label: string) => label.replace(/[\s\p{Cc}.`]+/gu, " ").trim();

function rangesOf(buffer: GPUBuffer, used: Region[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  for (const { start, end } of used.toSorted((first, second) => first.start - second.start)) {
    const last = ranges.at(-1);
    if (last && start - last.end < UNUSED_BYTES) last.end = Math.max(last.end, end);
    else ranges.push({ start: !last && start < UNUSED_BYTES ? 0 : roundDown(start, ALIGNMENT), end });
  }
  const last = ranges.at(-1)!;
  if (buffer.size - last.end < UNUSED_BYTES) last.end = roundUp(buffer.size, 4);
  return ranges;
}
