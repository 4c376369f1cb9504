// The page follows files on disk: those that `warpscope open` serves, and those of a folder that the user picks.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

import { button, editorText, expect, menu, open, ready, shot, showTab, status, testWithoutGpu, type Page } from "./harness.ts";
import { cell, notice, saved, type } from "./programs.ts";

const scale = (factor: number) => `fn scale(x: u32) -> u32 { return x * ${factor}u; }\n`;
const MAIN = `#include "scale.wgsl"
@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
override offset: u32 = 0;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = scale(i) + offset;
}
`;
const CASE = JSON.stringify({ source: "main.wgsl", expect: { buffers: { out: [0, 100, 200, 300] } } });
const FILES = { "main.wgsl": MAIN, "scale.wgsl": scale(100), "hundreds.json": CASE };

const badge = (page: Page) => page.getByText("Following the files on disk");

const test = testWithoutGpu.extend({
  // oxlint-disable-next-line no-empty-pattern
  served: async ({}, use, info) => {
    const save = (name: string, text: string) => writeFileSync(info.outputPath(name), text);
    for (const [name, text] of Object.entries(FILES)) save(name, text);
    const command = spawn(resolve(process.env.WARPSCOPE ?? "target/debug/warpscope"), ["open", "main.wgsl", "--no-browser", "--port", "0"], {
      cwd: info.outputPath(),
      env: { ...process.env, WARPSCOPE_SITE: resolve("dist") },
    });
    const [address] = await once(createInterface(command.stdout), "line");
    await use({ address, save, path: (name: string) => info.outputPath(name), end: () => command.kill() });
    command.kill();
  },
});

test("a save shows in the page, with its controls as they were, also after a reload", async ({ page, served }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(served.address);
  await expect(cell(page, "300")).toBeVisible();
  await expect(badge(page)).toBeVisible();
  await page.getByLabel("offset", { exact: true }).fill("7");
  await page.keyboard.press("Enter");
  await expect(cell(page, "307")).toBeVisible();

  served.save("scale.wgsl", scale(200));
  await expect(cell(page, "607")).toBeVisible();
  await shot(page, "following");
  await page.reload();
  await ready(page);
  served.save("scale.wgsl", scale(300));
  await expect(cell(page, "907")).toBeVisible();

  await showTab(page, "Tests");
  await button(page, "Run tests").click();
  await expect(status(page)).toContainText("0 passed, 1 failed");
});

test("an edit in the page is never written to disk, nor lost to a save", async ({ page, served }) => {
  await page.goto(served.address);
  await expect(cell(page, "300")).toBeVisible();
  await type(page, "// mine");
  await expect(page.getByText("edited here, not on disk")).toBeVisible();
  served.save("scale.wgsl", scale(200));
  await expect(cell(page, "600")).toBeVisible();
  expect(await editorText(page)).toContain("// mine");
  expect(readFileSync(served.path("main.wgsl"), "utf8")).toBe(MAIN);

  served.save("main.wgsl", `${MAIN}// theirs`);
  await expect.poll(() => editorText(page)).toContain("// theirs");
  await button(page, "Bring mine back").click();
  await expect.poll(() => editorText(page)).toContain("// mine");
});

test("the page says when a file is gone, and when the command has ended", async ({ page, served }) => {
  // As an editor may pass it on.
  await page.goto(served.address.replace("=", "%3D"));
  await expect(cell(page, "300")).toBeVisible();
  rmSync(served.path("main.wgsl"));
  await expect(notice(page)).toContainText("keeps the last version");
  served.save("main.wgsl", MAIN.replace("+ offset", "+ offset + 1"));
  await expect(cell(page, "301")).toBeVisible();
  await expect(notice(page)).toHaveCount(0);

  served.end();
  await expect(notice(page)).toContainText("no longer follows");
  await expect(badge(page)).toHaveCount(0);
});

test("the page follows a folder that it was given, until it is told to stop", async ({ page }) => {
  // No test can press the system's picker, so it gives a folder of the browser's own file system.
  await page.addInitScript(() => {
    globalThis.showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle("work", { create: true });
  });
  const save = (name: string, text: string) =>
    page.evaluate(async (file) => {
      const folder = await globalThis.showDirectoryPicker();
      const writer = await (await folder.getFileHandle(file.name, { create: true })).createWritable();
      await writer.write(file.text);
      await writer.close();
    }, { name, text });

  await open(page);
  for (const [name, text] of Object.entries(FILES)) await save(name, text);
  await menu(page, "File", "Open a folder and follow it");
  await expect(cell(page, "300")).toBeVisible();
  await save("scale.wgsl", scale(200));
  await expect(cell(page, "600")).toBeVisible();

  await page.getByLabel("offset", { exact: true }).fill("7");
  await page.keyboard.press("Enter");
  await type(page, "// mine");
  await saved(page);
  await page.reload();
  await ready(page);
  await save("scale.wgsl", scale(300));
  await expect(cell(page, "907")).toBeVisible();
  expect(await editorText(page)).toContain("// mine");
  await menu(page, "File", "Go back to the files on disk");
  await expect(cell(page, "900")).toBeVisible();
  await save("scale.wgsl", scale(200));
  await expect(cell(page, "600")).toBeVisible();

  await button(page, "Stop following").click();
  await expect(badge(page)).toHaveCount(0);
  await expect(cell(page, "600")).toBeVisible();
});
