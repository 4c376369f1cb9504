// What `import "warpscope"` gives. npm/index.d.ts describes it to users.

import { FINDINGS, GPU, GPUAdapter } from "./adapter.ts";
import { GPUBuffer } from "./buffer.ts";
import { GPUComputePassEncoder } from "./commands.ts";
import { GPUDevice } from "./device.ts";
import { GPUCommandEncoder } from "./encoder.ts";
import { FLAGS } from "./enums.ts";
import {
  GPUError, GPUInternalError, GPUOutOfMemoryError, GPUPipelineError, GPUUncapturedErrorEvent, GPUValidationError,
} from "./errors.ts";
import { INTERNAL, defineInterface } from "./idl.ts";
import * as objects from "./objects.ts";
import { readOptions } from "./options.ts";
import { GPUQueue } from "./queue.ts";
import * as render from "./render.ts";
import { Run, type Finding } from "./run.ts";
import * as values from "./values.ts";

const INTERFACES = {
  GPU, GPUAdapter, GPUDevice, GPUQueue, GPUBuffer, GPUCommandEncoder, GPUComputePassEncoder,
  GPUError, GPUValidationError, GPUOutOfMemoryError, GPUInternalError, GPUPipelineError, GPUUncapturedErrorEvent,
  ...objects,
  ...render,
  ...values,
};

for (const [name, type] of Object.entries(INTERFACES)) defineInterface(name, type);

export const globals = { ...INTERFACES, ...FLAGS };

export function create(flags: unknown = []): GPU {
  return new GPU(INTERNAL, readOptions(flags), Run.current());
}

export function findings(gpu: unknown = globalThis.navigator?.gpu): Finding[] {
  const read = (gpu as Partial<GPU> | undefined)?.[FINDINGS];
  if (read === undefined) throw new TypeError("findings() needs what create() returned, or warpscope/register");
  const json = read.call(gpu);
  // An empty list would let a test pass that checked nothing.
  if (json === undefined) throw new Error('checking is off: set WARPSCOPE_CHECK=1, or call create(["check"])');
  return JSON.parse(json);
}
