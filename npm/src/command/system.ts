// A command's thread: the wasm, and the operating system as cli/system/src/node asks for it.

import { randomFillSync } from "node:crypto";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { workerData } from "node:worker_threads";
import { sleep, writeAll } from "../host.ts";
import { causeOfCrash, instantiate } from "../wasm.ts";
import { caller } from "./calls.ts";
import { files, forRust } from "./files.ts";
import type { Services, Task } from "./services.ts";

/** Gives its exit status. */
export function runCommand(): number {
  const { args, direct, line }: Task = workerData;
  const main = caller<Services>(line);
  const own = {
    ...files,
    commandLine: () => ["warpscope", ...args],
    variable: (name: string) => process.env[name],
    cores: availableParallelism,
    milliseconds: () => performance.now(),
    sleep,
    fillRandomly: (bytes: Uint8Array) => randomFillSync(bytes),
    siteFolder: () => forRust(join(__dirname, "site")),
    write(descriptor: number, bytes: Uint8Array): void {
      if (direct.includes(descriptor)) writeAll(descriptor, bytes);
      else main.write(descriptor, bytes);
    },
    terminalColumns: (descriptor: number) => (direct.includes(descriptor) ? undefined : main.terminalColumns(descriptor)),
  };

  // What this thread cannot do is left to the main one.
  const glue = instantiate(main.compiledWasm(), Object.setPrototypeOf(own, main));
  try {
    return glue.runCommand();
  } catch (trap) {
    throw new Error(`Warpscope crashed. Please report this: ${causeOfCrash(glue, trap)}`, { cause: trap });
  }
}
