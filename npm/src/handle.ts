// What joins an object of the API to its counterpart in the engine, and frees that when the object is garbage.

import type { Engine, Reply } from "./engine.ts";
import { isObject, string, type Convert } from "./idl.ts";

/** The device that an object belongs to, or for an adapter the simulator. It hears what calls cause. */
export interface Owner {
  readonly engine: Engine;
  readonly gpuId: number;
  /** Whether dispatches and uploads are to say where they were called from. */
  readonly isChecked: boolean;
  readonly isLost: boolean;
  hear(reply: Reply): void;
}

const garbage = new FinalizationRegistry(({ engine, id }: { engine: Engine; id: number }) => {
  engine.release(id);
});

const LEAST_BALLAST = 2 ** 18;
const MOST_BALLAST = 2 ** 28;

/** No two objects ever share an id, even in different engines. */
let lastId = 0;

export class Handle {
  readonly type: string;
  readonly owner: Owner;
  /** Never read. See `weigh`. */
  ballast: ArrayBuffer | undefined;
  readonly #id: number;
  #replacement: Handle | undefined;
  #makeReplacement: (() => Handle) | undefined;

  /** `type` is the interface's name. The engine has no such object until a call has `created` it. */
  constructor(type: string, owner: Owner) {
    this.type = type;
    this.owner = owner;
    this.#id = ++lastId;
    garbage.register(this, { engine: owner.engine, id: this.#id }, this);
  }

  get id(): number {
    if (this.#makeReplacement === undefined) return this.#id;
    this.#replacement ??= this.#makeReplacement();
    return this.#replacement.id;
  }

  toJSON(): number {
    return this.id;
  }

  /** The value is `undefined` if the engine has crashed. */
  call<Value = void>(method: string, given: object = {}, extras: Extras = {}): Value | undefined {
    const call = { [this.type]: { [method]: given } };
    const request = { gpu: this.owner.gpuId, target: this.id, created: extras.created?.id ?? 0, call };
    const reply = this.owner.engine.call(request, extras.bytes);
    this.owner.hear(reply);
    if (reply.typeError !== undefined) throw new TypeError(reply.typeError);
    return reply.value as Value | undefined;
  }

  create(type: string, method: string, given: object = {}): Handle {
    const created = new Handle(type, this.owner);
    this.call(method, given, { created });
    return created;
  }

  /**
   * Tells the collector how much of the engine's memory this object holds, so that it collects large ones in time. It
   * counts an ArrayBuffer's bytes, and the system gives no pages to one that is never touched.
   */
  weigh(bytes: number): void {
    this.ballast = bytes < LEAST_BALLAST ? undefined : new ArrayBuffer(Math.min(bytes, MOST_BALLAST));
  }

  /**
   * Frees a spent encoder, pass or command buffer at once, since no finalizer runs during a synchronous loop. To use it
   * again is an error, which the engine finds in an equally spent replacement.
   */
  retire(makeReplacement: () => Handle): void {
    if (this.#makeReplacement !== undefined) return;
    garbage.unregister(this);
    this.owner.engine.release(this.#id);
    this.#makeReplacement = makeReplacement;
  }
}

interface Extras {
  bytes?: Uint8Array;
  created?: Handle;
}

/** The handle of an object of the API, or `undefined` for any other value. */
export let findHandle: (value: unknown) => Handle | undefined;

export class GPUObjectBase {
  readonly #handle: Handle;
  #label: string;

  constructor(handle: Handle, label: string) {
    if (!(handle instanceof Handle)) throw new TypeError("Illegal constructor");
    this.#handle = handle;
    this.#label = label;
  }

  get label(): string {
    return this.#label;
  }

  set label(label: unknown) {
    this.#label = string(label, "label");
    // Findings name buffers, which are often labelled after they are made.
    if (this.#handle.type === "GPUBuffer") this.#handle.call("relabel", { label: this.#label });
  }

  static {
    findHandle = (value) => (isObject(value) && #handle in value ? value.#handle : undefined);
  }
}

/** For a method's `this`. */
export function handleOf(receiver: GPUObjectBase): Handle {
  const handle = findHandle(receiver);
  if (handle === undefined) throw new TypeError("Illegal invocation");
  return handle;
}

export function object(type: string): Convert<Handle> {
  return (value, name) => {
    const handle = findHandle(value);
    if (handle?.type !== type) throw new TypeError(`${name} must be a ${type}`);
    return handle;
  };
}
