// Node's own facilities, where a test runner's sandbox or fake timers would stand in for them.

import { writeSync } from "node:fs";
import timers from "node:timers";
import { runInThisContext } from "node:vm";

/** Jest gives each test file a copy of `process`, on which no event ever comes. */
export const realProcess: NodeJS.Process = runInThisContext("process");

const realStructuredClone: typeof structuredClone = runInThisContext("structuredClone");
const { setImmediate } = timers;

/**
 * Resolves in a later turn of the event loop, in the order of the calls. The work is done by then, but an application
 * that awaits the GPU in a loop must let timers and finalizers run.
 */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

export function detach(buffer: ArrayBuffer): void {
  realStructuredClone(null, { transfer: [buffer] });
}

export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Writes before it returns. A worker's `process.stdout` and `stderr` would lose text at `process.exit()`. */
export function writeAll(descriptor: number, bytes: Uint8Array): void {
  let unwritten = bytes;
  while (unwritten.length > 0) {
    try {
      unwritten = unwritten.subarray(writeSync(descriptor, unwritten));
    } catch (error) {
      const isPipeFull = (error as NodeJS.ErrnoException).code === "EAGAIN";
      if (!isPipeFull) throw error;
      sleep(1);
    }
  }
}

/** To standard error. */
export function print(text: string): void {
  try {
    writeAll(2, Buffer.from(text));
  } catch {
    // Nobody reads it any more.
  }
}
