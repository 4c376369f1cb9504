// What browser tests share. `test` has WebGPU, on a software adapter; `testWithoutGpu` has none.
// Either fails when the page throws or panics, or asks another origin for anything.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { deflateSync } from "node:zlib";

import { test as base, expect, type Page } from "@playwright/test";
import axe from "axe-core";

import { launchOptions } from "./browser.ts";

export { expect, type Page };

const guarded = base.extend<{ problems: string[] }>({
  // A test that causes a problem on purpose empties this list.
  problems: [
    async ({ context, baseURL }, use) => {
      const problems: string[] = [];
      context.on("weberror", (error) => problems.push(String(error.error().stack ?? error.error())));
      context.on("console", (message) => {
        if (/panicked at|Content Security Policy/.test(message.text())) problems.push(message.text());
      });
      context.on("request", (request) => {
        const { protocol, hostname } = new URL(request.url());
        if (protocol.startsWith("http") && hostname !== new URL(baseURL!).hostname) problems.push(request.url());
      });
      await use(problems);
      // Monaco rejects its own promises with this when a newer request replaces them.
      expect(problems.filter((problem) => !problem.startsWith("Canceled"))).toEqual([]);
    },
    { auto: true },
  ],
});

export const test = guarded.extend({ launchOptions: [launchOptions(true), { scope: "worker" }] });
export const testWithoutGpu = guarded.extend({ launchOptions: [launchOptions(false), { scope: "worker" }] });

export interface Project {
  /** Text by file name; the first is the main file. */
  files: Record<string, string>;
  launch?: object | string;
  data?: Record<string, Uint8Array>;
  extras?: Record<string, unknown>;
}

/** A project of one file of the checkout. */
export function fromFile(path: string, launch?: object | string): Project {
  return { files: { [basename(path)]: readFileSync(path, "utf8") }, launch };
}

export function pack(json: string): string {
  const data = deflateSync(json).toString("base64url");
  return `#v1.${data.length}.${data}`;
}

export function fragment({ files, launch = "", data = {}, extras }: Project): string {
  return pack(
    JSON.stringify({
      warpscope: 1,
      title: Object.keys(files)[0],
      files: Object.entries(files).map(([name, text]) => ({ name, text })),
      launch: typeof launch === "string" ? launch : JSON.stringify(launch, null, 2),
      data: Object.entries(data).map(([name, bytes]) => ({ name, text: Buffer.from(bytes).toString("base64") })),
      extras,
    }),
  );
}

/** Opens a project by its link, or the page as a first visit does, and waits for the editor and the devices. */
export async function open(page: Page, project?: Project): Promise<void> {
  await page.goto(`./${project ? fragment(project) : ""}`);
  await ready(page);
}

export async function ready(page: Page): Promise<void> {
  await expect(page.locator(".monaco-editor .view-line").first()).toBeVisible();
  await expect(page.locator(".adapter")).not.toContainText("Looking");
}

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const status = (page: Page) => page.getByRole("status");
export const showTab = (page: Page, name: string) => page.getByRole("tab", { name: new RegExp(`^${name}`) }).click();

/** Picks an entry of the File, Tools or Help menu. */
export async function menu(page: Page, name: string, entry: string): Promise<void> {
  await button(page, name).click();
  await page.locator(".menu .item", { hasText: entry }).first().click();
}

/** Runs to the end. Without an adapter the GPU cannot be chosen, and that fails the test. */
export async function run(page: Page, device: "GPU" | "Simulator"): Promise<void> {
  await page.getByRole("radio", { name: device, exact: true }).check();
  await button(page, "Run").click();
  await expect(status(page)).toContainText(`Finished on the ${device === "GPU" ? "GPU" : "simulator"}`);
}

/** The text of the file in front. */
export const editorText = (page: Page) => page.evaluate(() => warpscope.editor.view!.getValue());

export const setEditorText = (page: Page, text: string) =>
  page.evaluate((value) => warpscope.editor.view!.setValue(value), text);

/** Focuses the editor with some text selected, ready for `page.keyboard`. */
export async function selectText(page: Page, text: string): Promise<void> {
  await page.evaluate((wanted) => {
    const view = warpscope.editor.view!;
    const { range } = view.getModel()!.findMatches(wanted, false, false, true, null, false)[0];
    view.setSelection(range);
    view.revealRange(range, 1);
    view.focus();
  }, text);
}

/** The place on the screen of a line and column of the editor, for `page.mouse`. */
export function editorPoint(page: Page, lineNumber: number, column = 1) {
  return page.evaluate(
    (position) => {
      const view = warpscope.editor.view!;
      view.revealPosition(position, 1);
      const [box, at] = [view.getDomNode()!.getBoundingClientRect(), view.getScrolledVisiblePosition(position)!];
      return { x: box.left + at.left + 3, y: box.top + at.top + at.height / 2, gutter: box.left + 10 };
    },
    { lineNumber, column },
  );
}

export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => (globalThis as unknown as { axe: typeof axe }).axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))).toEqual([]);
}

/** Writes .build/shots/NAME-light.png and NAME-dark.png. */
export async function shot(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    // The editor colours its text again when it is idle.
    await page.waitForTimeout(800);
    await page.screenshot({ path: `.build/shots/${name}-${colorScheme}.png` });
  }
}
