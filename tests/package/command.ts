// What the tests of the command share: the installed one, the native one, and folders to run them in.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const INSTALLED = resolve("node_modules/.bin/warpscope");

/** A kernel over `out`, whose body is on line 3. */
export function kernel(body, declarations = "") {
  return `@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>; ${declarations}
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) x: u32) {
  ${body}
}
`;
}

export const SOUND = kernel("out[x] = x * 2u;");
export const RACE = kernel("out[0] = x;");

export function folderOf(files) {
  const folder = resolve(mkdtempSync("command é "));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export function run(cwd, words, { program = INSTALLED, ...options } = {}) {
  const { status, stdout, stderr } = spawnSync(program, words.split(" "), { cwd, encoding: "utf8", maxBuffer: Infinity, ...options });
  return { status, stdout, stderr };
}

export function runNative(cwd, words, options = {}) {
  return run(cwd, words, { ...options, program: process.env.WARPSCOPE });
}

/** Holds the installed command to the native one, and gives what they did. */
export function runBoth(cwd, words, options = {}) {
  const result = run(cwd, words, options);
  assert.deepEqual(result, runNative(cwd, words, options), words);
  return result;
}

/** A command that goes on until the test ends. `printed` waits for more output, of either stream, that matches. */
export function start(test, cwd, words) {
  const child = spawn(INSTALLED, words.split(" "), { cwd });
  const ended = once(child, "close");
  test.after(() => child.kill());

  let unread = "";
  let wake = () => {};
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      unread += text;
      wake(true);
    });
  }
  async function printed(pattern) {
    while (!pattern.test(unread)) {
      const hasMore = await Promise.race([new Promise((resolve) => (wake = resolve)), ended.then(() => false)]);
      assert.ok(hasMore, `it ended without printing ${pattern}, after: ${unread}`);
    }
    const match = pattern.exec(unread);
    unread = unread.slice(match.index + match[0].length);
    return match;
  }
  return { child, ended, printed };
}
