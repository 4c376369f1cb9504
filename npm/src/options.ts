// The simulator's options, from the flags given to `create` and from the environment.

import { resolve } from "node:path";
import { sequence, string } from "./idl.ts";

type Order = "fastest" | "warps" | { shuffled: number } | { overlapped: number };

export interface Options {
  subgroupSize: number;
  order: Order;
  /** Of a dispatch. `undefined` for the default limit. */
  maxSteps: number | undefined;
  check: boolean;
  /** Kinds of finding. The engine knows their names. */
  allow: string[];
  deny: string[];
  notes: boolean;
}

/** What the environment asks of the whole run. The paths are absolute. */
export interface RunSettings {
  failsOnError: boolean;
  reportFile: string | undefined;
  captureFolder: string | undefined;
}

/** `undefined` if it asks for no checking. */
export function readRunSettings(): RunSettings | undefined {
  const { WARPSCOPE_CHECK: check, WARPSCOPE_REPORT: report, WARPSCOPE_CAPTURE: capture } = process.env;
  const failsOnError = check ? parseSwitch(check, "WARPSCOPE_CHECK") : false;
  if (!failsOnError && !report && !capture) return undefined;
  return {
    failsOnError,
    reportFile: report ? resolve(report) : undefined,
    captureFolder: capture ? resolve(capture) : undefined,
  };
}

/** A flag is `name=value`, and wins over the environment. Others' flags, such as Dawn's, are ignored. */
export function readOptions(flags: unknown): Options {
  const given = new Map(sequence(string)(flags, "flags").map((flag) => flag.split("=", 2) as [string, string | undefined]));
  const read = <Value>(flag: string, parse: (text: string, name: string) => Value): Value | undefined => {
    if (given.has(flag)) return parse(given.get(flag) ?? "1", flag);
    const variable = `WARPSCOPE_${flag.toUpperCase().replaceAll("-", "_")}`;
    const text = process.env[variable];
    return text ? parse(text, variable) : undefined;
  };
  return {
    subgroupSize: read("subgroup-size", parseSubgroupSize) ?? 32,
    order: read("order", parseOrder) ?? "fastest",
    maxSteps: read("max-steps", parseCount),
    check: given.has("check") ? read("check", parseSwitch)! : readRunSettings() !== undefined,
    allow: read("allow", parseList) ?? [],
    deny: read("deny", parseList) ?? [],
    notes: read("notes", parseSwitch) ?? false,
  };
}

function parseList(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

function parseSwitch(text: string, name: string): boolean {
  if (text === "1" || text === "true") return true;
  if (text === "0" || text === "false") return false;
  throw new TypeError(`${name} is "${text}", and must be 1 or 0`);
}

function parseCount(text: string, name: string): number {
  const count = Number(text);
  if (Number.isSafeInteger(count) && count > 0) return count;
  throw new TypeError(`${name} is "${text}", and must be a whole number from 1 to ${Number.MAX_SAFE_INTEGER}`);
}

function parseSubgroupSize(text: string, name: string): number {
  if ([4, 8, 16, 32, 64, 128].includes(Number(text))) return Number(text);
  throw new TypeError(`${name} is "${text}", and must be a power of two from 4 to 128`);
}

function parseOrder(text: string, name: string): Order {
  if (text === "fastest" || text === "warps") return text;
  // The simulator's seed 0 is the reverse of its order of warps.
  if (text === "reversed") return { shuffled: 0 };
  const [, kind, seed = "0"] = /^(shuffled|overlapped)(?::(\d{1,15}))?$/.exec(text) ?? [];
  if (kind === "shuffled") return { shuffled: Number(seed) + 1 };
  if (kind === "overlapped") return { overlapped: Number(seed) };
  throw new TypeError(`${name} is "${text}", and must be fastest, warps, reversed, shuffled[:SEED] or overlapped[:SEED]`);
}
