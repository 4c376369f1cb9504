// The size of a first visit.

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** Gzipped, all that the page loads and the service worker then keeps: everything but the pictures. */
export function firstVisitBytes(part = /./): number {
  const names = readdirSync("dist", { recursive: true, encoding: "utf8" });
  const kept = names.filter((name) => name.includes(".") && !/\.(png|gif)$/.test(name) && part.test(name));
  return kept.reduce((total, name) => total + gzipSync(readFileSync(`dist/${name}`)).length, 0);
}
