// A project's source files and data files, and the `.warpscope.json` that holds them (docs/sharing.md, Formats).

import type { Bytes } from "./contents.ts";
import { Names } from "./names.ts";

/** Contents up to this size are listed in the launch, where they can be read and edited. */
const LISTED_BYTES = 256;
/** A multiple of 3, so that the pieces of base64 can be joined. */
const BASE64_PIECE = 3 * 8192;

export class Files {
  /** File names, by the code. */
  private readonly modules = new Map<string, string>();
  private readonly moduleNames = new Names("-");
  private readonly data = new Map<Bytes, string>();

  /** `labels` are what it might be named after, the best first. */
  module(code: string, labels: (string | undefined)[]): string {
    if (!this.modules.has(code)) {
      const stems = labels.map((label = "") => label.replace(/\.wgsl$/i, "").replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, ""));
      this.modules.set(code, `${this.moduleNames.take(stems.find(Boolean) ?? "shader")}.wgsl`);
    }
    return this.modules.get(code)!;
  }

  /** The keys by which a step gives these bytes. */
  contents(bytes: Bytes, canBeListed: boolean): { u32: number[] } | { file: string } {
    if (canBeListed && bytes.length <= LISTED_BYTES) return { u32: Array.from(new Uint32Array(bytes.buffer)) };
    if (!this.data.has(bytes)) this.data.set(bytes, `${this.data.size + 1}.bin`);
    return { file: this.data.get(bytes)! };
  }

  moduleHashes(): Record<string, number> {
    return Object.fromEntries(Array.from(this.modules, ([code, name]) => [name, hashOf(textOf(code))]));
  }

  /** In parts, since the whole may be longer than a string can be. */
  project(title: string, launch: string): File {
    const files = Array.from(this.modules, ([code, name]) => ({ name, text: textOf(code) }));
    const head = JSON.stringify({ warpscope: 1, title, files, launch });
    const parts: BlobPart[] = [head.slice(0, -1), ',"data":['];
    for (const [index, [bytes, name]] of Array.from(this.data).entries()) {
      parts.push(`${index > 0 ? "," : ""}{"name":"${name}","text":"`, base64(bytes), '"}');
    }
    parts.push("]}");
    const name = title.replace(/[^\p{L}\p{N}_.-]+/gu, "-");
    return new File(parts, `${name}.warpscope.json`, { type: "application/json" });
  }
}

const textOf = (code: string) => code.toWellFormed().replace(/\r\n?/g, "\n");

/** 32-bit FNV-1a. */
function hashOf(text: string): number {
  return new TextEncoder().encode(text).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
}

function base64(bytes: Bytes): Blob {
  const pieces: string[] = [];
  for (let start = 0; start < bytes.length; start += BASE64_PIECE) {
    pieces.push(btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + BASE64_PIECE))));
  }
  return new Blob(pieces);
}
