// What a command buffer holds, as the recorder keeps it, and which memory each command reads and writes.

import { type Bound, groups, kernels, regionsOf } from "./objects.ts";
import { bufferRegion, isBuffer, levelSize, type Region, textureRegion } from "./regions.ts";
import type { Snapshot } from "./snapshot.ts";
import { isReadable, isStorage, texelBytes } from "./usage.ts";

export interface SetGroup {
  group: GPUBindGroup;
  offsets: number[];
}

export interface Dispatch {
  kind: "dispatch";
  pipeline: GPUComputePipeline;
  /** By index. */
  groups: (SetGroup | undefined)[];
  /** Words, with holes where none was set. */
  immediates: number[];
  /** The debug groups around it and its pass's label, from the outside in. */
  path: string[];
  size: number[] | { buffer: GPUBuffer; offset: number };
}

export type Side =
  | { buffer: GPUBuffer; offset: number; bytesPerRow?: number; rowsPerImage?: number }
  | { texture: GPUTexture; level: number; origin: number[] };

export interface Copy {
  kind: "copy";
  from: Side;
  to: Side;
  /** Bytes between buffers, and texels otherwise. */
  size: number | number[];
}

export interface Clear {
  kind: "clear";
  region: Region;
}

/** A command that a launch repeats. */
export type Step = Dispatch | Copy | Clear;

/** One that a launch cannot repeat, so that what it wrote has to be read from the GPU. */
export interface Opaque {
  kind: "opaque";
  /** "a render pass" */
  cause: string;
  /** Worked out only during a capture. */
  written(): Region[];
}

/** A copy that the recorder has put among the application's commands: for the next step, or of the last one's output. */
export type Inserted = { kind: "input"; snapshot: Snapshot; cause: string } | { kind: "result"; snapshot: Snapshot };

export type Command = Step | Opaque | Inserted;

export interface Binding {
  /** "group:binding" */
  slot: string;
  bound: Bound;
  variable?: string;
  isWritable: boolean;
}

/** Whether its pipeline and its bind groups were all made under the script. */
export function isKnown(dispatch: Dispatch): boolean {
  return kernels.has(dispatch.pipeline) && dispatch.groups.every((set) => !set || groups.has(set.group));
}

/** With their dynamic offsets added, and without those that the module has no variable for. */
export function bindingsOf(dispatch: Dispatch): Binding[] {
  const shader = kernels.get(dispatch.pipeline)?.shader;
  const bindings: Binding[] = [];
  for (const [index, set] of dispatch.groups.entries()) {
    const group = set && groups.get(set.group);
    if (!group) continue;
    for (const { binding, bound } of group.entries) {
      const declared = shader ? shader.slot(index, binding) : { isWritable: true };
      if (!declared) continue;
      const shift = set.offsets[group.dynamic.indexOf(binding)] ?? 0;
      const shifted = bound.kind === "buffer" ? { ...bound, offset: bound.offset + shift } : bound;
      bindings.push({ ...declared, slot: `${index}:${binding}`, bound: shifted });
    }
  }
  return bindings;
}

export interface Access {
  /** What the outcome depends on. That includes an output which may be written only in part. */
  inputs: Region[];
  outputs: Region[];
}

export function accessOf(step: Step): Access {
  if (step.kind === "clear") return { inputs: [], outputs: [step.region] };
  if (step.kind === "copy") return copyAccess(step);
  const bindings = bindingsOf(step);
  const regions = (some: Binding[]) => some.flatMap(({ bound }) => regionsOf(bound));
  const inputs = regions(bindings);
  if ("buffer" in step.size) inputs.push(indirectRegion(step.size));
  const outputs = regions(bindings.filter(({ isWritable }) => isWritable)).filter(({ resource }) => isStorage(resource));
  return { inputs, outputs };
}

export const indirectRegion = ({ buffer, offset }: { buffer: GPUBuffer; offset: number }) => bufferRegion(buffer, offset, 12);

export const resourceOf = (side: Side) => ("buffer" in side ? side.buffer : side.texture);

function copyAccess(copy: Copy): Access {
  const target = sideRegion(copy, copy.to);
  const inputs = [sideRegion(copy, copy.from)];
  // The padding in a buffer that is only there to be mapped matters to nobody.
  if (!fillsItsRegion(copy) && (isReadable(target.resource) || !isBuffer(target.resource))) inputs.push(target);
  return { inputs, outputs: [target] };
}

function fillsItsRegion({ to, size }: Copy): boolean {
  if (typeof size === "number") return true;
  if ("buffer" in to) return false;
  const [width, height] = levelSize(to.texture, to.level);
  return size[0] === width && size[1] === height;
}

export function sideRegion({ from, to, size }: Copy, side: Side): Region {
  if ("texture" in side) return textureRegion(side.texture, side.level, side.origin[2], (size as number[])[2]);
  if (typeof size === "number") return bufferRegion(side.buffer, side.offset, size);
  const bytes = texelBytes(resourceOf(side === from ? to : from) as GPUTexture);
  if (bytes === undefined) return bufferRegion(side.buffer, side.offset);
  const [width, height, depth] = size;
  const { bytesPerRow = 0, rowsPerImage = height } = side;
  const rowsBeforeLast = rowsPerImage * (depth - 1) + height - 1;
  return bufferRegion(side.buffer, side.offset, Math.max(0, bytesPerRow * rowsBeforeLast + width * bytes));
}

/** WebGPU takes an origin or an extent as a list or as an object. */
function triple(given: Iterable<number> | object, names: string[], missing: number): number[] {
  const list = Symbol.iterator in given ? Array.from(given) : names.map((name) => Reflect.get(given, name));
  return names.map((_, axis) => Number(list[axis] ?? missing));
}

export const extentOf = (size: Iterable<number> | GPUExtent3D) => triple(size, ["width", "height", "depthOrArrayLayers"], 1);

export function sideOf(info: GPUTexelCopyBufferInfo | GPUTexelCopyTextureInfo): Side {
  if ("texture" in info) {
    return { texture: info.texture, level: info.mipLevel ?? 0, origin: triple(info.origin ?? [], ["x", "y", "z"], 0) };
  }
  return { buffer: info.buffer, offset: info.offset ?? 0, bytesPerRow: info.bytesPerRow, rowsPerImage: info.rowsPerImage };
}
