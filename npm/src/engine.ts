// The wasm engine: calling it, and what is left to do if it crashes. npm/wasm is the other side.

import { print } from "./host.ts";
import { type Glue, causeOfCrash, compiledWasm, instantiate } from "./wasm.ts";

/** The numbers are ids of objects. */
interface Request {
  gpu: number;
  target: number;
  /** For what the call makes. */
  created: number;
  /** As `{ Interface: { method: arguments } }`. */
  call: object;
}

export interface ErrorReply {
  type: "validation" | "out-of-memory" | "internal";
  message: string;
}

/** All that a call gave or caused. */
export interface Reply {
  value?: unknown;
  typeError?: string;
  /** Those that no error scope took. */
  errors?: ErrorReply[];
  /** Why the device was lost. */
  lost?: string;
  /** For standard error. */
  output?: string;
  /** File names and texts. */
  projects?: [string, string][];
}

const NO_BYTES = new Uint8Array();

let current: Engine | undefined;

export class Engine {
  /** Why it stopped. Its memory is then in an unknown state, so it is never called again. */
  crash: string | undefined;
  readonly crashed: Promise<string>;
  #announceCrash!: (message: string) => void;
  readonly #glue: Glue;

  /** The engine of this thread, or a new one if that has crashed. */
  static running(): Engine {
    if (current === undefined || current.crash !== undefined) current = new Engine();
    return current;
  }

  private constructor() {
    this.#glue = instantiate(compiledWasm());
    this.crashed = new Promise((resolve) => (this.#announceCrash = resolve));
  }

  /** Makes the `GPU` of that id. */
  start(id: number, options: object): Reply {
    return this.#enter(() => ({ typeError: this.#glue.start(id, JSON.stringify(options)) }));
  }

  call(request: Request, bytes: Uint8Array = NO_BYTES): Reply {
    const json = JSON.stringify(request);
    return this.#enter(() => JSON.parse(this.#glue.call(json, bytes)));
  }

  readMapped(buffer: number, offset: number, into: Uint8Array): Reply {
    return this.#enter(() => this.#glue.readMapped(buffer, offset, into));
  }

  release(id: number): Reply {
    return this.#enter(() => this.#glue.release(id));
  }

  #enter(call: () => Reply | void): Reply {
    if (this.crash !== undefined) return { lost: this.crash };
    try {
      return call() ?? {};
    } catch (trap) {
      return this.#stop(trap);
    }
  }

  #stop(trap: unknown): Reply {
    const cause = causeOfCrash(this.#glue, trap);
    this.crash = `Warpscope's engine crashed, so its devices are lost. Please report this: ${cause}`;
    print(`error: ${this.crash}\n`);
    this.#announceCrash(this.crash);
    return { lost: this.crash };
  }
}
