// `warpscope/register`: gives this thread `navigator.gpu` and WebGPU's globals.

import { availableParallelism } from "node:os";

// Not bundled in, so that an application that also imports the package gets the same classes.
const { create, globals }: typeof import("./index.ts") = require("./index.cjs");

function define(owner: object, name: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
}

for (const [name, value] of Object.entries(globals)) define(globalThis, name, value, false);

// Node has had a `navigator` since 21. A library that finds one expects these members of it.
if (globalThis.navigator === undefined) {
  const navigator = {
    userAgent: `Node.js/${Number.parseInt(process.versions.node)}`,
    hardwareConcurrency: availableParallelism(),
    platform: process.platform,
    language: "en-US",
    languages: ["en-US"],
  };
  define(globalThis, "navigator", navigator, true);
}

define(globalThis.navigator, "gpu", create([]), true);
