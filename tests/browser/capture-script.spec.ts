// The capture script by itself, on one blank page: it must change nothing that an application sees, and record it all.

import { buildSync } from "esbuild";

import type { Outcome, play, scenes } from "./capture/scenes.ts";
import { expect, test } from "./harness.ts";

type Name = keyof typeof scenes;
// oxlint-disable-next-line typescript/no-explicit-any -- a launch is free JSON
type Json = any;

const bundle = (entry: string, globalName?: string) =>
  buildSync({ entryPoints: [entry], bundle: true, write: false, format: "iife", globalName }).outputFiles[0].text;

function read({ project }: Outcome) {
  const { launch: text, data, files } = JSON.parse(project!);
  const launch = JSON.parse(text);
  const steps: Json[] = launch.dispatches;
  const words = ({ u32, file }: Json): number[] => {
    if (u32) return u32;
    const bytes = Uint8Array.from(Buffer.from(data.find(({ name }: Json) => name === file).text, "base64"));
    return Array.from(new Uint32Array(bytes.buffer));
  };
  const dispatches = steps.filter((step) => step.module);
  return {
    ...launch,
    files,
    data,
    dispatches,
    steps,
    notes: launch.capture.notes.join("\n"),
    /** What each dispatch left in its one output. */
    results: dispatches.map((step) => step.results?.flatMap(words)),
    uploads: (buffer: string) => steps.filter((step) => step.write?.buffer === buffer).map((step) => words(step.write)),
  };
}

function expectRendered(capture: Json): void {
  expect(capture.uploads("picture")).toEqual([[0, 0, 0, 0], [5, 6, 7, 8]]);
  expect(capture.uploads("marks")).toEqual([[100, 100, 100, 100]]);
  expect(capture.results[1]).toEqual([105, 106, 107, 108]);
}

const expectations: Record<Name, (capture: Json) => void> = {
  onePass(capture) {
    expect(capture.results).toEqual([[11, 22, 33, 44], [12, 24, 36, 48], [13, 26, 39, 52]]);
    expect(capture.uploads("source")).toEqual([[1, 2, 3, 4]]);
    expect(capture.dispatches[1]).toMatchObject({ label: "add", debug_groups: ["frame", "sums", "twice"], module: "add.wgsl" });
    expect(capture.dispatches[2]).toMatchObject({ debug_groups: ["frame", "sums"], bind: { "0:0": "source", "0:1": "sums" } });
    expect(capture.notes).toBe("");
  },
  iterators(capture) {
    expect(capture.results).toEqual([[11, 22, 33, 44]]);
  },
  pooled(capture) {
    expect(capture.uploads("source")).toEqual([[1, 5, 5, 4], [6, 6], [5, 5]]);
    expect(capture.results).toEqual([[1, 5, 5, 4], [1, 6, 6, 4], [1, 5, 5, 4]]);
    expect(capture.uploads("sums")).toEqual([]);
  },
  encodedBefore(capture) {
    expect(capture.results).toEqual([undefined, [12, 24, 36, 48]]);
    expect(capture.notes).toContain("results are missing for 1 of 2 dispatches");
  },
  hugeArena(capture) {
    expect(Object.keys(capture.buffers)).toEqual(["source", "arena", "arena from 50331904", "counts", "readback", "readback 2"]);
    expect([capture.buffers.arena.bytes, capture.buffers["arena from 50331904"].bytes]).toEqual([272, 16]);
    expect(capture.dispatches[1]).toMatchObject({ entry: "add", overrides: { STEP: 3 }, indirect: { buffer: "counts", offset: 4 } });
    expect(capture.dispatches[1].bind).toEqual({ "0:0": "source", "0:1": { buffer: "arena from 50331904", offset: 0, size: 16 } });
    expect(capture.results).toEqual([[3, 6, 9, 12], [10, 13, 16, 19]]);
  },
  renderedInOneEncoder: expectRendered,
  renderedInOneSubmit: expectRendered,
  renderedBefore: expectRendered,
  textures(capture) {
    expect(capture.buffers.pyramid.texture).toEqual({ size: [2, 2, 2], format: "rgba8unorm", levels: 2, dimension: "2d" });
    expect(capture.uploads("pyramid")).toEqual([[0, 40, 80, 120], [0]]);
    expect(capture.dispatches[0].bind["0:1"]).toEqual({ buffer: "pyramid", level: 1, levels: 1, layer: 1, layers: 1 });
    expect(capture.results).toEqual([[60]]);
    expect(capture.steps.find((step: Json) => step.copy).copy).toEqual({
      from: { buffer: "pyramid", level: 1, origin: [0, 0, 1] },
      to: { buffer: "texels", offset: 4 },
      extent: [1, 1, 1],
    });
  },
  mistakes(capture) {
    expect(capture.uploads("sums")).toEqual([[10, 20, 30, 40]]);
    expect(capture.results).toEqual([[11, 22, 33, 44]]);
    expect(capture.notes).toContain("A submit that WebGPU refused is left out");
  },
  twoDevices(capture) {
    expect(capture.results).toEqual([[11, 22, 33, 44], [11, 22, 33, 44], [12, 24, 36, 48]]);
    expect(capture.dispatches[2].bind["0:1"]).toBe("sums 2");
    expect(capture.files).toHaveLength(1);
  },
  tooMuchData(capture) {
    expect(capture.dispatches).toHaveLength(3);
    expect(capture.notes).toBe("It ends early, at the limit of 256 MiB of data.");
  },
};

test("the capture script disturbs no application, and records what each did", async ({ page, baseURL }) => {
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" }));
  await page.goto(`${baseURL}blank`);
  await page.addScriptTag({ content: bundle("tests/browser/capture/scenes.ts", "stage") });
  const playScene = (scene: Name) =>
    page.evaluate((name) => (globalThis as unknown as { stage: { play: typeof play } }).stage.play(navigator.gpu, name), scene);

  const names = Object.keys(expectations) as Name[];
  const plain = new Map<Name, Outcome>();
  for (const name of names) plain.set(name, await playScene(name));

  await page.addScriptTag({ content: bundle("static/ts/capture/main.ts") });
  for (const name of names) {
    await test.step(name, async () => {
      const recorded = await playScene(name);
      expect([recorded.seen, recorded.errors]).toEqual([plain.get(name)!.seen, []]);
      expectations[name](read(recorded));
    });
  }
});
