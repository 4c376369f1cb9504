import { readFileSync } from "node:fs";

import { button, editorText, expect, expectAccessible, fromFile, open, type Page, run, setEditorText, status, testWithoutGpu as test } from "./harness.ts";
import { box, colors, script, shared, slider, type } from "./panel/helpers.ts";

const PRICE = "<img src=x onerror=alert(1)>";

async function openAttributes(page: Page): Promise<void> {
  await open(page, fromFile("tests/browser/panel/attributes.cs"));
  await run(page, "Simulator");
  await expect(box(page, "length")).toHaveValue("25.4");
}

async function expectSeen(page: Page, ...parts: string[]): Promise<void> {
  await button(page, "Report").click();
  for (const part of parts) await expect.poll(() => box(page, "seen").inputValue()).toContain(part);
}

test("each attribute has its effect", async ({ page }) => {
  await openAttributes(page);
  const panel = page.locator(".panel");

  await test.step("Label, Tooltip and Format, with markup as text", async () => {
    await expect(panel.getByText(PRICE)).toBeVisible();
    await expect(box(page, PRICE)).toHaveValue("$1,234.50");
    await box(page, PRICE).focus();
    await expect(page.locator(".page-status .hint")).toHaveText("<b>What it costs</b>");
    await expect(page.locator(".panel img, .page-status b")).toHaveCount(0);
    await type(page, PRICE, "$2,000");
    await expect(box(page, PRICE)).toHaveValue("$2,000.00");
  });
  await test.step("Unit and Range", async () => {
    await type(page, "length", "2 in");
    await expect(box(page, "length")).toHaveValue("50.8");
    for (const [typed, why] of [
      ["2 m", "must be from 0 mm to 1000 mm"],
      ["3 kg", "cannot be converted to mm"],
      ["1,234", "could mean 1234 or 1.234"],
      ["lots", "is not a number"],
    ]) {
      await type(page, "length", typed);
      await expect(panel.getByRole("alert")).toContainText(why);
      await expect(box(page, "length")).toHaveValue("50.8");
    }
    await page.getByRole("radio", { name: "US", exact: true }).check();
    await expect(box(page, "length")).toHaveValue("2");
    await type(page, "length", "1,5");
    await expect(panel.getByRole("alert")).toHaveCount(0);
    await page.getByRole("radio", { name: "SI", exact: true }).check();
    await expect(box(page, "length")).toHaveValue("38.1");
  });
  await test.step("Step, OnChange, ReadOnly, Pow2, Log and NoSlider", async () => {
    await slider(page, "stepped").press("ArrowRight");
    await expect(box(page, "changes")).toHaveValue("1");
    await expect(box(page, "changes")).not.toBeEditable();
    await slider(page, "block").press("ArrowRight");
    await type(page, "block", "100");
    await expect(panel.getByRole("alert")).toContainText("power of two");
    await slider(page, "rate").fill("150");
    await expect(slider(page, "plain")).toHaveCount(0);
    await type(page, "plain", "1e1");
    await expectSeen(page, "price=2000 length=38.1 stepped=15 block=128 rate=1000 plain=10");
    await button(page, "Reset block").click();
    await expectSeen(page, "block=64");
  });
  await test.step("ShowIf, Hidden, Group and Color", async () => {
    await expect(box(page, "spring")).toBeHidden();
    await page.getByRole("combobox", { name: "floor" }).selectOption("Bounce");
    await expect(box(page, "spring")).toBeVisible();
    await expect(panel).not.toContainText("unseen");
    await page.getByLabel("tint", { exact: true }).fill("#00ff00");
    await page.getByRole("checkbox", { name: "bright" }).check();
    await type(page, "title", "<i>");
    await panel.getByText("Look", { exact: true }).click();
    await expect(page.getByLabel("tint", { exact: true })).toBeHidden();
    await expectSeen(page, "Bounce", "green=1 bright=True title=<i>");
  });
  await test.step("vectors, structs, libraries, List and Table", async () => {
    await type(page, "at y", "1 000");
    await type(page, "crate weight", "500 g");
    await slider(page, "gust").fill("7");
    await button(page, "Add to sizes").click();
    await button(page, "Add to sizes").click();
    await button(page, "Remove sizes [0]").click();
    const table = page.getByRole("grid", { name: "crates", exact: true });
    await table.getByRole("button", { name: "weight (kg)" }).click();
    await expect(table.locator("tbody td:nth-child(2)")).toHaveText(["2", "5", "9"]);
    await table.locator("tbody td:nth-child(2)").first().click();
    await type(page, "Row 1 weight (kg)", "20");
    await expect(table.locator("tbody td:nth-child(2)")).toHaveText(["5", "9", "20"]);
    await expectSeen(page, "y=1000 mass=0.5 gust=7 sizes=3:2 second=20");
  });
  await test.step("File", async () => {
    const chooser = page.waitForEvent("filechooser");
    await button(page, "Drop or pick a file for samples").click();
    await (await chooser).setFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("\ufeffSurvey\r\n\r\nx;y\r\n1,5;2\r\n3;4\r\n") });
    await expect(panel).toContainText("4 items from a.csv");
    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["1\nten\n"], "b.csv"));
      return transfer;
    });
    await button(page, "Drop or pick a file for samples").dispatchEvent("drop", { dataTransfer });
    await expect(panel.getByRole("alert")).toContainText("line 2: ten in column 1 is not a number");
    await expectSeen(page, "sum=10.5;");
    const download = page.waitForEvent("download");
    await panel.getByLabel("Save samples", { exact: true }).selectOption("csv");
    expect(readFileSync(await (await download).path(), "utf8")).toBe("samples\n1.5\n2.0\n3.0\n4.0\n");
  });
  await test.step("Plot and Heatmap", async () => {
    await page.getByRole("img", { name: "Plot of curve" }).hover();
    await expect(page.locator(".tooltip")).toContainText(/curve: (1 at 1|4 at 2)/);
    const heat = page.getByRole("img", { name: "Picture of heat" });
    await expect.poll(() => colors(heat, [[0.25, 0.25], [0.75, 0.75]])).toEqual([[40, 26, 92], [252, 234, 92]]);
  });
  await test.step("a new run starts from the same values", async () => {
    await run(page, "Simulator");
    await expect(box(page, "changes")).toHaveValue("0");
    await expectSeen(page, "length=38.1", "sizes=3:2 second=20 sum=10.5;");
  });
});

