// The installed command, held to the native one.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RACE, SOUND, folderOf, kernel, run, runBoth, runNative, start } from "./command.ts";

const CHATTY = `class Chatty : Script { void Start() { for (int i = 0; i < 20000; i++) Print($"line {i} of a long log, é"); } }`;

test("npx finds it in a project that has installed the package", () => {
  const { status, stdout } = spawnSync("npx", ["--no", "--", "warpscope", "--version"], { encoding: "utf8" });
  assert.deepEqual([status, stdout], [0, runNative(".", "--version").stdout]);
});

test("output and exit statuses are the native command's, in every language", () => {
  const folder = folderOf({
    "main.wgsl": `#include "step.wgsl"\n${kernel("out[x] = x * STEP;")}`,
    "shared/step.wgsl": "const STEP = 3u;",
    "race.wgsl": RACE,
    "waves.cs": "class Waves : Script { public float[] y = new float[4]; [Kernel(4)] void Fill(uint i) { y[i] = sin(i); } void Start() { Dispatch(Fill, 4); } }",
    "square.tgpu": "MUL R0, R7, R7\nST R7, R0\n",
  });
  assert.equal(runBoth(folder, "run main.wgsl -I shared").stdout, "out = [0,3,6,9]\n");
  const statuses = {
    "run waves.cs": 0,
    "run square.tgpu": 0,
    "check race.wgsl": 1,
    "run missing.wgsl": 2,
    "run race.wgsl --launch shared": 2,
    "run --no-such-option": 2,
    "run waves.cs --max-steps 1": 3,
  };
  for (const [words, status] of Object.entries(statuses)) assert.equal(runBoth(folder, words).status, status, words);
});

test("saved files are the native command's", () => {
  const folder = folderOf({ "square.tgpu": "MUL R0, R7, R7\nST R7, R0\n" });
  assert.equal(run(folder, "record square.tgpu -o node.png").status, 0);
  assert.equal(runNative(folder, "record square.tgpu -o native.png").status, 0);
  assert.deepEqual(readFileSync(join(folder, "node.png")), readFileSync(join(folder, "native.png")));
});

test("tests and a folder's checks run side by side, as the native command's do", () => {
  const caseOf = (out) => JSON.stringify({ source: "sound.wgsl", expect: { buffers: { out } } });
  const folder = folderOf({ "sound.wgsl": SOUND, "a/race.wgsl": RACE, "good.json": caseOf([0, 2, 4, 6]), "bad.json": caseOf([0, 2, 5, 6]) });
  assert.match(runBoth(folder, "test -j 2 --coverage").stdout, /stored by thread 2[^]*1 passed, 1 failed/);
  assert.match(runBoth(folder, "check . -j 2 --format short").stdout, /^a\/race.wgsl:3:3: error\[data-race]/);
  assert.equal(run(folder, "test --update").status, 0);
  assert.equal(runNative(folder, "test").status, 0);
});

test("a watch sees a save, and so does the page that `open` serves", async (test) => {
  const folder = folderOf({ "main.wgsl": RACE });
  const watch = start(test, folder, "check main.wgsl --watch --format short");
  await watch.printed(/data-race/);
  const [, origin, token] = await start(test, folder, "open main.wgsl --no-browser --port 0").printed(/(http:.*)\/#follow=(\w+)\n/);
  const get = async (path) => (await fetch(origin + path, { headers: { Authorization: `Bearer ${token}` } })).text();
  assert.match(await get("/"), /<title>/);

  writeFileSync(join(folder, "main.wgsl"), kernel("out[x + 1u] = x;"));
  await watch.printed(/out-of-bounds/);
  await get("/follow/state");
  assert.match(await get("/follow/project"), /x \+ 1u/);
});

test("a GPU is refused, also where the package stands in for one", () => {
  const folder = folderOf({ "sound.wgsl": SOUND });
  const env = { ...process.env, NODE_OPTIONS: "--import warpscope/register" };
  for (const words of ["run sound.wgsl --on gpu", "check sound.wgsl --compare"]) {
    const { status, stderr } = run(folder, words, { env });
    assert.equal(status, 2);
    assert.match(stderr, /under Node the command has no GPU/);
  }
});

test("long output through a pipe is whole, and a pipe that closes is no crash", async (test) => {
  const folder = folderOf({ "chatty.cs": CHATTY });
  const lines = run(folder, "run chatty.cs").stdout.split("\n");
  assert.deepEqual([lines.length, lines.at(-2)], [20001, "line 19999 of a long log, é"]);

  const { child, ended, printed } = start(test, folder, "run chatty.cs");
  await printed(/line 0 /);
  child.stdout.destroy();
  assert.deepEqual(await ended, [0, null]);
});

test("nesting up to the limits runs, and beyond them is refused", () => {
  const calls = Array.from({ length: 250 }, (_, n) => `fn f${n}() -> u32 { return f${n + 1}(); }`).join("");
  const folder = folderOf({
    "deep.wgsl": kernel(`out[x] = f0()${" + x * 0u".repeat(500)};`, `${calls} fn f250() -> u32 { return 1u; }`),
    "deeper.wgsl": kernel(`out[x] = ${"(".repeat(10000)}x${")".repeat(10000)};`),
    "deep.cs": `class Deep : Script { public int x = 1; void Start() { x = x${" + x".repeat(230)}; } }`,
  });
  assert.equal(runBoth(folder, "check deep.wgsl").stdout, "out = [1,1,1,1]\n");
  assert.equal(runBoth(folder, "run deeper.wgsl").status, 3);
  assert.equal(runBoth(folder, "run deep.cs").stdout, "x = 231\n");
});

test("answers are graded side by side", () => {
  const answer = (value) => `@group(0) @binding(0) var<storage, read> celsius: array<f32>;
    @group(0) @binding(1) var<storage, read_write> fahrenheit: array<f32>;
    @compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) { fahrenheit[id.x] = ${value}; }`;
  const folder = folderOf({ "class/right.wgsl": answer("celsius[id.x] * 1.8 + 32.0"), "class/wrong.wgsl": answer("0.0") });
  const { status, stdout } = runBoth(folder, "grade map class");
  assert.equal(status, 1);
  assert.match(stdout, /pass.*right\.wgsl[^]*fail.*wrong\.wgsl/i);
});
