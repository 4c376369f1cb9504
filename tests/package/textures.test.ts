// Textures, samplers and their copies, and rendering.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  COPY_DST, COPY_SRC, assertAccepted, assertRefused, bufferOf, device, pipelineOf, read, run, submit,
} from "./gpu.ts";

const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } = GPUTextureUsage;
const COPIES = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;

test("a size is a list or a dictionary", () => {
  const sizeOf = (size) => {
    const texture = device.createTexture({ size, format: "r32uint", usage: COPIES });
    return [texture.width, texture.height, texture.depthOrArrayLayers];
  };
  assert.deepEqual(sizeOf([4]), [4, 1, 1]);
  assert.deepEqual(sizeOf({ width: 4, depthOrArrayLayers: 2 }), [4, 1, 2]);
  for (const size of [[], {}, [-1], 4]) assert.throws(() => sizeOf(size), Error, `${size}`);
});

test("a format that is unknown, or needs a feature, is a TypeError", () => {
  for (const format of ["rgb8unorm", "bc1-rgba-unorm", "r16unorm"]) {
    assert.throws(() => device.createTexture({ size: [4, 4], format, usage: COPIES }), TypeError, format);
  }
});

test("texels go through every copy", async () => {
  const make = () => device.createTexture({ size: [4, 4, 2], mipLevelCount: 2, format: "r32uint", usage: COPIES });
  const [first, second] = [make(), make()];
  const data = new Uint32Array([0, 1, 2, 0, 3, 4, 0, 0]);
  const out = bufferOf(Array(66).fill(7), COPY_DST | COPY_SRC);
  await assertAccepted(() => {
    device.queue.writeTexture({ texture: first, origin: [1, 1] }, data, { offset: 4, bytesPerRow: 12 }, [2, 2]);
    submit((encoder) => {
      encoder.copyBufferToTexture({ buffer: bufferOf([8, 9]), offset: 4 }, { texture: first, origin: { x: 2, y: 2 } }, [1]);
      const small = { texture: second, mipLevel: 1, origin: [0, 0, 1] };
      encoder.copyTextureToTexture({ texture: first, origin: [1, 1] }, small, [2, 2]);
      encoder.copyTextureToBuffer(small, { buffer: out, bytesPerRow: 256 }, [2, 2]);
    });
  });
  const words = await read(out);
  assert.deepEqual([...words.slice(0, 3), ...words.slice(64)], [1, 2, 7, 3, 9]);
  await assertRefused(() => device.queue.writeTexture({ texture: first }, data, { bytesPerRow: 16 }, [4, 4]));
  await assertRefused(() => device.queue.writeTexture({ texture: first }, data, { offset: 64 }, [1]));
  await assertRefused(() =>
    submit((encoder) => encoder.copyTextureToBuffer({ texture: first }, { buffer: out, bytesPerRow: 16 }, [2, 2])),
  );
});

test("a kernel stores to a texture, and the next samples it", async () => {
  const texture = device.createTexture({ size: [2], format: "rgba8unorm", usage: STORAGE_BINDING | TEXTURE_BINDING });
  const store = `@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(1) fn main() { textureStore(image, vec2(1, 0), vec4(1.0)); }`;
  const sample = `@group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var smooth_sampler: sampler;
    @group(0) @binding(2) var<storage, read_write> out: f32;
    @compute @workgroup_size(1) fn main() { out = textureSampleLevel(image, smooth_sampler, vec2(0.5), 0.0).r; }`;
  const out = bufferOf([0]);
  run(pipelineOf(store), [texture.createView()]);
  run(pipelineOf(sample), [texture, device.createSampler({ magFilter: "linear", minFilter: "linear" }), out]);
  const [middle] = await read(out, Float32Array);
  assert.ok(Math.abs(middle - 0.5) < 0.01, `${middle}`);
  await assertRefused(() => texture.createView({ baseMipLevel: 1 }));
  await assertRefused(() => device.createSampler({ lodMinClamp: 2, lodMaxClamp: 1 }));
});

test("a subresource is not written through two bindings, nor copied to itself", async () => {
  const descriptor = { size: [4, 4, 4], mipLevelCount: 2, format: "r32uint", usage: STORAGE_BINDING | COPIES };
  const layered = device.createTexture(descriptor);
  const view = (baseMipLevel, baseArrayLayer) =>
    layered.createView({ dimension: "2d", baseMipLevel, mipLevelCount: 1, baseArrayLayer });
  const pipeline = pipelineOf(`
    @group(0) @binding(0) var first: texture_storage_2d<r32uint, write>;
    @group(0) @binding(1) var second: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn main() { _ = first; _ = second; }`);
  await assertAccepted(() => run(pipeline, [view(0, 1), view(0, 2)]));
  await assertAccepted(() => run(pipeline, [view(0, 1), view(1, 1)]));
  await assertRefused(() => run(pipeline, [view(0, 1), view(0, 1)]));

  const copyDeeper = (texture) => () =>
    submit((encoder) => encoder.copyTextureToTexture({ texture }, { texture, origin: [0, 0, 2] }, [1]));
  await assertAccepted(copyDeeper(layered));
  await assertRefused(copyDeeper(device.createTexture({ ...descriptor, dimension: "3d" })));
});

test("render pipelines, passes and bundles are validated", async () => {
  const module = device.createShaderModule({
    code: `@vertex fn corner(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
           @fragment fn paint() -> @location(0) vec4f { return vec4(1); }`,
  });
  const descriptor = (format) => ({
    layout: "auto",
    vertex: { module, buffers: [{ arrayStride: 16, attributes: [{ format: "float32x4", offset: 0, shaderLocation: 0 }] }] },
    fragment: { module, targets: [{ format, blend: { color: {}, alpha: {} } }] },
    depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" },
  });
  const attachment = (format) => device.createTexture({ size: [4, 4], format, usage: RENDER_ATTACHMENT });
  const vertices = bufferOf(Array(12).fill(0), GPUBufferUsage.VERTEX);
  const pipeline = await device.createRenderPipelineAsync(descriptor("rgba8unorm"));
  const draw = (encoder, count) => {
    encoder.setPipeline(pipeline);
    encoder.setVertexBuffer(0, vertices);
    encoder.draw(count);
  };
  const render = (record, format = "rgba8unorm") =>
    submit((encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: attachment(format), loadOp: "clear", storeOp: "store", clearValue: [0, 0, 0, 1] }],
        depthStencilAttachment: { view: attachment("depth24plus"), depthLoadOp: "clear", depthClearValue: 1, depthStoreOp: "store" },
      });
      record(pass);
      pass.end();
    });

  await assertAccepted(() => {
    const bundle = device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"], depthStencilFormat: "depth24plus" });
    draw(bundle, 3);
    render((pass) => {
      pass.setViewport(0, 0, 4, 4, 0, 1);
      draw(pass, 3);
      pass.executeBundles([bundle.finish()]);
    });
  });
  await assertRefused(() => render((pass) => draw(pass, 4)));
  await assertRefused(() => render((pass) => draw(pass, 3), "rg8unorm"));
  await assertRefused(() => render((pass) => pass.setScissorRect(0, 0, 5, 5)));
  await assertRefused(() => device.createRenderPipeline(descriptor("rgba8uint")));
  await assert.rejects(device.createRenderPipelineAsync(descriptor("rgba8uint")), { reason: "validation" });
});
