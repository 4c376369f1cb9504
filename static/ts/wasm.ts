// The site's wasm is stored as xz, and is unpacked and compiled as it arrives.

import { XzReadableStream } from "xz-decompress";

export async function compileWasm(name: string): Promise<WebAssembly.Module> {
  const response = await fetch(new URL(`${name}_bg.wasm.xz`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${name} is missing (HTTP ${response.status})`);
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(new XzReadableStream(response.body), { headers }));
}
