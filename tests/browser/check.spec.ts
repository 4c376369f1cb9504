import { readFileSync } from "node:fs";

import {
  button,
  editorText,
  expect,
  expectAccessible,
  fromFile,
  open,
  type Page,
  ready,
  run,
  selectText,
  setEditorText,
  showTab,
  status,
  test,
  testWithoutGpu,
} from "./harness.ts";
import { saved, share } from "./programs.ts";

const sample = (name: string) => fromFile(`tests/cases/${name}.wgsl`, readFileSync(`tests/cases/${name}.json`, "utf8"));
const findings = (page: Page) => page.getByRole("list", { name: "Findings" }).getByRole("listitem");

async function check(page: Page) {
  await button(page, "Check").click();
  await expect(status(page)).toContainText("Checked on the simulator");
}

testWithoutGpu("a race is explained, opens the debugger, and goes once it is cured", async ({ page }) => {
  await open(page, sample("hazards/read-after-write-bug"));
  await check(page);
  await expect(findings(page)).toHaveCount(1);
  await expect(findings(page)).toContainText(/data-race thread \d+ writes tile\[\d+\], which thread \d+ reads on line 7/);
  await expect(findings(page)).toContainText("workgroupBarrier()");
  await expectAccessible(page);

  await button(page, "Inspect").click();
  await expect(button(page, "Step back")).toBeEnabled();

  await selectText(page, "data[li] = ");
  await page.keyboard.insertText("workgroupBarrier(); data[li] = ");
  await showTab(page, "Findings");
  await expect(page.getByText("The program has changed since it was checked")).toBeVisible();
  await expect(button(page, "Inspect")).toHaveCount(0);
  await check(page);
  await expect(status(page)).toContainText("no errors or warnings");
  await expect(findings(page)).toHaveCount(0);
});

testWithoutGpu("a plain run's fault opens the debugger too, and Allow silences a warning", async ({ page }) => {
  await open(page, sample("reports/tail-threads-unguarded"));
  await run(page, "Simulator");
  await expect(findings(page)).toContainText("no guard stops the spare ones");
  await button(page, "Inspect").click();
  await expect(button(page, "Step back")).toBeVisible();

  await open(page, sample("hazards/same-value-bug"));
  await expect.poll(() => editorText(page)).toContain("found");
  await check(page);
  await findings(page).filter({ hasText: "same-value-race" }).getByRole("button", { name: "Allow" }).click();
  await expect(page.getByText("Checked with this input: no errors or warnings")).toBeVisible();
  expect(await editorText(page)).toContain("    // warpscope: allow(same-value-race)\n    found = 1u;");
});

testWithoutGpu("Inspect opens a warning in the rerun that found it, and a value where it is used", async ({ page }) => {
  await open(page, sample("portability/waits-for-earlier-group"));
  await check(page);
  await button(page, "Inspect").click();
  await expect(status(page)).toContainText("Debugging thread 6 on line 9");
  await expect(page.locator(".debug-news")).toHaveText("This is what happens when workgroups overlap in time.");

  const link = await share(page);
  expect(link).toContain("#v1.");
  await page.goto("about:blank");
  await page.goto(link);
  await expect(status(page)).toContainText("Debugging thread 6 on line 9");
  await expect(page.locator(".monaco-editor")).toContainText(/mine\s=\s1/);

  await open(page, sample("portability/unsigned-wraps-in-sequence"));
  await expect.poll(() => editorText(page)).not.toContain("tickets");
  await check(page);
  await button(page, "Inspect").click();
  await expect(status(page)).toContainText("Debugging thread 1 on line 12");
  await button(page, "Where it is used").click();
  await expect(status(page)).toContainText("Debugging thread 1 on line 8");
});

for (const { name, kind, line } of [
  { name: "flag-and-data", kind: "relaxed-order", line: 9 },
  { name: "tanh-of-large", kind: "unportable", line: 7 },
  { name: "read-is-discarded", kind: "discarded-read", line: 4 },
]) {
  testWithoutGpu(`Inspect opens ${kind} on its line, also after an edit and a reload`, async ({ page }) => {
    const inspect = findings(page).filter({ hasText: kind }).getByRole("button", { name: "Inspect" });
    await open(page, sample(`portability/${name}`));
    await check(page);
    await inspect.click();
    await expect(status(page)).toContainText(new RegExp(`Debugging thread \\d+ on line ${line}`));

    await setEditorText(page, `// moved down\n${await editorText(page)}`);
    await saved(page);
    await page.reload();
    await ready(page);
    await check(page);
    await inspect.click();
    await expect(status(page)).toContainText(new RegExp(`Debugging thread \\d+ on line ${line + 1}`));
  });
}

