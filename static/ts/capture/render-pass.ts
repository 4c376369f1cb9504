// Follows render passes and bundles, only as far as to know what they may write.

import { after } from "./intercept.ts";
import type { CommandLog } from "./log.ts";
import { type Bound, boundOf, fragmentShaders, groups, regionsOf } from "./objects.ts";
import { bufferRegion, type Region } from "./regions.ts";
import type { Shader } from "./shader.ts";
import { isStorage } from "./usage.ts";

class Draws {
  readonly shaders = new Set<Shader>();
  /** By the index that they were set at. */
  readonly groups = new Map<number, Set<GPUBindGroup>>();
  readonly bundles = new Set<Draws>();

  written(): Region[] {
    const regions = [...this.bundles].flatMap((bundle) => bundle.written());
    for (const [index, set] of this.groups) {
      for (const { entries, dynamic } of [...set].flatMap((group) => groups.get(group) ?? [])) {
        for (const { binding, bound } of entries) {
          if (![...this.shaders].some((shader) => shader.slot(index, binding)?.isWritable)) continue;
          const isMovable = bound.kind === "buffer" && dynamic.includes(binding);
          const reached = isMovable ? [bufferRegion(bound.buffer, bound.offset)] : regionsOf(bound);
          regions.push(...reached.filter(({ resource }) => isStorage(resource)));
        }
      }
    }
    return regions;
  }
}

const drawsOf = new WeakMap<GPURenderPassEncoder | GPURenderBundleEncoder | GPURenderBundle, Draws>();

export function follow(log: CommandLog, pass: GPURenderPassEncoder, descriptor: GPURenderPassDescriptor): void {
  const colors = Array.from(descriptor.colorAttachments).flatMap((color) => [color?.view, color?.resolveTarget]);
  const views = [...colors, descriptor.depthStencilAttachment?.view];
  const attachments: Bound[] = views.flatMap((view) => (view ? [boundOf(view)] : []));
  const draws = new Draws();
  drawsOf.set(pass, draws);
  log.add({ kind: "opaque", cause: "a render pass", written: () => [...attachments.flatMap(regionsOf), ...draws.written()] });
}

export function install(): void {
  for (const { prototype } of [GPURenderPassEncoder, GPURenderBundleEncoder]) {
    after(prototype, "setPipeline", (encoder, [pipeline]) => {
      const shader = fragmentShaders.get(pipeline);
      if (shader) drawsOf.get(encoder)?.shaders.add(shader);
    });
    after(prototype, "setBindGroup", (encoder, [index, group]) => {
      const byIndex = drawsOf.get(encoder)?.groups;
      if (group) byIndex?.set(index, (byIndex.get(index) ?? new Set()).add(group));
    });
  }
  after(GPUDevice.prototype, "createRenderBundleEncoder", (_, __, encoder) => drawsOf.set(encoder, new Draws()));
  after(GPURenderBundleEncoder.prototype, "finish", (encoder, _, bundle) => {
    const draws = drawsOf.get(encoder);
    if (draws) drawsOf.set(bundle, draws);
  });
  after(GPURenderPassEncoder.prototype, "executeBundles", (pass, [bundles]) => {
    for (const bundle of bundles) {
      const draws = drawsOf.get(bundle);
      if (draws) drawsOf.get(pass)?.bundles.add(draws);
    }
  });
}
