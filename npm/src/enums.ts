// WebGPU's enumerations and flags.

import { oneOf } from "./idl.ts";

const words = (text: string) => text.trim().split(/\s+/);
const enumeration = (type: string, members: string) => oneOf(type, words(members));

export const FEATURE_NAMES = words(`
  core-features-and-limits depth-clip-control depth32float-stencil8 texture-compression-bc
  texture-compression-bc-sliced-3d texture-compression-etc2 texture-compression-astc
  texture-compression-astc-sliced-3d timestamp-query indirect-first-instance shader-f16 rg11b10ufloat-renderable
  bgra8unorm-storage float32-filterable float32-blendable clip-distances dual-source-blending subgroups
  texture-formats-tier1 texture-formats-tier2 primitive-index texture-component-swizzle subgroup-size-control`);

export const LIMIT_NAMES = words(`
  maxTextureDimension1D maxTextureDimension2D maxTextureDimension3D maxTextureArrayLayers maxBindGroups
  maxBindGroupsPlusVertexBuffers maxImmediateSize maxBindingsPerBindGroup maxDynamicUniformBuffersPerPipelineLayout
  maxDynamicStorageBuffersPerPipelineLayout maxSampledTexturesPerShaderStage maxSamplersPerShaderStage
  maxStorageBuffersPerShaderStage maxStorageBuffersInVertexStage maxStorageBuffersInFragmentStage
  maxStorageTexturesPerShaderStage maxStorageTexturesInVertexStage maxStorageTexturesInFragmentStage
  maxUniformBuffersPerShaderStage maxUniformBufferBindingSize maxStorageBufferBindingSize
  minUniformBufferOffsetAlignment minStorageBufferOffsetAlignment maxVertexBuffers maxBufferSize maxVertexAttributes
  maxVertexBufferArrayStride maxInterStageShaderVariables maxColorAttachments maxColorAttachmentBytesPerSample
  maxComputeWorkgroupStorageSize maxComputeInvocationsPerWorkgroup maxComputeWorkgroupSizeX maxComputeWorkgroupSizeY
  maxComputeWorkgroupSizeZ maxComputeWorkgroupsPerDimension`);

const ASTC_BLOCKS = words("4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12");

const FORMATS_WITH_SRGB = [
  ...words("rgba8unorm bgra8unorm bc1-rgba-unorm bc2-rgba-unorm bc3-rgba-unorm bc7-rgba-unorm"),
  ...words("etc2-rgb8unorm etc2-rgb8a1unorm etc2-rgba8unorm"),
  ...ASTC_BLOCKS.map((block) => `astc-${block}-unorm`),
];

const OTHER_FORMATS = words(`
  r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint rgba8snorm rgba8uint rgba8sint
  r16unorm r16snorm r16uint r16sint r16float rg16unorm rg16snorm rg16uint rg16sint rg16float
  rgba16unorm rgba16snorm rgba16uint rgba16sint rgba16float
  r32uint r32sint r32float rg32uint rg32sint rg32float rgba32uint rgba32sint rgba32float
  rgb9e5ufloat rgb10a2uint rgb10a2unorm rg11b10ufloat
  stencil8 depth16unorm depth24plus depth24plus-stencil8 depth32float depth32float-stencil8
  bc4-r-unorm bc4-r-snorm bc5-rg-unorm bc5-rg-snorm bc6h-rgb-ufloat bc6h-rgb-float
  eac-r11unorm eac-r11snorm eac-rg11unorm eac-rg11snorm`);

export const textureFormat = oneOf("GPUTextureFormat", [
  ...FORMATS_WITH_SRGB.flatMap((format) => [format, `${format}-srgb`]),
  ...OTHER_FORMATS,
]);

