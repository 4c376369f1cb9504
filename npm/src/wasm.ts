// Loads the package's wasm, whose source is npm/wasm.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/** What wasm-bindgen made of npm/wasm/src/main.rs. */
export interface Glue {
  initSync(options: { module: WebAssembly.Module }): void;
  start(id: number, options: string): string | undefined;
  call(request: string, bytes: Uint8Array): string;
  readMapped(buffer: number, offset: number, into: Uint8Array): void;
  release(id: number): void;
  runCommand(): number;
  panicMessage(): string | undefined;
}

let compiled: WebAssembly.Module | undefined;

export function compiledWasm(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(join(__dirname, "warpscope.wasm")));
  return compiled;
}

/** A new instance, with a memory of its own. Only `runCommand` uses `nodeSystem`. */
export function instantiate(module: WebAssembly.Module, nodeSystem?: object): Glue {
  const makeGlue: (nodeSystem?: object) => Glue = require("./glue.cjs");
  const glue = makeGlue(nodeSystem);
  glue.initSync({ module });
  return glue;
}

export function causeOfCrash(glue: Glue, trap: unknown): string {
  // A failed allocation traps without a panic.
  return glue.panicMessage() ?? `${trap}; it may have run out of memory`;
}
