#!/usr/bin/env node
// The `warpscope` command, for Node.
//
// The command's Rust blocks, and most of what Node offers does not. So the wasm runs in a thread (system.ts), and waits
// while the main thread reads, listens and starts further threads for it (services.ts). This file starts both.

import { isMainThread } from "node:worker_threads";
import { startCommand } from "./services.ts";
import { ProcessStreams } from "./streams.ts";
import { runCommand } from "./system.ts";

/** Rust's paths in wasm know only `/`, which Windows takes too. A `NAME=VALUE` is no path. */
function withForwardSlashes(argument: string): string {
  const mayBePath = /^(--[\w-]+=)?[^=]*$/.test(argument);
  return mayBePath ? argument.replaceAll("\\", "/") : argument;
}

if (isMainThread) {
  const given = process.argv.slice(2);
  const args = process.platform === "win32" ? given.map(withForwardSlashes) : given;
  startCommand(args, new ProcessStreams(), (status) => process.exit(status));
} else {
  process.exit(runCommand());
}
