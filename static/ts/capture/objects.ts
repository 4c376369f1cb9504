// Remembers how modules, pipelines, views, samplers and bind groups were made, since WebGPU does not tell afterwards.
// All of it is held weakly, and goes with its object.

import { after, around, type Arguments, changed, rereadable } from "./intercept.ts";
import { bufferRegion, type Region, textureRegion } from "./regions.ts";
import { Shader } from "./shader.ts";

export interface Kernel {
  shader: Shader;
  entry?: string;
  overrides: Record<string, number>;
}

export interface View {
  kind: "view";
  texture: GPUTexture;
  level: number;
  levels: number;
  layer: number;
  layers: number;
  format: GPUTextureFormat;
}

export type Bound =
  | { kind: "buffer"; buffer: GPUBuffer; offset: number; size: number }
  | View
  | { kind: "sampler"; sampler: GPUSampler; settings: GPUSamplerDescriptor }
  | { kind: "unknown"; what: string };

interface Group {
  entries: { binding: number; bound: Bound }[];
  /** The bindings that take a dynamic offset, in the order of those offsets. */
  dynamic: number[];
}

const shaders = new WeakMap<GPUShaderModule, Shader>();
const dynamicBindings = new WeakMap<GPUBindGroupLayout, number[]>();
const viewsAndSamplers = new WeakMap<object, Bound>();
export const kernels = new WeakMap<GPUComputePipeline, Kernel>();
/** Of the stages of a render pipeline, only that one can write through a binding. */
export const fragmentShaders = new WeakMap<GPURenderPipeline, Shader>();
export const groups = new WeakMap<GPUBindGroup, Group>();

/** What an entry of a bind group, or an attachment, stands for. */
export function boundOf(resource: GPUBindingResource): Bound {
  if (resource instanceof GPUTexture) return viewOf(resource, {});
  if (resource instanceof GPUBuffer) return boundOf({ buffer: resource });
  if ("buffer" in resource) {
    const offset = Number(resource.offset ?? 0);
    return { kind: "buffer", buffer: resource.buffer, offset, size: Number(resource.size ?? resource.buffer.size - offset) };
  }
  const isLate = resource instanceof GPUTextureView || resource instanceof GPUSampler;
  const what = isLate ? "a view or a sampler that was made before the script was loaded" : "an external texture";
  return viewsAndSamplers.get(resource) ?? { kind: "unknown", what };
}

export function regionsOf(bound: Bound): Region[] {
  if (bound.kind === "buffer") return [bufferRegion(bound.buffer, bound.offset, bound.size)];
  if (bound.kind !== "view") return [];
  const { texture, level, levels, layer, layers } = bound;
  const length = Math.min(levels, texture.mipLevelCount);
  return Array.from({ length }, (_, index) => textureRegion(texture, level + index, layer, layers));
}

function viewOf(texture: GPUTexture, descriptor: GPUTextureViewDescriptor): View {
  const { baseMipLevel: level = 0, baseArrayLayer: layer = 0, dimension, format = texture.format } = descriptor;
  const levels = descriptor.mipLevelCount ?? texture.mipLevelCount - level;
  const rest = texture.depthOrArrayLayers - layer;
  const usual = dimension === "2d" ? 1 : dimension === "cube" ? 6 : rest;
  const layers = texture.dimension === "3d" ? rest : (descriptor.arrayLayerCount ?? usual);
  return { kind: "view", texture, level, levels, layer, layers, format };
}

/** With WebGPU's defaults, which are not a launch's. */
function samplerSettings(descriptor: GPUSamplerDescriptor): GPUSamplerDescriptor {
  const { magFilter = "nearest", minFilter = "nearest", mipmapFilter = "nearest" } = descriptor;
  const { addressModeU = "clamp-to-edge", addressModeV = "clamp-to-edge", addressModeW = "clamp-to-edge" } = descriptor;
  const { compare, lodMinClamp, lodMaxClamp, maxAnisotropy } = descriptor;
  const filters = { magFilter, minFilter, mipmapFilter };
  return { ...filters, addressModeU, addressModeV, addressModeW, compare, lodMinClamp, lodMaxClamp, maxAnisotropy };
}

function kernelOf({ compute }: Partial<GPUComputePipelineDescriptor>): Kernel | undefined {
  const shader = compute && shaders.get(compute.module);
  if (!shader) return undefined;
  const overrides = Object.entries(compute.constants ?? {}).map(([name, value]) => [name, Number(value)]);
  return { shader, entry: compute.entryPoint, overrides: Object.fromEntries(overrides) };
}

export function install(): void {
  const device = GPUDevice.prototype;
  after(device, "createShaderModule", (_, [{ code }], module) => shaders.set(module, new Shader(String(code), module.label)));
  rememberPipelines("createComputePipeline", kernels, kernelOf);
  rememberPipelines("createRenderPipeline", fragmentShaders, ({ fragment }) => shaders.get(fragment?.module));

  after(GPUTexture.prototype, "createView", (texture, [descriptor], view) => {
    const isSwizzled = (descriptor?.swizzle ?? "rgba") !== "rgba";
    viewsAndSamplers.set(view, isSwizzled ? { kind: "unknown", what: "a swizzled view" } : viewOf(texture, descriptor ?? {}));
  });
  after(device, "createSampler", (_, [descriptor], sampler) => {
    viewsAndSamplers.set(sampler, { kind: "sampler", sampler, settings: samplerSettings(descriptor ?? {}) });
  });

  afterEntries<GPUBindGroupLayoutEntry>("createBindGroupLayout", (entries, _, layout) => {
    const bindings = entries.filter((entry) => entry.buffer?.hasDynamicOffset).map((entry) => Number(entry.binding));
    dynamicBindings.set(layout, bindings.toSorted((first, second) => first - second));
  });
  afterEntries<GPUBindGroupEntry>("createBindGroup", (given, { layout }, group) => {
    const entries = given.map(({ binding, resource }) => ({ binding: Number(binding), bound: boundOf(resource) }));
    // An automatic layout has no dynamic offsets.
    groups.set(group, { entries, dynamic: dynamicBindings.get(layout) ?? [] });
  });
}

/** The descriptor is read at once, since the application may use it again before an asynchronous pipeline is ready. */
function rememberPipelines<Pipeline extends object, Facts>(
  method: string,
  facts: WeakMap<Pipeline, Facts>,
  read: (descriptor: Arguments[number]) => Facts | undefined,
): void {
  const remember = (pipeline: Pipeline, found: Facts | undefined) => {
    if (found) facts.set(pipeline, found);
    return pipeline;
  };
  after(GPUDevice.prototype, method, (_, [descriptor], pipeline) => remember(pipeline, read(descriptor)));
  around(GPUDevice.prototype, `${method}Async`, (_, args, call) => {
    const found = read(args[0] ?? {});
    return call(args).then((pipeline: Pipeline) => remember(pipeline, found));
  });
}

function afterEntries<Entry>(
  method: string,
  hook: (entries: Entry[], descriptor: Arguments[number], made: Arguments[number]) => void,
): void {
  around(GPUDevice.prototype, method, (_, args, call) => {
    const [descriptor] = args;
    const entries = rereadable<Entry>(descriptor?.entries);
    const made = call(entries === descriptor?.entries ? args : [changed(descriptor, { entries })]);
    hook(Array.from(entries), descriptor, made);
    return made;
  });
}
