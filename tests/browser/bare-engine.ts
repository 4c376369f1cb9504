// The engine's worker without the page, for questions that no view asks in bulk.

import { readdirSync } from "node:fs";

import { decode, encode } from "@msgpack/msgpack";
import type { Page } from "@playwright/test";

import { PORT } from "./browser.ts";

/** Gives a function that asks about a project of one file. A struct in a reply is the list of its fields. */
export async function bareEngine(page: Page) {
  await page.goto(`http://127.0.0.1:${PORT}/tests/`);
  const engine = await page.evaluateHandle(
    async (folder) => {
      const worker = new Worker(`${folder}/worker.js`, { type: "module" });
      worker.postMessage(await WebAssembly.compileStreaming(fetch(`${folder}/warpscope-worker_bg.wasm`)), []);
      await new Promise((ready) => worker.addEventListener("message", ready, { once: true }));
      return worker;
    },
    `/dist/${readdirSync("dist").find((it) => it.startsWith("assets-"))}`,
  );
  return async <Reply>(question: "Analyze" | "Emit", name: string, text: string) => {
    const project = { files: [{ name, text }], launch: { name: "launch.json", text: "" }, data: [] };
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
      [question, encode(project).slice()] as const,
    );
    const reply = decode(bytes) as { Ok?: Reply };
    if (!reply.Ok) throw new Error(`${name}: ${JSON.stringify(reply)}`);
    return { reply: reply.Ok, ms };
  };
}
