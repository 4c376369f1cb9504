// Adapters and devices: features, limits, errors and loss, and the conversions that all calls share.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MAP_READ, STORAGE, assertAccepted, assertRefused, bufferOf, device, gpu, newDevice, notOnDawn } from "./gpu.ts";

const OPERATION = { name: "OperationError" };
const makeError = (on) => on.createBuffer({ size: 4, usage: 0 });

test("objects have classes and labels", () => {
  const buffer = device.createBuffer({ label: "first", size: 4, usage: STORAGE });
  assert.ok(buffer instanceof GPUBuffer && device instanceof GPUDevice && device.queue instanceof GPUQueue);
  assert.equal(buffer.label, "first");
  buffer.label = "second";
  assert.equal(buffer.label, "second");
  assert.equal(device.createCommandEncoder().label, "");
  assert.throws(() => new GPUBuffer());
});

test("classes are shaped as a browser's", () => {
  assert.equal(`${device.queue}`, "[object GPUQueue]");
  assert.equal(device.limits, device.limits);
  assert.deepEqual(Object.keys(device.limits), []);
  assert.ok(Object.keys(GPUComputePassEncoder.prototype).includes("setBindGroup"));
  assert.throws(() => GPUBuffer.prototype.destroy.call({}), TypeError);
  assert.equal(device.createSampler({ label: "\ud800" }).label, "\ufffd");
});

test("arguments are converted as WebIDL says", notOnDawn("converts less"), async () => {
  assert.equal(device.createBuffer({ size: "8.9", usage: STORAGE }).size, 8);
  for (const size of [undefined, -1, NaN, Infinity, 2 ** 53, 4n, Symbol()]) {
    assert.throws(() => device.createBuffer({ size, usage: STORAGE }), TypeError, String(size));
  }
  assert.throws(() => device.createBuffer(), TypeError);
  assert.throws(() => device.createSampler({ magFilter: "cubic" }), TypeError);
  assert.throws(() => device.queue.submit(device.createCommandEncoder().finish()), TypeError);
  assert.throws(() => device.queue.submit([device.createCommandEncoder()]), TypeError);
  assert.throws(() => device.pushErrorScope("all"), TypeError);
  assert.throws(() => device.createTexture({ size: [1, 1, 1, 1], format: "r8unorm", usage: 1 }), TypeError);
  await assertAccepted(() => {
    device.queue.submit(new Set([device.createCommandEncoder().finish()]));
    device.queue.writeBuffer(bufferOf([0], GPUBufferUsage.COPY_DST), 0, new DataView(new SharedArrayBuffer(4)));
    const module = device.createShaderModule({ code: "override on: bool; @compute @workgroup_size(1) fn f() { _ = on; }" });
    device.createComputePipeline({ layout: "auto", compute: { module, constants: { on: true } } });
  });
});

test("a device has only what was asked for", async () => {
  const adapter = await gpu.requestAdapter();
  assert.ok(adapter.features.has("timestamp-query") && adapter.limits.maxStorageBuffersPerShaderStage > 8);
  assert.deepEqual([...device.features], ["core-features-and-limits"]);
  assert.equal(device.limits.maxStorageBuffersPerShaderStage, 8);
  await assertRefused(() => device.createBuffer({ size: 2 ** 28 + 4, usage: STORAGE }));

  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
  const best = await newDevice({ requiredFeatures: [...adapter.features], requiredLimits });
  assert.deepEqual([...best.features].sort(), [...adapter.features].sort());
  assert.equal(requiredLimits.maxBufferSize, adapter.limits.maxBufferSize);
  for (const name in requiredLimits) assert.equal(best.limits[name], requiredLimits[name], name);
  assert.equal((await newDevice({ requiredLimits: { maxBindGroups: 1 } })).limits.maxBindGroups, 4);
  assert.ok(gpu.wgslLanguageFeatures.has("readonly_and_readwrite_storage_textures"));
});

test("a device that cannot be had is refused", async () => {
  await assert.rejects(newDevice({ requiredFeatures: ["warp-drive"] }), TypeError);
  for (const requiredLimits of [{ maxBindGroups: 1000 }, { maxWarps: 1 }, { minStorageBufferOffsetAlignment: 384 }]) {
    await assert.rejects(newDevice({ requiredLimits }), OPERATION);
  }
  const adapter = await gpu.requestAdapter();
  (await adapter.requestDevice()).destroy();
  await assert.rejects(adapter.requestDevice(), OPERATION);
});

test("an error goes to the innermost scope of its kind", async () => {
  await assertAccepted(() =>
    assertRefused(async () => {
      device.pushErrorScope("out-of-memory");
      makeError(device);
      assert.equal(await device.popErrorScope(), null);
    }),
  );
  await assert.rejects(device.popErrorScope(), OPERATION);
});

test("an error in no scope is an event", async () => {
  const on = await newDevice();
  const listened = new Promise((resolve) => on.addEventListener("uncapturederror", resolve));
  const handled = new Promise((resolve) => (on.onuncapturederror = resolve));
  makeError(on);
  for (const event of await Promise.all([listened, handled])) assert.ok(event.error instanceof GPUValidationError);
});

test("a destroyed device is lost, unmaps its buffers and raises no errors", async () => {
  const on = await newDevice();
  const range = on.createBuffer({ size: 4, usage: STORAGE, mappedAtCreation: true }).getMappedRange();
  const readable = bufferOf([1], MAP_READ, on);
  on.destroy();
  assert.equal((await on.lost).reason, "destroyed");
  await assertAccepted(() => makeError(on), on);
  await assert.rejects(readable.mapAsync(GPUMapMode.READ), { name: "AbortError" });
  assert.equal(range.byteLength, 0);
});
