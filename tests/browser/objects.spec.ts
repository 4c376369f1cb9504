// Scripts with files, lists, objects and numbers of other widths, in the page.

import { readFileSync } from "node:fs";

import { button, expect, expectAccessible, open, ready, run, showTab, testWithoutGpu as test } from "./harness.ts";
import { box, script, shared, type } from "./panel/helpers.ts";
import { drop, saved } from "./programs.ts";

test("a script reads a dropped file of any kind, also after a reload, and what it writes is downloaded", async ({ page }) => {
  await open(page, script(`void Start() => File.WriteAllText("out/loud.txt", File.ReadAllText("note.xyz").ToUpper());`));
  await drop(page.locator("body"), "note.xyz", "quiet");
  await saved(page);
  await page.reload();
  await ready(page);
  await run(page, "Simulator");
  await showTab(page, "Written files");
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await button(page, "Download out/loud.txt").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("QUIET");
  expect(await shared(page)).toContain("note.xyz");
});

test("lists, bytes, doubles, objects and nullables are edited, and kept", async ({ page }) => {
  const members = `public class Settings { public double rate = 0.5; }
public Settings settings = new();
Settings alias;
void Start() => alias = settings;
public int? limit;
[Table, Plot] public List<double> wide = new() { 1.5, 2.5 };
[Table] public byte[] bytes = { 11, 12, 13, 14, 15 };
public void Tell() => Print($"{alias.rate} {limit} {wide[1]} {string.Join(",", bytes)}");`;
  await open(page, script(members));
  await run(page, "Simulator");
  await expect(page.getByRole("img", { name: /Plot of wide/ })).toBeVisible();
  await type(page, "settings rate", "0.25");
  await page.getByRole("checkbox", { name: "limit has a value" }).check();
  await type(page, "limit value", "4");
  const panel = page.locator(".panel");
  await panel.getByRole("gridcell", { name: "2.5", exact: true }).click();
  await type(page, "Row 1 value", "0.1");
  await panel.getByRole("gridcell", { name: "13", exact: true }).click();
  await type(page, "Row 2 value", "200");
  await expect(panel.getByRole("gridcell", { name: "200", exact: true })).toBeVisible();
  await showTab(page, "Log");
  await button(page, "Tell").click();
  await expect(page.locator(".log")).toHaveText("0.25 4 0.1 11,12,200,14,15");

  await saved(page);
  await page.reload();
  await ready(page);
  await run(page, "Simulator");
  await expect(box(page, "limit value")).toHaveValue("4");
  await showTab(page, "Log");
  await button(page, "Tell").click();
  await expect(page.locator(".log")).toHaveText("0.25 4 0.1 11,12,200,14,15");
});
