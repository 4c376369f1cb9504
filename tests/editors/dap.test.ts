// `warpscope dap`, driven by the client with which VS Code's own adapters are tested.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { folderOf } from "./files.ts";

const root = folderOf({
  "squares.wgsl": `#include "lib/square.wgsl"
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  let value = square(i);
  out[i] = value;
}`,
  "lib/square.wgsl": "fn square(x: u32) -> u32 {\n  return x * x;\n}",
  "squares.json": JSON.stringify({ buffers: { out: { length: 128 } }, dispatches: [{ workgroups: [2] }] }),
  "million.json": JSON.stringify({ buffers: { out: { length: 2 ** 20 } }, dispatches: [{ workgroups: [2 ** 14] }] }),
  "short.json": JSON.stringify({ buffers: { out: { length: 100 } }, dispatches: [{ workgroups: [2] }] }),
  "Sum.cs": `public class Sum : Script {
    int[] cells = new int[4];
    [Kernel(4)] void Fill(uint i) {
        cells[i] = (int)i + 10;
    }
    void Start() {
        Dispatch(Fill, 4);
        Print($"last {cells[3]}");
    }
}`,
  "Spin.cs": "public class Spin : Script {\n  int n;\n  void Start() { while (true) { n = 1 - n; } }\n}",
  "typo.wgsl": "@compute @workgroup_size(1) fn main() {\n  let a = b;\n}",
});

class Debugger extends DebugClient {
  threadId = 0;
  printed = "";

  static async open(t: TestContext) {
    const client = new Debugger(process.env.WARPSCOPE, "dap", "warpscope");
    client.defaultTimeout = 120_000;
    client.on("output", (event) => (client.printed += event.body.output));
    await client.start();
    t.after(() => client.stop());
    return client;
  }

  /** Configures as an editor does, once the adapter says that it is ready. */
  async begin(program: string, options = {}, breakpoints = []) {
    const path = join(root, program);
    const configure = async () => {
      await this.waitForEvent("initialized");
      await this.setBreakpointsRequest({ source: { path }, breakpoints });
      await this.configurationDoneRequest();
    };
    await Promise.all([configure(), this.launch({ program: path, ...options })]);
  }

  /** Gives the reason and the place of the stop that an action leads to. */
  async stopAfter(action: () => Promise<unknown>) {
    const [{ body }] = await Promise.all([this.waitForEvent("stopped"), action()]);
    this.threadId = body.threadId;
    const { source, line } = await this.frame();
    return `${body.reason} ${source?.name}:${line}`;
  }

  move(request: string) {
    return this.stopAfter(() => this.customRequest(request, { threadId: this.threadId }));
  }

  async frame() {
    return (await this.stackTraceRequest({ threadId: this.threadId })).body.stackFrames[0];
  }

  async value(expression: string, context = "watch") {
    return (await this.evaluateRequest({ expression, context, frameId: (await this.frame()).id })).body.result;
  }

  async scope(name: string) {
    const { scopes } = (await this.scopesRequest({ frameId: (await this.frame()).id })).body;
    const { variablesReference } = scopes.find((scope) => scope.name === name);
    return (await this.variablesRequest({ variablesReference })).body.variables;
  }
}

const launch = (name: string) => ({ launch: join(root, name) });

test("a conditional breakpoint stops in one thread, which steps forward and back", async (t) => {
  const client = await Debugger.open(t);
  const start = () => client.begin("squares.wgsl", launch("squares.json"), [{ line: 5, condition: "i == 70" }]);
  assert.equal(await client.stopAfter(start), "breakpoint squares.wgsl:5");
  assert.equal((await client.scope("Locals")).find(({ name }) => name === "i").value, "70");

  assert.equal(await client.move("stepIn"), "step square.wgsl:2");
  assert.equal((await client.frame()).source.path, join(root, "lib/square.wgsl"));
  assert.equal(await client.value("x + 1"), "71");
  assert.equal(await client.move("stepOut"), "step squares.wgsl:6");
  assert.equal(await client.value("value"), "4900");
  assert.equal(await client.move("stepBack"), "step squares.wgsl:5");
  assert.equal(await client.move("stepBack"), "step squares.wgsl:4");
});

test("continue and reverse continue meet the same stops, and memory follows", async (t) => {
  const client = await Debugger.open(t);
  const breakpoint = { line: 6, condition: "i == 3 || i == 100" };
  await client.stopAfter(() => client.begin("squares.wgsl", launch("squares.json"), [breakpoint]));
  await client.move("continue");
  assert.deepEqual([await client.value("i"), await client.value("out[3]")], ["100", "9"]);
  assert.equal(await client.move("reverseContinue"), "breakpoint squares.wgsl:6");
  assert.deepEqual([await client.value("i"), await client.value("out[3]")], ["3", "0"]);
});

test("a data breakpoint stops at the store to its cell", async (t) => {
  const client = await Debugger.open(t);
  await client.stopAfter(() => client.begin("squares.wgsl", { ...launch("squares.json"), stopOnEntry: true }));
  const { variablesReference } = (await client.scope("Memory")).find(({ name }) => name === "out");
  const [cell] = (await client.variablesRequest({ variablesReference, filter: "indexed", start: 77, count: 1 })).body.variables;
  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: cell.name })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  assert.equal(await client.move("continue"), "data breakpoint squares.wgsl:6");
  assert.equal(await client.value("i"), "77");
});

test("Who wrote this? goes from the CPU to the thread that did", async (t) => {
  const client = await Debugger.open(t);
  assert.equal(await client.stopAfter(() => client.begin("Sum.cs", {}, [{ line: 8 }])), "breakpoint Sum.cs:8");
  const frameId = (await client.frame()).id;
  assert.match(await client.stopAfter(() => client.customRequest("whoWrote", { expression: "cells[2]", frameId })), /Sum.cs:4$/);
  assert.equal(await client.value("i"), "2");
});

test("a million threads are a short list, and any one can be followed", async (t) => {
  const client = await Debugger.open(t);
  await client.stopAfter(() => client.begin("squares.wgsl", { ...launch("million.json"), stopOnEntry: true }));
  const { threads } = (await client.threadsRequest()).body;
  assert.ok(threads.length > 1 && threads.length < 200, `${threads.length} threads`);
  await client.stopAfter(() => client.value("thread 70000", "repl"));
  assert.equal(await client.value("id.x"), "70000");
});

test("an access out of bounds is an exception", async (t) => {
  const client = await Debugger.open(t);
  await client.stopAfter(() => client.begin("squares.wgsl", { ...launch("short.json"), stopOnEntry: true }));
  await client.setExceptionBreakpointsRequest({ filters: ["faults"] });
  assert.equal(await client.move("continue"), "exception squares.wgsl:6");
  assert.equal(await client.value("i"), "100");
});

test("a program that never ends can be paused", async (t) => {
  const client = await Debugger.open(t);
  await client.stopAfter(() => client.begin("Spin.cs", { stopOnEntry: true }));
  await client.continueRequest({ threadId: client.threadId });
  assert.equal(await client.move("pause"), "pause Spin.cs:3");
});

test("a run with no stop prints its log and ends", async (t) => {
  const client = await Debugger.open(t);
  await Promise.all([client.waitForEvent("terminated"), client.begin("Sum.cs")]);
  assert.match(client.printed, /last 13/);
});

test("a program that does not compile is refused with the place", async (t) => {
  const client = await Debugger.open(t);
  await assert.rejects(client.launch({ program: join(root, "typo.wgsl") }), /typo.wgsl:2/);
});
