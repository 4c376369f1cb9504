// Shaders, pipelines, bindings and dispatches.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  COPY_SRC, INDIRECT, UNIFORM, assertAccepted, assertRefused, bufferOf, compute, device, groupOf, newDevice,
  pipelineOf, read, run, submit,
} from "./gpu.ts";

const OUT = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;";
const COUNT = `${OUT} @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { out[id.x] += 1; }`;

test("overrides are given by name or by id", async () => {
  const code = `${OUT} override width = 1u; @id(7) override on: bool; override scale = 2.0;
    @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {
      out[i] = select(0u, u32(f32(i) * scale), on);
    }`;
  const out = bufferOf([9, 9, 9, 9]);
  run(pipelineOf(code, { constants: { width: 3, 7: 1, scale: 2.5 } }), [{ buffer: out }]);
  assert.deepEqual(await read(out), [0, 2, 5, 9]);
  for (const constants of [{}, { on: 1 }, { 7: 1, widht: 1 }, { 7: 1, width: 1000 }]) {
    await assertRefused(() => pipelineOf(code, { constants }));
  }
  assert.throws(() => pipelineOf(code, { constants: { 7: NaN } }), TypeError);
});

test("dynamic offsets come as a list, or as a part of an array", async () => {
  const layout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: "storage" } },
      { binding: 1, visibility: GPUShaderStage.COMPUTE, buffer: { hasDynamicOffset: true } },
    ],
  });
  const pipeline = pipelineOf(
    `${OUT} @group(0) @binding(1) var<uniform> at: u32; @compute @workgroup_size(1) fn main() { out[at] = at; }`,
    { layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }) },
  );
  const out = bufferOf([0, 0, 0, 0]);
  const slots = bufferOf(Array.from({ length: 256 }, (_, word) => Math.floor(word / 64)), UNIFORM);
  const group = groupOf(layout, [out, { buffer: slots, size: 4 }]);
  const dispatchAt = (...offsets) =>
    compute((pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group, ...offsets);
      pass.dispatchWorkgroups(1);
    });
  dispatchAt([256]);
  dispatchAt(new Uint32Array([512, 768]), 1, 1);
  assert.deepEqual(await read(out), [0, 1, 0, 3]);
  for (const offsets of [[], [4], [1024], [0, 0]]) await assertRefused(() => dispatchAt(offsets));
  assert.throws(() => dispatchAt(new Uint32Array(1), 1, 1), RangeError);
});

test("an indirect dispatch reads its size, and one over the limit does nothing", async () => {
  const pipeline = pipelineOf(COUNT);
  const out = bufferOf([0, 0, 0]);
  const sizes = bufferOf([70_000, 1, 1, 2, 1, 1], INDIRECT);
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groupOf(pipeline.getBindGroupLayout(0), [out]));
    pass.dispatchWorkgroupsIndirect(sizes, 0);
    pass.dispatchWorkgroupsIndirect(sizes, 12);
  });
  assert.deepEqual(await read(out), [1, 1, 0]);
});

test("immediates reach the shader", async () => {
  const pipeline = pipelineOf(
    `${OUT} var<immediate> pair: vec2u; @compute @workgroup_size(1) fn main() { out[0] = pair.x * 10 + pair.y; }`,
  );
  const out = bufferOf([0]);
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groupOf(pipeline.getBindGroupLayout(0), [out]));
    pass.setImmediates(0, new Uint32Array([9, 4, 2]), 1);
    pass.dispatchWorkgroups(1);
  });
  assert.deepEqual(await read(out), [42]);
});

test("a dispatch needs all that its pipeline binds, and no more", async () => {
  const pipeline = pipelineOf(COUNT);
  const out = bufferOf([0]);
  const dispatchWith = (group, count = 1) =>
    compute((pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(count);
    });
  const group = groupOf(pipeline.getBindGroupLayout(0), [out]);
  await assertAccepted(() => dispatchWith(group));
  await assertRefused(() => dispatchWith(null));
  await assertRefused(() => dispatchWith(group, 65_536));
  await assertRefused(() => dispatchWith(groupOf(pipelineOf(COUNT).getBindGroupLayout(0), [out])));
  await assertRefused(() => groupOf(pipeline.getBindGroupLayout(0), [out, out]));
  await assertRefused(() => groupOf(pipeline.getBindGroupLayout(0), [bufferOf([0], UNIFORM)]));
  await assertRefused(() => groupOf(pipeline.getBindGroupLayout(0), [{ buffer: out, size: 0 }]));
  await assertRefused(() => pipeline.getBindGroupLayout(100));
  assert.deepEqual(await read(out), [1]);
});

