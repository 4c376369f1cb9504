// The engine's worker without the page, for questions that no view asks in bulk.

import { readdirSync, readFileSync } from "node:fs";

import type { Page } from "@playwright/test";
import xz from "xz-decompress";

import { PORT } from "./browser.ts";

/** Enough of the postcard format to ask, and to read how a reply starts. Fields simply follow each other. */
const varint = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);
type Field = number | string;
const encode = (field: Field): Buffer =>
  typeof field === "number" ? Buffer.from(varint(field)) : Buffer.concat([encode(Buffer.byteLength(field)), Buffer.from(field)]);

class Reply {
  private at = 0;
  private bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** Also an enum's variant, and the length of a list. */
  number(): number {
    const byte = this.bytes[this.at++];
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  block(): Uint8Array {
    const length = this.number();
    return this.bytes.slice(this.at, (this.at += length));
  }

  text = (): string => new TextDecoder().decode(this.block());
}

/** The fields of a project of one file. */
export const project = (name: string, text: string, launch = ""): Field[] => [1, name, text, "launch.json", launch, 0];

export const assets = (): string => `dist/${readdirSync("dist").find((it) => it.startsWith("assets-"))}`;

/** Gives a function that asks a question of `protocol::run`, and times it. */
export async function bareEngine(page: Page) {
  const packed = new Blob([readFileSync(`${assets()}/warpscope-worker_bg.wasm.xz`)]);
  const wasm = new Uint8Array(await new Response(new xz.XzReadableStream(packed.stream())).arrayBuffer());
  await page.goto(`http://127.0.0.1:${PORT}/tests/`);
  const engine = await page.evaluateHandle(
    async ([folder, bytes]) => {
      const worker = new Worker(`/${folder}/worker.js`, { type: "module" });
      worker.postMessage(await WebAssembly.compile(bytes), []);
      await new Promise((ready) => worker.addEventListener("message", ready, { once: true }));
      return worker;
    },
    [assets(), wasm] as const,
  );
  return async (question: "Analyze" | "Emit" | "Run" | "ReadOutput", fields: Field[]) => {
    const [ms, bytes] = await engine.evaluate(
      (worker, [route, body]) =>
        new Promise<[number, Uint8Array]>((resolve, reject) => {
          const start = performance.now();
          worker.addEventListener("message", ({ data: [kind, , reply] }) => {
            if (kind === "reply") resolve([performance.now() - start, reply]);
            else if (kind === "crash") reject(new Error(reply));
          });
          worker.postMessage(["ask", 1, `warpscope_protocol::run::${route}`, body], []);
        }),
      [question, new Uint8Array(Buffer.concat(fields.map(encode)))] as const,
    );
    const reply = new Reply(bytes);
    if (reply.number() !== 0) throw new Error(`${question} was refused: ${new TextDecoder().decode(bytes)}`);
    return { reply, ms };
  };
}
