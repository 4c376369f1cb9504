// Small programs, and steps, that the tests of the page itself share.

import { readFileSync } from "node:fs";

import type { Locator } from "@playwright/test";

import { button, expect, menu, type Page, type Project } from "./harness.ts";

/** Fills `squares` with the square of each index, modulo 1000. */
export function squares(length = 64): Project {
  const text = `@group(0) @binding(0) var<storage, read_write> squares: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    squares[id.x] = (id.x % 1000) * (id.x % 1000);
}
`;
  const launch = { buffers: { squares: { length } }, dispatches: [{ entry: "main", workgroups: [length / 64, 1, 1] }] };
  return { files: { "squares.wgsl": text }, launch };
}

export const ENDLESS: Project = {
  files: {
    "endless.wgsl": `@group(0) @binding(0) var<storage, read_write> data: array<u32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) i: u32) {
    while data[i] != 1 { data[i] += 2; }
}`,
  },
};

export const cell = (page: Page, text: string) => page.getByRole("gridcell", { name: text, exact: true });
export const projects = (page: Page) => page.getByTitle("Your saved projects");
export const notice = (page: Page) => page.locator(".under-bar .notice");

export async function type(page: Page, text: string): Promise<void> {
  await page.locator(".editor").first().click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(text);
}

export async function saved(page: Page): Promise<void> {
  await expect(projects(page)).toContainText("saved");
  await expect(projects(page)).toHaveAttribute("data-saving", "Done");
}

export async function share(page: Page): Promise<string> {
  await button(page, "Share").click();
  await expect(notice(page)).toContainText("Link copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

/** The worker that holds the run. */
export async function runWorker(page: Page) {
  for (const worker of page.workers()) {
    if ((await worker.evaluate(() => self.name)) === "Run") return worker;
  }
  throw new Error("the run worker has not started");
}

/** The names in the open Projects dialog. */
export const titles = (page: Page) =>
  page.getByRole("dialog").getByRole("textbox").evaluateAll((boxes) => boxes.map((box) => (box as HTMLInputElement).value).toSorted());

type Files = Record<string, string | Buffer>;

/** Answers the file picker that a step opens. */
export async function pick(page: Page, step: () => Promise<void>, files: Files): Promise<void> {
  const chooser = page.waitForEvent("filechooser");
  await step();
  await (await chooser).setFiles(Object.entries(files).map(([name, contents]) => ({ name, mimeType: "", buffer: Buffer.from(contents) })));
}

export const openFiles = (page: Page, files: Files) => pick(page, () => menu(page, "File", "Open…"), files);

export async function drop(target: Locator, name: string, text: string): Promise<void> {
  const dataTransfer = await target.page().evaluateHandle((file) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([file.text], file.name));
    return transfer;
  }, { name, text });
  await target.dispatchEvent("drop", { dataTransfer });
}

/** The case of what compilers refuse or get wrong, with a last dispatch that prints its results. */
export function hardForCompilers(): { project: Project; log: RegExp } {
  const { source, expect: wanted, about: _, ...launch } = JSON.parse(readFileSync("tests/cases/wgsl/device-compilers.json", "utf8"));
  const words: number[] = wanted.words.out;
  const text = `${readFileSync(`tests/cases/wgsl/${source}`, "utf8")}
@compute @workgroup_size(1) fn tell() { for (var at = 0; at < ${words.length}; at++) { debugPrintf("%u;", out[at]); } }`;
  launch.dispatches.push({ entry: "tell", workgroups: [1] });
  return { project: { files: { [source]: text }, launch }, log: new RegExp(words.map((word) => `\\] ${word};`).join("[^;]*")) };
}
