import { readFileSync } from "node:fs";

import {
  button, expect, expectAccessible, fromFile, menu, open, type Page, showTab, testWithoutGpu as test,
} from "./harness.ts";

const headings = (page: Page) => page.locator(".gantt h3");

async function openWorkload(page: Page, text: string) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Open workload").click();
  await (await chooser).setFiles({ name: "w.json", mimeType: "application/json", buffer: Buffer.from(text) });
}

test("sliders, a workload file, the reasons for waits and the trace", async ({ page }) => {
  await open(page, fromFile("shaders/examples/tgpu/loop.tgpu"));
  await menu(page, "Tools", "Work queues");
  await expect(page.getByText("A model, not a measurement")).toBeVisible();
  await expect(headings(page)).toHaveText(["1 queue: 65 ms", "32 queues: 3 ms, speed-up 21.67"]);
  await page.getByRole("slider", { name: "Ranks" }).fill("7");
  await page.getByRole("slider", { name: "Queues" }).fill("3");
  await expect(headings(page)).toHaveText(["1 queue: 17 ms", "4 queues: 5 ms, speed-up 3.4"]);
  await page.getByRole("slider", { name: "Kernel size" }).fill("11");
  await expect(headings(page).last()).toHaveText("4 queues: 24 ms, speed-up 1");
  await expectAccessible(page);

  await openWorkload(page, readFileSync("tests/cases/queues/hyper-q.json", "utf8"));
  await expect(headings(page)).toHaveText(["1 queue: 330 ms", "32 queues: 20 ms, speed-up 16.5"]);
  const chart = page.locator(".gantt canvas").first();
  const box = (await chart.boundingBox())!;
  await chart.hover({ position: { x: 70, y: box.height / 2 } });
  await expect(page.locator(".tooltip")).toContainText("false dependence: it is ready, but stuck behind B of stream");

  const download = page.waitForEvent("download");
  await button(page, "Export trace").click();
  const trace = JSON.parse(readFileSync(await (await download).path(), "utf8")) as { traceEvents: { cat?: string }[] };
  expect(trace.traceEvents.filter((event) => event.cat === "launch")).toHaveLength(64);

  await openWorkload(page, '{"launches": [],\n"queues": 0}');
  await expect(page.locator(".comparison")).toContainText("w.json, line 2, column 1: queues must be from 1 to 32, not 0");
});

test("a script's own run is a workload, and follows its controls", async ({ page }) => {
  await open(page, fromFile("shaders/examples/script/ranks.cs", { set: { ranks: 4, turns: 64 } }));
  await showTab(page, "Queues");
  await expect(page.getByRole("radio", { name: "This program" })).toBeChecked();
  await expect(headings(page).last()).toHaveText(/^32 queues: .* speed-up 2\.\d+$/);
  await page.getByRole("checkbox", { name: "chained" }).check();
  await expect(headings(page).last()).toHaveText(/speed-up 1$/);
  await expect(page.locator(".gantt header").last()).toContainText("true dependence");
});