export const vertexFormat = oneOf("GPUVertexFormat", [
  ...words("uint8 sint8 unorm8 snorm8 uint16 sint16 unorm16 snorm16 float16 float32 uint32 sint32").flatMap(
    (scalar) => [scalar, `${scalar}x2`, `${scalar}x4`],
  ),
  ...words("float32x3 uint32x3 sint32x3 unorm10-10-10-2 snorm10-10-10-2 unorm8x4-bgra"),
]);

export const featureName = oneOf("GPUFeatureName", FEATURE_NAMES);
export const powerPreference = enumeration("GPUPowerPreference", "low-power high-performance");
export const errorFilter = enumeration("GPUErrorFilter", "validation out-of-memory internal");
export const pipelineErrorReason = enumeration("GPUPipelineErrorReason", "validation internal");
export const queryType = enumeration("GPUQueryType", "occlusion timestamp");

export const textureDimension = enumeration("GPUTextureDimension", "1d 2d 3d");
export const viewDimension = enumeration("GPUTextureViewDimension", "1d 2d 2d-array cube cube-array 3d");
export const textureAspect = enumeration("GPUTextureAspect", "all stencil-only depth-only");
export const addressMode = enumeration("GPUAddressMode", "clamp-to-edge repeat mirror-repeat");
export const filterMode = enumeration("GPUFilterMode", "nearest linear");
export const compareFunction = enumeration(
  "GPUCompareFunction",
  "never less equal less-equal greater not-equal greater-equal always",
);

export const bufferBindingType = enumeration("GPUBufferBindingType", "uniform storage read-only-storage");
export const samplerBindingType = enumeration("GPUSamplerBindingType", "filtering non-filtering comparison");
export const sampleType = enumeration("GPUTextureSampleType", "float unfilterable-float depth sint uint");
export const storageAccess = enumeration("GPUStorageTextureAccess", "write-only read-only read-write");

export const topology = enumeration(
  "GPUPrimitiveTopology",
  "point-list line-list line-strip triangle-list triangle-strip",
);
export const indexFormat = enumeration("GPUIndexFormat", "uint16 uint32");
export const frontFace = enumeration("GPUFrontFace", "ccw cw");
export const cullMode = enumeration("GPUCullMode", "none front back");
export const stepMode = enumeration("GPUVertexStepMode", "vertex instance");
export const blendOperation = enumeration("GPUBlendOperation", "add subtract reverse-subtract min max");
export const blendFactor = enumeration(
  "GPUBlendFactor",
  `zero one src one-minus-src src-alpha one-minus-src-alpha dst one-minus-dst dst-alpha one-minus-dst-alpha
   src-alpha-saturated constant one-minus-constant src1 one-minus-src1 src1-alpha one-minus-src1-alpha`,
);
export const stencilOperation = enumeration(
  "GPUStencilOperation",
  "keep zero replace invert increment-clamp decrement-clamp increment-wrap decrement-wrap",
);
export const loadOp = enumeration("GPULoadOp", "load clear");
export const storeOp = enumeration("GPUStoreOp", "store discard");

/** Gives each name the next bit. */
function flags(names: string): Record<string, number> {
  return Object.fromEntries(words(names).map((name, index) => [name, 1 << index]));
}

export const FLAGS = {
  GPUBufferUsage: Object.freeze(
    flags("MAP_READ MAP_WRITE COPY_SRC COPY_DST INDEX VERTEX UNIFORM STORAGE INDIRECT QUERY_RESOLVE"),
  ),
  GPUTextureUsage: Object.freeze(
    flags("COPY_SRC COPY_DST TEXTURE_BINDING STORAGE_BINDING RENDER_ATTACHMENT TRANSIENT_ATTACHMENT"),
  ),
  GPUMapMode: Object.freeze(flags("READ WRITE")),
  GPUShaderStage: Object.freeze(flags("VERTEX FRAGMENT COMPUTE")),
  GPUColorWrite: Object.freeze({ ...flags("RED GREEN BLUE ALPHA"), ALL: 0xf }),
};
