// Starts a run of the command in a thread, and does for it what needs an event loop.

import { Worker } from "node:worker_threads";
import { compiledWasm } from "../wasm.ts";
import { type Line, answerCalls } from "./calls.ts";
import { childServices } from "./children.ts";
import { openInBrowser, serverServices } from "./server.ts";
import type { Streams } from "./streams.ts";

/** As the native command's, since the compilers recurse as deep as their limits on nesting. */
const STACK_MIB = 64;
/** The status with which a Rust program ends when it panics. */
const CRASH_STATUS = 101;

/** What the thread starts with. */
export interface Task {
  args: string[];
  direct: Streams["direct"];
  line: Line;
}

export type Services = ReturnType<typeof services>;

function services(streams: Streams) {
  return {
    compiledWasm,
    write: streams.write.bind(streams),
    terminalColumns: streams.terminalColumns.bind(streams),
    nextInput: streams.nextInput.bind(streams),
    ...childServices(startCommand),
    ...serverServices(),
    openInBrowser,
  };
}

export function startCommand(args: string[], streams: Streams, onEnd: (status: number) => void): Worker {
  const line = answerCalls(services(streams));
  const thread = new Worker(__filename, {
    workerData: { args, direct: streams.direct, line } satisfies Task,
    transferList: [line.port],
    resourceLimits: { stackSizeMb: STACK_MIB },
    // Otherwise Node would open the process's streams for it, which makes a shared pipe non-blocking for everybody.
    stdout: true,
    stderr: true,
  });

  let crash: Error | undefined;
  thread.on("error", (error) => (crash = error));
  thread.on("exit", async (status) => {
    if (crash !== undefined) await streams.write(2, Buffer.from(`error: ${crash.message}\n`));
    onEnd(crash === undefined ? status : CRASH_STATUS);
  });
  // The thread takes about as long to start.
  compiledWasm();
  return thread;
}
