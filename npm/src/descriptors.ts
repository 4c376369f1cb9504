// WebGPU's dictionaries for resources, bindings, compute and copies, with their defaults. Those that only rendering
// needs are in render-descriptors.ts.

import * as enums from "./enums.ts";
import { findHandle, object, type Handle } from "./handle.ts";
import {
  boolean, clampedU16, coordinates, dictionary, double, float, nullable, optional, record, required, sequence, string,
  u32, u64, withDefault, type Convert,
} from "./idl.ts";

export const label = withDefault(string, "");
export const labelled = dictionary({ label });
export const buffer = object("GPUBuffer");

export const adapterOptions = dictionary({
  featureLevel: withDefault(string, "core"),
  powerPreference: optional(enums.powerPreference),
});

export const device = dictionary({
  label,
  requiredFeatures: withDefault(sequence(enums.featureName), []),
  requiredLimits: withDefault(record(optional(u64)), {}),
  defaultQueue: labelled,
});

export const bufferDescriptor = dictionary({
  label,
  size: required(u64),
  usage: required(u32),
  mappedAtCreation: boolean,
});

export const extent = coordinates(1, {
  width: required(u32),
  height: withDefault(u32, 1),
  depthOrArrayLayers: withDefault(u32, 1),
});

const origin = coordinates(0, { x: withDefault(u32, 0), y: withDefault(u32, 0), z: withDefault(u32, 0) });

export const texture = dictionary({
  label,
  size: required(extent),
  mipLevelCount: withDefault(u32, 1),
  sampleCount: withDefault(u32, 1),
  dimension: withDefault(enums.textureDimension, "2d"),
  format: required(enums.textureFormat),
  usage: required(u32),
  viewFormats: withDefault(sequence(enums.textureFormat), []),
  textureBindingViewDimension: optional(enums.viewDimension),
});

/** In wgpu's names. */
const swizzle: Convert<string[]> = (value, name) => {
  const text = string(value, name);
  if (!/^[rgba01]{4}$/.test(text)) throw new TypeError(`${name} is "${text}", and must be four of r, g, b, a, 0 and 1`);
  return [...text].map((letter) => ({ 0: "Zero", 1: "One" })[letter] ?? letter.toUpperCase());
};

export const view = dictionary({
  label,
  format: optional(enums.textureFormat),
  dimension: optional(enums.viewDimension),
  usage: withDefault(u32, 0),
  aspect: withDefault(enums.textureAspect, "all"),
  baseMipLevel: withDefault(u32, 0),
  mipLevelCount: optional(u32),
  baseArrayLayer: withDefault(u32, 0),
  arrayLayerCount: optional(u32),
  swizzle: withDefault(swizzle, "rgba"),
});

export const sampler = dictionary({
  label,
  addressModeU: withDefault(enums.addressMode, "clamp-to-edge"),
  addressModeV: withDefault(enums.addressMode, "clamp-to-edge"),
  addressModeW: withDefault(enums.addressMode, "clamp-to-edge"),
  magFilter: withDefault(enums.filterMode, "nearest"),
  minFilter: withDefault(enums.filterMode, "nearest"),
  mipmapFilter: withDefault(enums.filterMode, "nearest"),
  lodMinClamp: withDefault(float, 0),
  lodMaxClamp: withDefault(float, 32),
  compare: optional(enums.compareFunction),
  maxAnisotropy: withDefault(clampedU16, 1),
});

export const querySet = dictionary({ label, type: required(enums.queryType), count: required(u32) });

const layoutEntry = dictionary({
  binding: required(u32),
  visibility: required(u32),
  buffer: optional(
    dictionary({
      type: withDefault(enums.bufferBindingType, "uniform"),
      hasDynamicOffset: boolean,
      minBindingSize: withDefault(u64, 0),
    }),
  ),
  sampler: optional(dictionary({ type: withDefault(enums.samplerBindingType, "filtering") })),
  texture: optional(
    dictionary({
      sampleType: withDefault(enums.sampleType, "float"),
      viewDimension: withDefault(enums.viewDimension, "2d"),
      multisampled: boolean,
    }),
  ),
  storageTexture: optional(
    dictionary({
      access: withDefault(enums.storageAccess, "write-only"),
      format: required(enums.textureFormat),
      viewDimension: withDefault(enums.viewDimension, "2d"),
    }),
  ),
  externalTexture: optional(dictionary({})),
});

export const bindGroupLayout = dictionary({ label, entries: required(sequence(layoutEntry)) });

export const pipelineLayout = dictionary({
  label,
  bindGroupLayouts: required(sequence(nullable(object("GPUBindGroupLayout")))),
  immediateSize: withDefault(u32, 0),
});

/** A texture stands for a view of all of it. */
export const textureOrView: Convert<object> = (value, name) => {
  const handle = findHandle(value);
  return handle?.type === "GPUTexture" ? { texture: handle } : { view: object("GPUTextureView")(value, name) };
};

const bufferBinding = dictionary({ buffer: required(buffer), offset: withDefault(u64, 0), size: optional(u64) });

const bindingResource: Convert<object> = (value, name) => {
  const handle = findHandle(value);
  switch (handle?.type) {
    case "GPUSampler":
      return { sampler: handle };
    case "GPUTexture":
    case "GPUTextureView":
      return { texture: textureOrView(value, name) };
    case "GPUBuffer":
      return { buffer: bufferBinding({ buffer: value }, name) };
    default:
      return { buffer: bufferBinding(value, name) };
  }
};

export const bindGroup = dictionary({
  label,
  layout: required(object("GPUBindGroupLayout")),
  entries: required(sequence(dictionary({ binding: required(u32), resource: required(bindingResource) }))),
});

export const shaderModule = dictionary({ label, code: required(string) });

/** `null` for "auto". */
export const layoutOrAuto: Convert<Handle | null> = (value, name) => {
  const handle = findHandle(value);
  if (handle?.type === "GPUPipelineLayout") return handle;
  if (`${value}` === "auto") return null;
  throw new TypeError(`${name} must be a GPUPipelineLayout or "auto"`);
};

export const stageMembers = {
  module: required(object("GPUShaderModule")),
  entryPoint: optional(string),
  constants: withDefault(record(double), {}),
};

export const computePipeline = dictionary({
  label,
  layout: required(layoutOrAuto),
  compute: required(dictionary(stageMembers)),
});

export const timestampWrites = dictionary({
  querySet: required(object("GPUQuerySet")),
  beginningOfPassWriteIndex: optional(u32),
  endOfPassWriteIndex: optional(u32),
});

export const computePass = dictionary({ label, timestampWrites: optional(timestampWrites) });

const rowsMembers = { offset: withDefault(u64, 0), bytesPerRow: optional(u32), rowsPerImage: optional(u32) };

export const rows = dictionary(rowsMembers);

export const rowsInBuffer = dictionary({ buffer: required(buffer), ...rowsMembers });

export const placeInTexture = dictionary({
  texture: required(object("GPUTexture")),
  mipLevel: withDefault(u32, 0),
  origin,
  aspect: withDefault(enums.textureAspect, "all"),
});
