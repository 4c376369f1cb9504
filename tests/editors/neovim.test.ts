// `warpscope lsp`, as Neovim sees it. neovim.lua does the editing.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { folderOf } from "./files.ts";

const root = folderOf({
  "main.wgsl": `#include "my lib/twice.wgsl"
struct Params { scale: f32, origin: vec3f }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> out: array<f32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  /* 😀 é */ out[i] = twice(params.scale);
}
`,
  "my lib/twice.wgsl": "fn twice(x: f32) -> f32 { return x + x; }\r\n",
  "other.wgsl": '#include "my lib/twice.wgsl"\n@compute @workgroup_size(1) fn main() { _ = twice(1.0); }\n',
  "race.wgsl": `@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
var<workgroup> tile: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = i;
  out[i] = tile[3u - i];
}
`,
  "Sum.cs": "public class Sum : Script\n{\n    int total;\n    void Start() { total += 1; }\n}\n",
  "count.tgpu": "MUL R0, R7, R7\nST R7, R0\n",
});

const script = resolve("tests/editors/neovim.lua");
const env = { ...process.env, XDG_CACHE_HOME: join(root, ".nvim"), XDG_STATE_HOME: join(root, ".nvim") };
const printed = execFileSync("nvim", ["--headless", "--clean", "-n", "-S", script], { cwd: root, env, encoding: "utf8" });
const seen = JSON.parse(printed);
const text = (name: string) => readFileSync(join(root, name), "utf8");

test("every step was taken", () => {
  assert.equal(seen.problem, undefined);
});

test("a slip is underlined as it is typed, in each language, and after text that is not ASCII", () => {
  assert.deepEqual(seen.typo, ["compile-error", "scael"]);
  assert.deepEqual(seen.script_typo, ["compile-error", "totl"]);
  assert.deepEqual(seen.assembly_typo, ["compile-error", "STORE"]);
});

test("completion, hover and the outline know the program", () => {
  assert.deepEqual(seen.completion.toSorted(), ["origin", "scale"]);
  assert.match(seen.hover, /32 bytes[^]*16.*origin|32 bytes[^]*origin.*16/);
  assert.deepEqual(seen.outline, ["Params", "params", "out", "main"]);
});

test("definitions, references and a rename cross files, also those that are not open", () => {
  assert.deepEqual(seen.definition, ["my lib/twice.wgsl:1"]);
  assert.deepEqual(seen.script_definition, ["Sum.cs:3"]);
  assert.deepEqual(seen.references.toSorted(), ["main.wgsl:6", "my lib/twice.wgsl:1", "other.wgsl:2"]);
  assert.match(text("main.wgsl"), /😀 é \*\/ out\[i\] = doubled\(params.scale\)/);
  assert.match(text("other.wgsl"), /twice.wgsl[^]*_ = doubled\(1.0\)/);
  assert.equal(text("my lib/twice.wgsl"), "fn doubled(x: f32) -> f32 { return x + x; }\r\n");
});

test("a save finds the race, and the fix that is offered mends it", () => {
  assert.equal(seen.race, "data-race");
  assert.equal(seen.actions[0], "Add the barrier");
  assert.equal(spawnSync(process.env.WARPSCOPE, ["check", "race.wgsl"], { cwd: root }).status, 0);
});
