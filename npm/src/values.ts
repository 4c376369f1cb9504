// The interfaces that only hold values: sets of features, limits, information and messages.

import { LIMIT_NAMES } from "./enums.ts";
import { forbidConstruction } from "./idl.ts";

/** An adapter's or a device's, as the engine gives them. */
export interface Capabilities {
  features: string[];
  limits: Record<string, number>;
}

const INSPECT = Symbol.for("nodejs.util.inspect.custom");

/** A class whose instances have these attributes, as getters on its prototype. */
function readOnlyInterface<Values extends object>(names: readonly (keyof Values & string)[]) {
  return class {
    readonly #values: Values;

    constructor(key: symbol, values: Values) {
      forbidConstruction(key);
      this.#values = values;
    }

    [INSPECT]() {
      return Object.fromEntries(names.map((name) => [name, this.#values[name]]));
    }

    static {
      for (const name of names) {
        const get = function (this: { readonly [INSPECT]: unknown }) {
          if (!(#values in this)) throw new TypeError("Illegal invocation");
          return this.#values[name];
        };
        Object.defineProperty(this.prototype, name, { get, configurable: true });
      }
    }
  } as unknown as new (key: symbol, values: Values) => Readonly<Values>;
}

export const GPUSupportedLimits = readOnlyInterface<Record<string, number>>(LIMIT_NAMES);
export type GPUSupportedLimits = InstanceType<typeof GPUSupportedLimits>;

export const GPUAdapterInfo = readOnlyInterface<Record<string, unknown>>([
  "vendor", "architecture", "device", "description", "subgroupMinSize", "subgroupMaxSize", "isFallbackAdapter",
]);
export type GPUAdapterInfo = InstanceType<typeof GPUAdapterInfo>;

export const GPUDeviceLostInfo = readOnlyInterface<{ reason: string; message: string }>(["reason", "message"]);
export type GPUDeviceLostInfo = InstanceType<typeof GPUDeviceLostInfo>;

export const GPUCompilationMessage = readOnlyInterface<Record<string, unknown>>([
  "message", "type", "lineNum", "linePos", "offset", "length",
]);

export const GPUCompilationInfo = readOnlyInterface<{ messages: readonly object[] }>(["messages"]);

// Node has no canvas and no video, so nothing makes these. Libraries test for them with `instanceof`.
export const GPUCanvasContext = readOnlyInterface([]);
export const GPUExternalTexture = readOnlyInterface([]);

class ReadOnlySet {
  readonly #names: Set<string>;

  constructor(key: symbol, names: string[]) {
    forbidConstruction(key);
    this.#names = new Set(names);
  }

  get size(): number {
    return this.#names.size;
  }

  has(name: unknown): boolean {
    return this.#names.has(`${name}`);
  }

  keys(): Iterable<string> {
    return this.#names.keys();
  }

  values(): Iterable<string> {
    return this.#names.values();
  }

  entries(): Iterable<[string, string]> {
    return this.#names.entries();
  }

  forEach(visit: (value: string, key: string, set: this) => void, receiver?: unknown): void {
    for (const name of this.#names) visit.call(receiver, name, name, this);
  }

  [Symbol.iterator](): Iterator<string> {
    return this.#names.values();
  }

  [INSPECT]() {
    return new Set(this.#names);
  }
}

export class GPUSupportedFeatures extends ReadOnlySet {}
export class WGSLLanguageFeatures extends ReadOnlySet {}
