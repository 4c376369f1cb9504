// Files, as cli/system/src/node/files.rs asks for them.

import fs from "node:fs";
import { sep } from "node:path";

const CHUNK_BYTES = 64 << 10;

export const files = {
  readFile,
  writeFile: (path: string, bytes: Uint8Array) => fs.writeFileSync(path, bytes),
  createFolders,
  info: (path: string) => fs.statSync(path),
  list: (folder: string) => fs.readdirSync(folder, { withFileTypes: true }),
  canonical: (path: string) => forRust(fs.realpathSync.native(path)),
  currentFolder: () => forRust(process.cwd()),
};

/** Rust's paths in wasm know only `/`. */
export function forRust(path: string): string {
  return path.replaceAll(sep, "/");
}

/** Its first bytes, so many at most. It may be a pipe, which has no length. */
function readFile(path: string, most: number): Uint8Array {
  const descriptor = fs.openSync(path, "r");
  try {
    const chunks = [];
    for (let left = most; left > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const count = fs.readSync(descriptor, chunk);
      if (count === 0) break;
      chunks.push(chunk.subarray(0, count));
      left -= count;
    }
    return Buffer.concat(chunks);
  } finally {
    fs.closeSync(descriptor);
  }
}

function createFolders(path: string): void {
  // That is the folder of a bare file name.
  if (path !== "") fs.mkdirSync(path, { recursive: true });
}
