// What the tests of the API share. They hold on any WebGPU: WEBGPU_MODULE names another, such as Dawn's index.js.

import assert from "node:assert/strict";
import { after } from "node:test";

const { create, globals } = await import(process.env.WEBGPU_MODULE ?? "warpscope");
Object.assign(globalThis, globals);

export const gpu = create([]);

/** Options for a test that Dawn for Node fails, with what it does that the specification does not say. */
export function notOnDawn(reason) {
  return { skip: process.env.WEBGPU_MODULE ? `Dawn ${reason}` : false };
}

const devices = [];
after(() => devices.forEach((device) => device.destroy()));

export async function newDevice(descriptor) {
  const device = await (await gpu.requestAdapter()).requestDevice(descriptor);
  devices.push(device);
  return device;
}

export const device = await newDevice();

export const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE, UNIFORM, INDIRECT } = GPUBufferUsage;

export function bufferOf(words, usage = STORAGE | COPY_SRC, on = device) {
  const buffer = on.createBuffer({ size: words.length * 4, usage, mappedAtCreation: true });
  new Uint32Array(buffer.getMappedRange()).set(words);
  buffer.unmap();
  return buffer;
}

export function submit(record, on = device) {
  const encoder = on.createCommandEncoder();
  record(encoder);
  on.queue.submit([encoder.finish()]);
}

export function compute(record, on = device) {
  submit((encoder) => {
    const pass = encoder.beginComputePass();
    record(pass);
    pass.end();
  }, on);
}

export async function read(buffer, Type = Uint32Array, on = device) {
  const copy = on.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size), on);
  await copy.mapAsync(GPUMapMode.READ);
  return [...new Type(copy.getMappedRange())];
}

export function pipelineOf(code, { layout = "auto", on = device, ...stage } = {}) {
  return on.createComputePipeline({ layout, compute: { module: on.createShaderModule({ code }), ...stage } });
}

export function groupOf(layout, resources, on = device) {
  return on.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
}

/** Runs one workgroup, with the resources in group 0. */
export function run(pipeline, resources, on = device) {
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groupOf(pipeline.getBindGroupLayout(0), resources, on));
    pass.dispatchWorkgroups(1);
  }, on);
}

async function validationError(act, on) {
  on.pushErrorScope("validation");
  await act();
  return on.popErrorScope();
}

export async function assertRefused(act, on = device) {
  assert.ok((await validationError(act, on)) instanceof GPUValidationError, `not refused: ${act}`);
}

export async function assertAccepted(act, on = device) {
  assert.equal((await validationError(act, on))?.message, undefined);
}