testWithoutGpu("the profile shows heat and the banks, under a model that can be changed", async ({ page }) => {
  const text = `var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {
  tile[i * 2u] = i;
}`;
  await open(page, { files: { "banks.wgsl": text } });
  await check(page);
  await expect(findings(page)).toContainText("bank-conflict");
  await expect(page.locator(".monaco-editor .heat-5")).toBeVisible();
  await showTab(page, "Profile");
  await expect(page.getByText("A model, not a measurement")).toBeVisible();
  await expect(page.locator(".banks .extra")).toHaveCount(16);
  await expectAccessible(page);
  await page.getByRole("combobox", { name: "Banks" }).selectOption("64");
  await expect(page.getByRole("img", { name: /needs 1 pass, the least possible/ })).toBeVisible();
  await showTab(page, "Occupancy");
  await expect(page.getByRole("table", { name: "Occupancy" })).toContainText("50% with 32 workgroups, limited by the count");
});

testWithoutGpu("each cause is listed once, and what never ran is marked until the program changes", async ({ page }) => {
  const skipped = [1, 2, 3].map((value) => `  if i > 99u {\n    data[i] = ${value}u;\n  }\n`).join("");
  const text = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  data[i] = 10u / i;
  data[i] += 20u / i;
${skipped}}`;
  await open(page, { files: { "gaps.wgsl": text } });
  await check(page);
  await expect(status(page)).toContainText("lines 6, 9 and 12 never ran");
  await expect(page.locator(".monaco-editor .never-ran")).toHaveCount(3);
  await expect(findings(page)).toHaveText([/division-by-zero/, "1 more with this cause, at line 4", "not-run: 3 notes at lines 6, 9 and 12"]);

  const notes = button(page, "not-run: 3 notes at lines 6, 9 and 12");
  await notes.press("Enter");
  await expect(findings(page).last()).toContainText("the condition on line 11 was never true");
  await expect(notes).toBeFocused();
  await expectAccessible(page);

  await selectText(page, "99u");
  await page.keyboard.insertText("9u");
  await expect(page.locator(".monaco-editor .never-ran")).toHaveCount(0);
  await check(page);
  await expect(page.locator(".monaco-editor .never-ran")).toHaveCount(2);
});

testWithoutGpu("coverage and warnings follow a moved control, and a reload shows none until it is checked", async ({ page }) => {
  const text = `class Filler : Script { public bool huge;
float[] data = new float[20000];
[Kernel] void Fill(int i) {
  if (huge) {
    data[i] = (i + 2) * 3e38f;
  }
}
void Start() => Dispatch(Fill, 20000);
public void Again() => Dispatch(Fill, 20000); }`;
  const marks = page.locator(".monaco-editor .never-ran");
  await open(page, { files: { "fill.cs": text } });
  await check(page);
  await expect(status(page)).toContainText("lines 5 and 9 never ran");
  await expect(marks).toHaveCount(2);

  await page.getByRole("checkbox", { name: "huge" }).check();
  await button(page, "Again").click();
  await expect(marks).toHaveCount(0);
  await check(page);
  await expect(findings(page).first()).toContainText(/^overflow .*\(at least 20,096 times\)/);
  await expect(status(page)).not.toContainText("never ran");

  await page.reload();
  await ready(page);
  await expect(status(page)).not.toContainText("Checked");
  await expect(marks).toHaveCount(0);
  await expect(findings(page)).toHaveCount(0);
});

test("Compare names the first element that differs, and goes to its store", async ({ page }) => {
  await open(page, sample("reports/sound-exchange"));
  await button(page, "Compare").click();
  await expect(status(page)).toContainText("the simulator and the GPU agree");

  // The software adapter's subgroups are 4 wide, and this launch gives the simulator 64.
  await open(page, sample("reports/assumes-32-lanes"));
  await expect.poll(() => editorText(page)).toContain("levels");
  await button(page, "Compare").click();
  await expect(page.getByRole("group", { name: "Comparison" })).toContainText("after dispatch 1 (main), levels[0] is -63.0");
  await expect(button(page, "line 12")).toBeVisible();
  await button(page, "Go to the store").click();
  await expect(button(page, "Step back")).toBeEnabled();
});

test("Chromium gives the verdicts that the uniformity analysis is tested against", async ({ page }) => {
  const [template, cases] = readFileSync("engine/wgsl/tests/uniformity.txt", "utf8").replaceAll("#", "//").split("\n\n");
  const shaders = cases.trim().split("\n").map((line) => {
    const [body, other = ""] = line.slice("accept ".length).split("OTHER");
    return { line, code: template.replaceAll("BODY", () => body).replace("OTHER", () => other) };
  });
  await open(page);
  const misjudged = await page.evaluate(async (all) => {
    const adapter = await navigator.gpu.requestAdapter();
    const device = await adapter!.requestDevice({ requiredFeatures: ["subgroups"] });
    device.pushErrorScope("validation");
    const judged = all.map(async ({ line, code }) => {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      const error = messages.find((message) => message.type === "error")?.message;
      const isRight = line.startsWith("accept") ? error === undefined : error?.includes("uniform");
      return isRight ? [] : [`${line}: ${error}`];
    });
    return (await Promise.all(judged)).flat();
  }, shaders);
  expect(misjudged).toEqual([]);
});
