// Whole applications, each in a process of its own: `register`, the variables, exit statuses, threads and sandboxes.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

const REGISTER = ["--import", "warpscope/register"];
const CHECK = { WARPSCOPE_CHECK: "1" };

/** A library, whose own lines a finding should not name. `run` gives the first two words of `out`. */
const LIBRARY = `
exports.open = async (gpu = navigator.gpu) => (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ["subgroups"] });
exports.run = async (device, body) => {
  const code = \`enable subgroups; @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u, @builtin(subgroup_size) width: u32) {
      \${body}
    }\`;
  const module = device.createShaderModule({ label: "kernel", code });
  const pipeline = device.createComputePipeline({ label: "the pipeline", layout: "auto", compute: { module } });
  const out = device.createBuffer({ size: 8, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
  out.label = "the output";
  const copy = device.createBuffer({ size: 8, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: out }] }));
  pass.dispatchWorkgroups(2);
  pass.end();
  encoder.copyBufferToBuffer(out, copy);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  return new Uint32Array(copy.getMappedRange()).join();
};`;

const START = `import { open, run } from "library"; const device = await open();`;
const SOUND = `${START}\nconsole.log(await run(device, "out[id.x] = width;"));`;
const RACE = `${START}\nfor (const _ of [1, 2]) console.log(await run(device, "out[0] = id.x + 1;"));`;

/** Runs the last of the files, in a new folder. */
function node(files, { flags = REGISTER, env = {} } = {}) {
  const folder = mkdtempSync("application-");
  mkdirSync(join(folder, "node_modules/library"), { recursive: true });
  writeFileSync(join(folder, "node_modules/library/index.js"), LIBRARY);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, Object.keys(files).at(-1)], {
    cwd: folder,
    env: { PATH: process.env.PATH, ...env },
    encoding: "utf8",
  });
  const readJson = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  return { status, stdout, stderr, folder, readJson };
}

test("an unedited application runs, says nothing more, and ends", () => {
  for (const [source, printed] of [[SOUND, "32,32\n"], [RACE, "2,0\n2,0\n"]]) {
    const { status, stdout, stderr } = node({ "app.mjs": source });
    assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: printed, stderr: "" });
  }
  assert.equal(node({ "app.mjs": SOUND }, { env: CHECK }).status, 0);
});

test("CommonJS has the same classes, and a navigator that Node has is kept", () => {
  const app = `const getter = { language: "own" };
    Object.defineProperty(globalThis, "navigator", { get: () => getter, configurable: true });
    require("warpscope/register");
    import("warpscope").then(({ create }) => console.log(navigator.language, navigator.gpu instanceof create().constructor));`;
  assert.equal(node({ "app.cjs": app }, { flags: [] }).stdout, "own true\n");
});

test("flags and variables set the subgroup's size and the order of threads", () => {
  assert.equal(node({ "app.mjs": SOUND }, { env: { WARPSCOPE_SUBGROUP_SIZE: "8" } }).stdout, "8,8\n");
  assert.equal(node({ "app.mjs": RACE }, { env: { WARPSCOPE_ORDER: "reversed" } }).stdout, "1,0\n1,0\n");
  const app = `import { create } from "warpscope"; import { open, run } from "library";
    const device = await open(create(["backend=vulkan", "subgroup-size=64"]));
    console.log(device.adapterInfo.subgroupMinSize, await run(device, "out[id.x] = width;"));`;
  assert.equal(node({ "app.mjs": app }, { env: { WARPSCOPE_SUBGROUP_SIZE: "8" } }).stdout, "64 64,64\n");
  assert.match(node({ "app.mjs": SOUND }, { env: { WARPSCOPE_ORDER: "any" } }).stderr, /WARPSCOPE_ORDER is "any"/);
});

test("a wrong kind stops the process before its application starts", () => {
  const { status, stdout, stderr } = node({ "app.mjs": "console.log(1);" }, { env: { ...CHECK, WARPSCOPE_ALLOW: "racy" } });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /`racy` is not a kind/);
});

test("a kernel that reaches the limit on steps loses its device, and fails a checked run", () => {
  const app = `${START}\nawait run(device, "while out[0] == 0 {}").catch((error) => console.log(error.name));
    console.log((await device.lost).reason);`;
  const { status, stdout, stderr } = node({ "app.mjs": app }, { env: { ...CHECK, WARPSCOPE_MAX_STEPS: "1000" } });
  assert.deepEqual([status, stdout], [1, "AbortError\nunknown\n"]);
  assert.equal(stderr.match(/limit of 1,?000 steps/g).length, 1, stderr);
});

test("the capture script is in the package", () => {
  const app = `import "warpscope/capture"; console.log(typeof warpscopeCapture);`;
  assert.equal(node({ "app.mjs": app }).stdout, "object\n");
});

