// Starts the page: offers the glue to Rust as `warpscope`, and loads the wasm, then Monaco.

import { receive } from "./capture/hand-over.ts";
import * as editor from "./editor.ts";
import * as folders from "./folders.ts";
import * as following from "./following.ts";
import { workOffline } from "./offline.ts";
import * as store from "./store.ts";
import { startWorker } from "./workers.ts";

// At once, so that the application hears from this tab while the wasm loads.
let handOver = receive();

function takeHandOver(): typeof handOver {
  const taken = handOver;
  handOver = undefined;
  return taken;
}

const glue = { editor, folders, following, startWorker, store, takeHandOver, workOffline };

declare global {
  var warpscope: typeof glue;
}

globalThis.warpscope = glue;

try {
  const script = new URL("warpscope-app.js", import.meta.url).href;
  const wasm = fetch(new URL("warpscope-app_bg.wasm", import.meta.url));
  const app = await import(script);
  await app.default({ module_or_path: wasm });
} catch (error) {
  const message = document.querySelector("#splash p");
  if (message) message.textContent = `Warpscope could not start (${error}). Reload, or try a newer browser.`;
  throw error;
}
