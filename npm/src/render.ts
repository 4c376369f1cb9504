// Render passes and bundles. The engine validates them, and draws nothing.

import { BindingCommands, indirect } from "./commands.ts";
import * as descriptors from "./descriptors.ts";
import * as enums from "./enums.ts";
import { handleOf, object, type Handle } from "./handle.ts";
import { float, i32, nullable, optional, sequence, u32, u64 } from "./idl.ts";
import { GPURenderBundle } from "./objects.ts";
import { color } from "./render-descriptors.ts";

class RenderCommands extends BindingCommands {
  setPipeline(pipeline: unknown): void {
    handleOf(this).call("setPipeline", { pipeline: object("GPURenderPipeline")(pipeline, "pipeline") });
  }

  setIndexBuffer(buffer: unknown, indexFormat: unknown, offset: unknown = 0, size?: unknown): void {
    handleOf(this).call("setIndexBuffer", {
      buffer: descriptors.buffer(buffer, "buffer"),
      format: enums.indexFormat(indexFormat, "indexFormat"),
      offset: u64(offset, "offset"),
      size: optional(u64)(size, "size"),
    });
  }

  setVertexBuffer(slot: unknown, buffer: unknown, offset: unknown = 0, size?: unknown): void {
    handleOf(this).call("setVertexBuffer", {
      slot: u32(slot, "slot"),
      buffer: nullable(descriptors.buffer)(buffer, "buffer"),
      offset: u64(offset, "offset"),
      size: optional(u64)(size, "size"),
    });
  }

  draw(vertexCount: unknown, instanceCount: unknown = 1, firstVertex: unknown = 0, firstInstance: unknown = 0): void {
    handleOf(this).call("draw", {
      count: u32(vertexCount, "vertexCount"),
      instances: u32(instanceCount, "instanceCount"),
      first: u32(firstVertex, "firstVertex"),
      firstInstance: u32(firstInstance, "firstInstance"),
    });
  }

  drawIndexed(
    indexCount: unknown,
    instanceCount: unknown = 1,
    firstIndex: unknown = 0,
    baseVertex: unknown = 0,
    firstInstance: unknown = 0,
  ): void {
    handleOf(this).call("drawIndexed", {
      count: u32(indexCount, "indexCount"),
      instances: u32(instanceCount, "instanceCount"),
      first: u32(firstIndex, "firstIndex"),
      baseVertex: i32(baseVertex, "baseVertex"),
      firstInstance: u32(firstInstance, "firstInstance"),
    });
  }

  drawIndirect(indirectBuffer: unknown, indirectOffset: unknown): void {
    handleOf(this).call("drawIndirect", indirect(indirectBuffer, indirectOffset));
  }

  drawIndexedIndirect(indirectBuffer: unknown, indirectOffset: unknown): void {
    handleOf(this).call("drawIndexedIndirect", indirect(indirectBuffer, indirectOffset));
  }
}

export class GPURenderPassEncoder extends RenderCommands {
  readonly #device: Handle;

  constructor(handle: Handle, label: string, device: Handle) {
    super(handle, label);
    this.#device = device;
  }

  setViewport(x: unknown, y: unknown, width: unknown, height: unknown, minDepth: unknown, maxDepth: unknown): void {
    handleOf(this).call("setViewport", {
      area: [float(x, "x"), float(y, "y"), float(width, "width"), float(height, "height")],
      depths: [float(minDepth, "minDepth"), float(maxDepth, "maxDepth")],
    });
  }

  setScissorRect(x: unknown, y: unknown, width: unknown, height: unknown): void {
    const area = [u32(x, "x"), u32(y, "y"), u32(width, "width"), u32(height, "height")];
    handleOf(this).call("setScissorRect", { area });
  }

  setBlendConstant(constant: unknown): void {
    handleOf(this).call("setBlendConstant", { color: color(constant, "color") });
  }

  setStencilReference(reference: unknown): void {
    handleOf(this).call("setStencilReference", { reference: u32(reference, "reference") });
  }

  beginOcclusionQuery(queryIndex: unknown): void {
    handleOf(this).call("beginOcclusionQuery", { index: u32(queryIndex, "queryIndex") });
  }

  endOcclusionQuery(): void {
    handleOf(this).call("endOcclusionQuery");
  }

  executeBundles(bundles: unknown): void {
    handleOf(this).call("executeBundles", { bundles: sequence(object("GPURenderBundle"))(bundles, "bundles") });
  }

  end(): void {
    const pass = handleOf(this);
    pass.call("end");
    pass.retire(() => {
      const encoder = this.#device.create("GPUCommandEncoder", "createCommandEncoder", { label: "" });
      const given = { label: this.label, colorAttachments: [] };
      const ended = encoder.create("GPURenderPassEncoder", "beginRenderPass", given);
      ended.call("end");
      return ended;
    });
  }
}

export class GPURenderBundleEncoder extends RenderCommands {
  finish(descriptor: unknown = {}): GPURenderBundle {
    const given = descriptors.labelled(descriptor, "descriptor");
    return new GPURenderBundle(handleOf(this).create("GPURenderBundle", "finish", given), given.label);
  }
}