test("a race is told once with the application's line, reported and captured, also through process.exit", () => {
  const env = { ...CHECK, WARPSCOPE_REPORT: "out/report.json", WARPSCOPE_CAPTURE: "captures" };
  const { status, stderr, folder, readJson } = node({ "app.mjs": `${RACE}\nprocess.exit(0);` }, { env });
  assert.equal(status, 1);
  assert.equal(stderr.match(/\[data-race\]/g).length, 1, stderr);
  for (const text of ["app.mjs:2:", "the pipeline", "the output"]) assert.ok(stderr.includes(text), stderr);
  assert.deepEqual(readJson("out/report.json").findings.map(({ kind, line }) => [kind, line]), [["data-race", 3]]);
  assert.match(readdirSync(join(folder, "captures")).join(), /^[^,]+\.warpscope\.json$/);
  assert.equal(node({ "app.mjs": `${RACE}\nprocess.exit(7);` }, { env: CHECK }).status, 7);
});

test("a test can ask for the findings, and its own checking does not fail the process", () => {
  const app = `import { create, findings } from "warpscope"; import { open, run } from "library";
    const gpu = create(["check"]);
    console.log(findings(gpu).length);
    await run(await open(gpu), "out[0] = id.x;");
    console.log(findings(gpu)[0].kind);
    try { findings(); } catch (error) { console.log(error.message); }`;
  const { status, stdout } = node({ "app.mjs": app });
  assert.equal(status, 0);
  assert.match(stdout, /^0\ndata-race\nchecking is off/);
});

test("findings of workers and of processes that are killed reach the status and the report", () => {
  const files = {
    "race.mjs": RACE,
    "killed.mjs": `${START}\nawait run(device, "out[id.x + 2] = 1;"); process.kill(process.pid, "SIGKILL");`,
    "app.mjs": `import { Worker } from "node:worker_threads"; import { fork } from "node:child_process";
      new Worker("./race.mjs"); fork("killed.mjs");`,
  };
  const { status, readJson } = node(files, { env: { ...CHECK, WARPSCOPE_REPORT: "report.json" } });
  assert.equal(status, 1);
  assert.deepEqual(readJson("report.json").findings.map(({ kind }) => kind).sort(), ["data-race", "out-of-bounds"]);
});

test("a suite of node:test fails on a race", () => {
  const files = { "race.test.mjs": `import { test } from "node:test"; ${RACE} test("passes", () => {});` };
  const flags = [...REGISTER, "--test"];
  assert.equal(node(files, { flags }).status, 0);
  const { status, readJson } = node(files, { flags, env: { ...CHECK, WARPSCOPE_REPORT: "report.json" } });
  assert.deepEqual([status, readJson("report.json").findings.length], [1, 1]);
});

test("data may come from another realm, and timers may be fake", () => {
  const app = `${START} import { runInNewContext } from "node:vm"; import { mock } from "node:test";
    mock.timers.enable();
    const buffer = device.createBuffer({ size: 8, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, runInNewContext("new Uint32Array([1, 2, 3])"), 2);
    device.queue.writeBuffer(buffer, 4, runInNewContext("new Uint32Array([4]).buffer"));
    await buffer.mapAsync(GPUMapMode.READ);
    console.log(new Uint32Array(buffer.getMappedRange()).join());`;
  assert.equal(node({ "app.mjs": app }).stdout, "3,4\n");
});

test("an error that nobody hears is printed with its line", () => {
  const mistake = `${START}\ndevice.createBuffer({ label: "useless", size: 4, usage: 0 });`;
  assert.match(node({ "app.mjs": mistake }).stderr, /GPUValidationError: .*useless[^]*app\.mjs:2:/);
  assert.equal(node({ "app.mjs": `${mistake} device.onuncapturederror = () => {};` }).stderr, "");
});

test("buffers that are garbage are freed", () => {
  const app = `${START}
    device.pushErrorScope("out-of-memory");
    for (let count = 0; count < 48; count++) {
      const encoder = device.createCommandEncoder();
      encoder.clearBuffer(device.createBuffer({ size: 2 ** 26, usage: GPUBufferUsage.COPY_DST }), 0, 4);
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
    }
    console.log(await device.popErrorScope(), await run(device, "out[id.x] = 1;"));`;
  assert.equal(node({ "app.mjs": app }).stdout, "null 1,1\n");
});

test("a crash of the engine is told and loses its devices, and the next device works", () => {
  const app = `const glue = require("node:path").join(require.resolve("warpscope"), "../glue.cjs");
    const makeGlue = require(glue);
    require.cache[glue].exports = () => {
      const real = makeGlue();
      const call = (request, bytes) => {
        if (request.includes("trap here")) throw new WebAssembly.RuntimeError("unreachable");
        return real.call(request, bytes);
      };
      return { ...real, call };
    };
    const { open, run } = require("library");
    (async () => {
      const [device, idle] = [await open(), await open()];
      device.createSampler({ label: "trap here" });
      device.createCommandEncoder().finish();
      console.log((await device.lost).reason, (await idle.lost).reason, await run(await open(), "out[id.x] = 1;"));
    })();`;
  const { status, stdout, stderr } = node({ "app.cjs": app }, { env: CHECK });
  assert.deepEqual([status, stdout], [1, "unknown unknown 1,1\n"]);
  assert.match(stderr, /engine crashed/);
});