test("the panel works by keyboard, and axe finds nothing serious", async ({ page }) => {
  await openAttributes(page);
  await page.keyboard.press("f");
  await expect(box(page, "spring")).toBeVisible();
  await page.keyboard.press("Alt+l");
  await expect(box(page, "length")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("1 ft\n");
  // Past its Reset button, to the next field's slider.
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("End");
  await page.keyboard.press("Control+r");
  await expect(box(page, "seen")).toHaveValue(/length=304.8 stepped=100 .* Bounce/);
  await page.getByRole("grid", { name: "crates", exact: true }).focus();
  for (const key of ["ArrowRight", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(box(page, "Row 1 weight (kg)")).toBeFocused();
  await type(page, "length", "wrong");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
});

test("a password reaches the program, and neither a link nor storage", async ({ page, context }) => {
  await openAttributes(page);
  await page.getByLabel("token", { exact: true }).fill("hunter2-secret");
  await type(page, "title", "kept-in-storage");
  await run(page, "Simulator");
  await expectSeen(page, "token=True");
  const stored = async () => JSON.stringify(await context.storageState({ indexedDB: true })) + (await page.evaluate(() => JSON.stringify(sessionStorage)));
  await expect.poll(stored).toContain("kept-in-storage");
  const link = await shared(page);
  expect(link).toContain("kept-in-storage");
  // The script's own text names the password once.
  expect(JSON.parse(link).launch).not.toMatch(/hunter2|token/);
  expect((await stored()).replaceAll(/token == \\+"hunter2-secret/g, "")).not.toContain("hunter2");
});

test("an edit to the code keeps the values that still apply", async ({ page }) => {
  await open(page, script("public int a = 1, b = 2; [Range(0, 99)] public int c; [ReadOnly] public int sum;\nvoid Start() => sum = a + c;"));
  await run(page, "Simulator");
  for (const [name, text] of [["a", "10"], ["b", "20"], ["c", "30"]]) await type(page, name, text);
  await expect(box(page, "sum")).toHaveValue("40");
  const before = await editorText(page);
  await setEditorText(page, before.replace("b = 2", "d = 4").replace("99", "9"));
  await expect(box(page, "d")).toHaveValue("4");
  await expect(box(page, "c")).toHaveValue("0");
  await run(page, "Simulator");
  await expect(box(page, "sum")).toHaveValue("10");
  await setEditorText(page, before);
  await expect(box(page, "b")).toHaveValue("20");
});

test("a table of 100,000 structs sorts, and holds only the rows in view", async ({ page }) => {
  await open(page, fromFile("tests/browser/panel/table.cs"));
  await run(page, "Simulator");
  const table = page.getByRole("grid", { name: "stars", exact: true });
  await expect(table).toHaveAttribute("aria-rowcount", "100001");
  await page.locator(".sheet .virtual-table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
  await expect(table.locator("tbody tr").last().locator("td")).toHaveText(["99999", "99999", "0", "1", "92081"]);
  await table.getByRole("button", { name: "rank" }).click();
  await expect(table.locator("tbody td").last()).toHaveText("99999");
  expect(await table.locator("tr").count()).toBeLessThan(15);
});

test("the WGSL panel edits the launch", async ({ page }) => {
  const shader = `struct Params { scale: f32, shift: vec2f }
    override EXTRA: f32 = 0;
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
      data[id.x] = data[id.x] * params.scale + params.shift.y + EXTRA;
    }`;
  await open(page, { files: { "a.wgsl": shader } });
  await type(page, "EXTRA", "0,5");
  await type(page, "params scale", "10");
  await type(page, "params shift y", "0");
  await type(page, "data size", "3");
  await page.getByRole("combobox", { name: "data fill" }).selectOption("index");
  await type(page, "Dispatch 1 workgroups x", "1");
  await button(page, "Add a dispatch").click();
  expect(JSON.parse(JSON.parse(await shared(page)).launch)).toEqual({
    overrides: { EXTRA: 0.5 },
    buffers: { params: { members: { scale: 10, shift: [1, 0] } }, data: { length: 3, fill: "index" } },
    dispatches: [0, 1].map(() => ({ entry: "main", workgroups: [1, 1, 1] })),
  });
  await run(page, "Simulator");
  await expect(status(page)).not.toContainText("error");
  await expect(page.locator(".dock.output")).toContainText("105.5");
  await expectAccessible(page);
});
