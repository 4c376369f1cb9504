// An application for the journey in capture.spec.ts. Each frame has three dispatches. The second has a race that does
// not reach its result, so every GPU leaves the same. It runs in a window or in a worker.

export const FRAME_MS = 100;

const shaders = {
  double: `@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
    numbers[i] = i * 2;
}`,
  "<b>mirror</b>": `@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = numbers[i];
    let mirrored = tile[63 - i];
    numbers[i] = select(i, mirrored, i > 64);
}`,
  total: `@group(0) @binding(0) var<storage> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
    totals[i] = numbers[i] + 1000;
}`,
};

const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
const buffers = ["numbers", "totals"].map((label) => device.createBuffer({ label, size: 512, usage: GPUBufferUsage.STORAGE }));
const stages = Object.entries(shaders).map(([label, code]) => {
  const pipeline = device.createComputePipeline({ label, layout: "auto", compute: { module: device.createShaderModule({ code }) } });
  const entries = buffers.slice(0, label === "total" ? 2 : 1).map((buffer, binding) => ({ binding, resource: { buffer } }));
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
});

setInterval(() => {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ label: "frame" });
  for (const { pipeline, group } of stages) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
}, FRAME_MS);
