// Wraps WebGPU's methods on their prototypes, so that the application keeps the browser's own objects.

// oxlint-disable-next-line typescript/no-explicit-any -- the wrapped methods have overloads, which no type can follow
export type Arguments = any[];

/** Calls the browser's method, by default on the object that the application called it on. */
export type Call = (args: Arguments, self?: object) => Arguments[number];

let isOwnCall = false;

/** Does the recorder's own work with WebGPU, which no hook sees. */
export function unobserved<T>(work: () => T): T {
  const wasOwnCall = isOwnCall;
  isOwnCall = true;
  try {
    return work();
  } finally {
    isOwnCall = wasOwnCall;
  }
}

/** Puts a hook in a method's place. A method that this browser lacks stays missing. */
export function around<T extends object>(
  prototype: T,
  name: string,
  hook: (self: T, args: Arguments, call: Call) => unknown,
): void {
  const method = Reflect.get(prototype, name);
  if (typeof method !== "function") return;
  const apply = (_: unknown, self: T, args: Arguments) => {
    if (isOwnCall) return Reflect.apply(method, self, args);
    return hook(self, args, (given, target = self) => Reflect.apply(method, target, given));
  };
  Reflect.set(prototype, name, new Proxy(method, { apply }));
}

/** Calls a hook once the browser has accepted a call's arguments. */
export function after<T extends object>(
  prototype: T,
  name: string,
  hook: (self: T, args: Arguments, result: Arguments[number]) => void,
): void {
  around(prototype, name, (self, args, call) => {
    const result = call(args);
    hook(self, args, result);
    return result;
  });
}

/** A descriptor with some members replaced. A spread would lose those that are getters or inherited. */
export function changed<T extends object>(descriptor: T, changes: Partial<T>): T {
  const holder = (key: PropertyKey) => (Object.hasOwn(changes, key) ? changes : descriptor);
  return new Proxy({} as T, { get: (_, key) => Reflect.get(holder(key), key), has: (_, key) => key in holder(key) });
}

/** WebGPU takes any iterable for a list, and an iterator can be read only once. Anything else is the browser's to judge. */
export function rereadable<T>(list: Iterable<T>): Iterable<T> {
  const isIterator = typeof (list as Partial<Iterator<T>> | undefined)?.next === "function";
  return isIterator ? Array.from(list) : list;
}
