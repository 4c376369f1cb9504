// WebIDL's conversions, from what an application passes to plain data that can be sent to the engine as JSON.

import { toUSVString, types } from "node:util";

/** `name` says where the value was passed, for the TypeError. */
export type Convert<T> = (value: unknown, name: string) => T;

export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return isObject(value) && typeof value[Symbol.iterator] === "function";
}

export const boolean: Convert<boolean> = (value) => Boolean(value);

export const string: Convert<string> = (value) => toUSVString(`${value}`);

export const double: Convert<number> = (value, name) => {
  // Unlike `Number`, the sign refuses a BigInt.
  const number = +(value as number);
  if (!Number.isFinite(number)) throw new TypeError(`${name} is ${number}, which is not a finite number`);
  return number;
};

export const float: Convert<number> = (value, name) => double(Math.fround(value as number), name);

/** An integer with `[EnforceRange]`. */
function integer(least: number, most: number): Convert<number> {
  return (value, name) => {
    const number = Math.trunc(double(value, name));
    if (number < least || number > most) {
      throw new TypeError(`${name} is ${number}, which is outside the range from ${least} to ${most}`);
    }
    // Adding zero turns -0 into 0.
    return number + 0;
  };
}

export const i32 = integer(-(2 ** 31), 2 ** 31 - 1);
export const u32 = integer(0, 2 ** 32 - 1);
export const u64 = integer(0, Number.MAX_SAFE_INTEGER);

export const clampedU16: Convert<number> = (value) => {
  const number = Math.min(Math.max(+(value as number) || 0, 0), 0xffff);
  const isTie = number % 1 === 0.5;
  return isTie ? 2 * Math.round(number / 2) : Math.round(number);
};

export function oneOf<const T extends string>(type: string, members: readonly T[]): Convert<T> {
  const known = new Set<string>(members);
  return (value, name) => {
    const text = `${value}`;
    if (!known.has(text)) throw new TypeError(`${name} is "${text}", which is not a ${type}`);
    return text as T;
  };
}

export function required<T>(convert: Convert<T>): Convert<T> {
  return (value, name) => {
    if (value === undefined) throw new TypeError(`${name} is required`);
    return convert(value, name);
  };
}

export function optional<T>(convert: Convert<T>): Convert<T | undefined> {
  return (value, name) => (value === undefined ? undefined : convert(value, name));
}

export function withDefault<T>(convert: Convert<T>, fallback: unknown): Convert<T> {
  return (value, name) => convert(value === undefined ? fallback : value, name);
}

export function nullable<T>(convert: Convert<T>): Convert<T | null> {
  return (value, name) => (value === undefined || value === null ? null : convert(value, name));
}

export function sequence<T>(convert: Convert<T>): Convert<T[]> {
  return (value, name) => {
    if (!isIterable(value)) throw new TypeError(`${name} must be an array, or another iterable`);
    return Array.from(value, (item, index) => convert(item, `${name}[${index}]`));
  };
}

/** Gives the keys and values in pairs. */
export function record<T>(convert: Convert<T>): Convert<[string, T][]> {
  return (value, name) => {
    if (!isObject(value)) throw new TypeError(`${name} must be an object`);
    return Object.entries(value).map(([key, item]) => [string(key, name), convert(item, `${name}.${key}`)]);
  };
}

export function dictionary<T extends object>(members: { [Key in keyof T]: Convert<T[Key]> }): Convert<T> {
  const converters = Object.entries<Convert<unknown>>(members);
  return (value, name) => {
    const given = value ?? {};
    if (!isObject(given)) throw new TypeError(`${name} must be an object`);
    const converted: Record<string, unknown> = {};
    for (const [key, convert] of converters) converted[key] = convert(given[key], `${name}.${key}`);
    return converted as T;
  };
}

/** A dictionary of numbers that may also be given as a list of them, of which the first `least` are required. */
export function coordinates<T extends object>(
  least: number,
  members: { [Key in keyof T]: Convert<T[Key]> },
): Convert<T> {
  const keys = Object.keys(members);
  const fromDictionary = dictionary(members);
  return (value, name) => {
    if (!isIterable(value)) return fromDictionary(value, name);
    const list = [...value];
    if (list.length < least || list.length > keys.length) {
      throw new TypeError(`${name} has ${list.length} numbers, and must have from ${least} to ${keys.length}`);
    }
    // In a list, `undefined` is no number, and takes no default.
    const entries = list.map((item, index) => [keys[index], item === undefined ? NaN : item]);
    return fromDictionary(Object.fromEntries(entries), name);
  };
}

/** The bytes of a buffer or a view of one. It uses no `instanceof`, since they may come from another realm. */
export const bufferSource: Convert<Uint8Array> = (value, name) => {
  const isView = ArrayBuffer.isView(value);
  if (!isView && !types.isAnyArrayBuffer(value)) {
    throw new TypeError(`${name} must be an ArrayBuffer, a typed array or a DataView`);
  }
  // A detached buffer has no bytes, and cannot be viewed.
  if ((isView ? value.buffer : value).byteLength === 0) return new Uint8Array();
  return isView ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);
};

/** The whole words that `writeBuffer` and `setImmediates` take from `data`. They count in its elements. */
export function wordsOf(data: unknown, dataOffset: unknown, size: unknown): Uint8Array {
  const bytes = bufferSource(data, "data");
  const elementSize = types.isTypedArray(data) ? data.BYTES_PER_ELEMENT : 1;
  const length = bytes.length / elementSize;
  const first = withDefault(u64, 0)(dataOffset, "dataOffset");
  const count = optional(u64)(size, "size") ?? length - first;
  if (count < 0 || first + count > length) {
    const end = first + Math.max(count, 0);
    throw operationError(`the data has ${length} elements, and those from ${first} to ${end} are asked for`);
  }
  if ((count * elementSize) % 4 !== 0) {
    throw operationError(`the data has ${count * elementSize} bytes, which is not a multiple of 4`);
  }
  return bytes.subarray(first * elementSize, (first + count) * elementSize);
}

export function operationError(message: string): DOMException {
  return new DOMException(message, "OperationError");
}

type Interface = abstract new (...values: never[]) => object;

const PLATFORM_BASES = [Object.prototype, EventTarget.prototype, Event.prototype, DOMException.prototype];

/**
 * Makes a class look like a browser's. It has a tag, and its attributes and methods are enumerable. Those that it has
 * from a base class of ours are its own too, as a mixin's are, for the tools that wrap a prototype's methods.
 */
export function defineInterface(name: string, type: Interface): void {
  Object.defineProperty(type, "name", { value: name });
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
  for (let source = type.prototype; !PLATFORM_BASES.includes(source); source = Object.getPrototypeOf(source)) {
    for (const [member, property] of Object.entries(Object.getOwnPropertyDescriptors(source))) {
      if (member !== "constructor") Object.defineProperty(type.prototype, member, { ...property, enumerable: true });
    }
  }
}

/** Passed first to a constructor that applications may not call. */
export const INTERNAL = Symbol("internal");

export function forbidConstruction(key: unknown): void {
  if (key !== INTERNAL) throw new TypeError("Illegal constructor");
}
