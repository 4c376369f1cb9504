// A folder of shaders, as it stands in its repository: dropped, given its defines, checked and debugged.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { button, expect, expectAccessible, menu, open, type Page, ready, run, showTab, status, test } from "./harness.ts";
import { cell, saved } from "./programs.ts";

const FILES = {
  "gpu/mirror.wgsl": `#import exchange
@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) { out[i] = mirrored(i) * SCALE; }`,
  "gpu/shared/exchange.wgsl": `var<workgroup> slots: array<u32, 8>;
fn mirrored(i: u32) -> u32 {
    slots[i] = i;
#ifdef careful
    workgroupBarrier();
#endif
    return slots[7u - i];
}`,
  "gpu/ones.wgsl": `@group(0) @binding(0) var<storage, read_write> ones: array<u32, 1>;
@compute @workgroup_size(1) fn main() { ones[0] = 1111; }`,
  "node_modules/other/ignored.wgsl": "@compute @workgroup_size(1) fn main() {}",
};

function writeFolder(root: string): void {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A script cannot put a folder into a drop, so the browser is told to. */
async function dropFolder(page: Page, root: string): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  const drag = { x: 700, y: 20, data: { items: [], files: [root], dragOperationsMask: 1 } };
  await browser.send("Input.dispatchDragEvent", { type: "dragEnter", ...drag });
  await browser.send("Input.dispatchDragEvent", { type: "dragOver", ...drag });
  await browser.send("Input.dispatchDragEvent", { type: "drop", ...drag });
}

test("a dropped folder's shader runs with its imports, and its defines are controls", async ({ page }, info) => {
  const root = info.outputPath("app");
  writeFolder(root);
  await open(page);
  await dropFolder(page, root);
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText(["app/gpu/mirror.wgsl", "app/gpu/ones.wgsl"]);
  await expectAccessible(page);
  await button(page, "app/gpu/mirror.wgsl").click();
  await expect(page.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveText([/^mirror.wgsl/, "exchange.wgsl", "launch.json"]);
  await expect(status(page)).toContainText("SCALE");

  await showTab(page, "Controls");
  await page.getByRole("textbox", { name: "SCALE" }).fill("100u");
  await page.keyboard.press("Enter");
  await button(page, "Check").click();
  const findings = page.getByRole("tabpanel", { name: "Findings" });
  await expect(findings).toContainText("data-race");
  await expect(findings).toContainText("exchange.wgsl");

  await showTab(page, "Controls");
  await page.getByRole("checkbox", { name: "careful" }).check();
  await saved(page);
  await page.reload();
  await ready(page);
  for (const device of ["GPU", "Simulator"] as const) {
    await run(page, device);
    await expect(cell(page, "700")).toBeVisible();
  }

  const chooser = page.waitForEvent("filechooser");
  await menu(page, "File", "Open a folder");
  await (await chooser).setFiles(root);
  await page.getByRole("searchbox", { name: "Filter the programs" }).fill("ONES");
  await page.getByRole("dialog").getByRole("listitem").getByRole("button").click();
  await expect(cell(page, "1111")).toBeVisible();
});