test("writable bindings may share a buffer, but not its bytes", async () => {
  const entries = [{ binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: "storage", hasDynamicOffset: true } }];
  const layout = device.createBindGroupLayout({ entries });
  const pipelineWith = (...bindGroupLayouts) => pipelineOf(COUNT, { layout: device.createPipelineLayout({ bindGroupLayouts }) });
  const [ofOne, ofTwo] = [pipelineWith(layout), pipelineWith(layout, layout)];
  const shared = device.createBuffer({ size: 1024, usage: GPUBufferUsage.STORAGE | COPY_SRC });
  const group = groupOf(layout, [{ buffer: shared, size: 512 }]);
  const dispatch = (offset, pipeline) => () =>
    compute((pass) => {
      pass.setPipeline(ofTwo);
      pass.setBindGroup(0, group, [0]);
      pass.setBindGroup(1, group, [offset]);
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(1);
    });
  await assertAccepted(dispatch(512, ofTwo));
  await assertRefused(dispatch(256, ofTwo));
  await assertAccepted(dispatch(256, ofOne));
  assert.equal((await read(shared))[0], 2);
});

test("what is finished, ended or submitted cannot be used again", async () => {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.end();
  const commands = encoder.finish();
  await assertAccepted(() => device.queue.submit([commands]));
  for (let round = 0; round < 2; round++) {
    await assertRefused(() => pass.end());
    await assertRefused(() => pass.dispatchWorkgroups(1));
    await assertRefused(() => encoder.insertDebugMarker("late"));
    await assertRefused(() => encoder.finish());
    await assertRefused(() => device.queue.submit([commands]));
  }
  await assertRefused(() => submit((open) => open.beginComputePass()));
  await assertRefused(() => submit((open) => open.pushDebugGroup("never popped")));
});

test("a compilation message has its place in UTF-16", async () => {
  const code = "// é😀\r\nfn f() { /*😀*/ let x = nothing; }";
  let module;
  await assertRefused(() => (module = device.createShaderModule({ code })));
  const [message] = (await module.getCompilationInfo()).messages;
  assert.ok(message instanceof GPUCompilationMessage);
  assert.deepEqual([message.type, message.lineNum, message.linePos], ["error", 2, 25]);
  assert.equal(code.slice(message.offset, message.offset + message.length), "nothing");
  assert.deepEqual([...(await device.createShaderModule({ code: COUNT }).getCompilationInfo()).messages], []);
});

test("a shader is held to a browser's rules, and to the device's features", async () => {
  const divergent = `@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
    if i == 0 { workgroupBarrier(); } }`;
  for (const code of [divergent, "enable f16;", "enable subgroups;", "const x = 1 & 2 | 3;"]) {
    await assertRefused(() => device.createShaderModule({ code }));
  }
  const withSubgroups = await newDevice({ requiredFeatures: ["subgroups"] });
  await assertAccepted(() => withSubgroups.createShaderModule({ code: "enable subgroups;" }), withSubgroups);
});

test("an async pipeline rejects, and raises no error", async () => {
  const module = device.createShaderModule({ code: COUNT });
  const make = (entryPoint) => device.createComputePipelineAsync({ label: "p", layout: "auto", compute: { module, entryPoint } });
  assert.equal((await make("main")).label, "p");
  await assertAccepted(() => assert.rejects(make("mian"), { name: "GPUPipelineError", reason: "validation" }));
});

test("timestamps do not go back", async () => {
  assert.throws(() => device.createQuerySet({ type: "timestamp", count: 2 }), TypeError);
  const on = await newDevice({ requiredFeatures: ["timestamp-query"] });
  const querySet = on.createQuerySet({ type: "timestamp", count: 2 });
  assert.deepEqual([querySet.type, querySet.count], ["timestamp", 2]);
  const times = on.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | COPY_SRC });
  const pipeline = pipelineOf(COUNT, { on });
  submit((encoder) => {
    const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
    const pass = encoder.beginComputePass({ timestampWrites });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groupOf(pipeline.getBindGroupLayout(0), [bufferOf([0], undefined, on)], on));
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.resolveQuerySet(querySet, 0, 2, times, 0);
  }, on);
  const [start, end] = await read(times, BigUint64Array, on);
  assert.ok(end > 0n && end >= start, `${start}, ${end}`);
  await assertRefused(() => submit((encoder) => encoder.resolveQuerySet(querySet, 2, 0, times, 0), on), on);
});
