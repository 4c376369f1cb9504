// WebGPU's dictionaries for render pipelines, passes and bundles, with their defaults.

import { label, layoutOrAuto, stageMembers, textureOrView, timestampWrites } from "./descriptors.ts";
import * as enums from "./enums.ts";
import { object } from "./handle.ts";
import {
  boolean, coordinates, dictionary, double, float, i32, nullable, optional, required, sequence, u32, u64, withDefault,
} from "./idl.ts";

const ALL_BITS = 0xffffffff;

const vertexBuffer = dictionary({
  arrayStride: required(u64),
  stepMode: withDefault(enums.stepMode, "vertex"),
  attributes: required(
    sequence(dictionary({ format: required(enums.vertexFormat), offset: required(u64), shaderLocation: required(u32) })),
  ),
});

const blendComponent = dictionary({
  operation: withDefault(enums.blendOperation, "add"),
  srcFactor: withDefault(enums.blendFactor, "one"),
  dstFactor: withDefault(enums.blendFactor, "zero"),
});

const colorTarget = dictionary({
  format: required(enums.textureFormat),
  blend: optional(dictionary({ color: required(blendComponent), alpha: required(blendComponent) })),
  writeMask: withDefault(u32, enums.FLAGS.GPUColorWrite.ALL),
});

const stencilFace = dictionary({
  compare: withDefault(enums.compareFunction, "always"),
  failOp: withDefault(enums.stencilOperation, "keep"),
  depthFailOp: withDefault(enums.stencilOperation, "keep"),
  passOp: withDefault(enums.stencilOperation, "keep"),
});

const depthStencil = dictionary({
  format: required(enums.textureFormat),
  depthWriteEnabled: optional(boolean),
  depthCompare: optional(enums.compareFunction),
  stencilFront: stencilFace,
  stencilBack: stencilFace,
  stencilReadMask: withDefault(u32, ALL_BITS),
  stencilWriteMask: withDefault(u32, ALL_BITS),
  depthBias: withDefault(i32, 0),
  depthBiasSlopeScale: withDefault(float, 0),
  depthBiasClamp: withDefault(float, 0),
});

export const renderPipeline = dictionary({
  label,
  layout: required(layoutOrAuto),
  vertex: required(dictionary({ ...stageMembers, buffers: withDefault(sequence(nullable(vertexBuffer)), []) })),
  primitive: dictionary({
    topology: withDefault(enums.topology, "triangle-list"),
    stripIndexFormat: optional(enums.indexFormat),
    frontFace: withDefault(enums.frontFace, "ccw"),
    cullMode: withDefault(enums.cullMode, "none"),
    unclippedDepth: boolean,
  }),
  depthStencil: optional(depthStencil),
  multisample: dictionary({
    count: withDefault(u32, 1),
    mask: withDefault(u32, ALL_BITS),
    alphaToCoverageEnabled: boolean,
  }),
  fragment: optional(dictionary({ ...stageMembers, targets: required(sequence(nullable(colorTarget))) })),
});

const channel = required(double);
export const color = coordinates(4, { r: channel, g: channel, b: channel, a: channel });

const colorAttachment = dictionary({
  view: required(textureOrView),
  depthSlice: optional(u32),
  resolveTarget: optional(textureOrView),
  clearValue: withDefault(color, [0, 0, 0, 0]),
  loadOp: required(enums.loadOp),
  storeOp: required(enums.storeOp),
});

const depthStencilAttachment = dictionary({
  view: required(textureOrView),
  depthClearValue: optional(float),
  depthLoadOp: optional(enums.loadOp),
  depthStoreOp: optional(enums.storeOp),
  depthReadOnly: boolean,
  stencilClearValue: withDefault(u32, 0),
  stencilLoadOp: optional(enums.loadOp),
  stencilStoreOp: optional(enums.storeOp),
  stencilReadOnly: boolean,
});

export const renderPass = dictionary({
  label,
  colorAttachments: required(sequence(nullable(colorAttachment))),
  depthStencilAttachment: optional(depthStencilAttachment),
  occlusionQuerySet: optional(object("GPUQuerySet")),
  timestampWrites: optional(timestampWrites),
});

export const bundleEncoder = dictionary({
  label,
  colorFormats: required(sequence(nullable(enums.textureFormat))),
  depthStencilFormat: optional(enums.textureFormat),
  sampleCount: withDefault(u32, 1),
  depthReadOnly: boolean,
  stencilReadOnly: boolean,
});
