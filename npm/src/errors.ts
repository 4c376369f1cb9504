// WebGPU's errors, and the event that brings one.

import type { ErrorReply } from "./engine.ts";
import { pipelineErrorReason } from "./enums.ts";
import { dictionary, required } from "./idl.ts";

export class GPUError {
  readonly #message: string;

  constructor(message: unknown) {
    if (new.target === GPUError) throw new TypeError("Illegal constructor");
    this.#message = `${message}`;
  }

  get message(): string {
    return this.#message;
  }

  /** A failed assertion that shows an error should show its message. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `${this.constructor.name}: ${this.#message}`;
  }
}

export class GPUValidationError extends GPUError {}
export class GPUOutOfMemoryError extends GPUError {}
export class GPUInternalError extends GPUError {}

const ERROR_TYPES = {
  validation: GPUValidationError,
  "out-of-memory": GPUOutOfMemoryError,
  internal: GPUInternalError,
};

export function makeError({ type, message }: ErrorReply): GPUError {
  return new ERROR_TYPES[type](message);
}

const pipelineErrorOptions = dictionary({ reason: required(pipelineErrorReason) });

export class GPUPipelineError extends DOMException {
  readonly #reason: string;

  constructor(message: unknown = "", options: unknown) {
    super(`${message}`, "GPUPipelineError");
    this.#reason = pipelineErrorOptions(options, "options").reason;
  }

  get reason(): string {
    return this.#reason;
  }
}

export class GPUUncapturedErrorEvent extends Event {
  readonly #error: GPUError;

  constructor(type: string, options: EventInit & { error: GPUError }) {
    if (!(options?.error instanceof GPUError)) throw new TypeError("options.error must be a GPUError");
    super(type, options);
    this.#error = options.error;
  }

  get error(): GPUError {
    return this.#error;
  }
}
