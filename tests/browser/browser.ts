// How tests and benchmarks start Chromium.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const PORT = Number(process.env.WARPSCOPE_PORT ?? 8199);
/** A sub-path, as most hosts serve it. */
export const SITE = `http://127.0.0.1:${PORT}/dist/`;

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

// With fewer of these, compute works but the first canvas frame destroys the device.
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
];

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function launchOptions(webgpu: boolean) {
  return {
    executablePath: process.env.CHROME ?? findProgram("chromium", "chromium-browser", "google-chrome"),
    args: [...QUIET, ...(webgpu ? SOFTWARE_WEBGPU : ["--disable-gpu"])],
  };
}
