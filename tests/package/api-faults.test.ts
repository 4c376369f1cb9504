// The manual's samples of the API's faults: the first of each kind shows it, and the second cures it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { create, findings, globals } from "warpscope";

Object.assign(globalThis, globals);
const { MAP_READ, COPY_SRC, COPY_DST, STORAGE, UNIFORM, INDIRECT } = GPUBufferUsage;
const AsyncFunction = (async () => {}).constructor;

// The tests run in .build/package-tests.
const manual = readFileSync("../../docs/checks.md", "utf8");
const chapter = manual.split("\n## ").find((text) => text.startsWith("Faults of the API"));

const code = `@group(0) @binding(0) var<uniform> params: u32;
  @group(0) @binding(1) var<storage, read_write> output: u32;
  @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { if id.x == 0 { output += params; } }`;

async function kindsFoundIn(sample) {
  const gpu = create(["check"]);
  const device = await (await gpu.requestAdapter()).requestDevice();
  const params = device.createBuffer({ size: 4, usage: UNIFORM | COPY_DST });
  const output = device.createBuffer({ size: 4, usage: STORAGE | COPY_SRC });
  const readback = device.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
  const counts = device.createBuffer({ size: 12, usage: INDIRECT | COPY_DST });
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = [params, output].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  function dispatch(encoder, indirect) {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    if (indirect) pass.dispatchWorkgroupsIndirect(indirect, 0);
    else pass.dispatchWorkgroups(1);
    pass.end();
  }

  const scope = { device, params, output, readback, counts, dispatch };
  device.pushErrorScope("validation");
  await new AsyncFunction(...Object.keys(scope), sample)(...Object.values(scope));
  assert.equal(await device.popErrorScope(), null);
  return findings(gpu).map(({ kind }) => kind);
}

for (const section of chapter.split("\n### ").slice(1)) {
  const kind = section.slice(0, section.indexOf("\n"));
  test(`the manual shows and cures ${kind}`, async () => {
    const [faulty, cured] = [...section.matchAll(/```js\n([^`]*)```/g)].map((match) => match[1]);
    assert.deepEqual(await kindsFoundIn(faulty), [kind]);
    assert.deepEqual(await kindsFoundIn(cured), []);
  });
}
