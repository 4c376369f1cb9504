// The Tests tab.

import { readFileSync } from "node:fs";

import { button, editorText, expect, expectAccessible, open, ready, selectText, shot, showTab, status, test, type Page } from "./harness.ts";
import { cell, drop, notice, openFiles, saved, share, squares } from "./programs.ts";

const SCALE = `@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
override factor: u32 = 10;
fn scaled(x: u32) -> u32 { return x * factor; }
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = scaled(i);
}
`;
const caseOf = (expected: object, launch = {}) => JSON.stringify({ source: "scale.wgsl", ...launch, expect: expected });
const FIVES = caseOf({ buffers: { out: [0, 5, 10, 15, 20, 26, 30, 35] } }, { overrides: { factor: 5 } });
const PROJECT = {
  files: { "scale.wgsl": SCALE },
  launch: { overrides: { factor: 100 } },
  data: { "fives.json": Buffer.from(FIVES), "function.json": Buffer.from(caseOf({ returns: { "scaled(4)": 40 } })) },
};

const row = (page: Page, name: string) => page.getByRole("list", { name: "Tests" }).locator(".test", { hasText: name });
const tally = (page: Page) => page.locator(".tests-pane .tally");
const factor = (page: Page) => page.getByLabel("factor", { exact: true });

async function runTests(page: Page, outcome: string) {
  await showTab(page, "Tests");
  await button(page, "Run tests").click();
  await expect(tally(page)).toHaveText(outcome);
}

async function edit(page: Page, old: string, replacement: string) {
  await selectText(page, old);
  await page.keyboard.insertText(replacement);
}

async function setFactor(page: Page, value: string) {
  await factor(page).fill(value);
  await page.keyboard.press("Enter");
}

test("a failure leads to its store in the debugger, and the user's launch comes back", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await open(page, PROJECT);
  await runTests(page, "1 passed, 1 failed");
  await expect(row(page, "fives.json")).toContainText("out[5] is 25, and should be 26");
  await expect(button(page, "scale.wgsl:5")).toBeVisible();
  await expect(page.getByRole("tab", { name: /^Tests/ })).toContainText("1");
  await expectAccessible(page);
  await shot(page, "tests");

  await row(page, "fives.json").getByRole("button", { name: "Inspect" }).click();
  await expect(status(page)).toContainText("Debugging thread 5");
  await shot(page, "tests-inspect");
  await expect(page.getByText("writes out[5] = 0 → 25")).toBeVisible();
  await button(page, "Step back").click();
  await expect(status(page)).toContainText("Debugging thread 5 on line 5");

  await saved(page);
  await page.reload();
  await ready(page);
  await button(page, "Launch: fives.json").click();
  await expect(tally(page)).toHaveText("2 tests");
  await button(page, "Back to your launch").click();
  await expect(factor(page)).toHaveValue("100");
});

test("a verdict outlasts a moved control, and not an edit", async ({ page }) => {
  await open(page, PROJECT);
  await runTests(page, "1 passed, 1 failed");
  await setFactor(page, "3");
  await expect(cell(page, "21")).toBeVisible();
  await expect(tally(page)).toHaveText("1 passed, 1 failed");

  await edit(page, "x * factor", "x + factor");
  await expect(tally(page)).toHaveText("2 out of date");
  await expect(button(page, "Inspect")).toHaveCount(0);
  await runTests(page, "0 passed, 2 failed");
});

test("a test is added, travels in a link, is updated, and is removed with its data", async ({ page, context }) => {
  await open(page, squares(2048));
  await showTab(page, "Tests");
  await button(page, "Add test").click();
  await expect(notice(page)).toContainText("Added squares.test.json. It expects the 2048 values");
  await expect(tally(page)).toHaveText("1 passed, 0 failed");

  await page.getByRole("checkbox", { name: "Test on the GPU" }).check();
  await button(page, "Run squares.test.json").click();
  await expect(row(page, "squares.test.json")).toContainText("passed on the GPU: 2048 values, checked");

  await page.locator(".under-bar .notice").getByRole("button").last().click();
  const other = await context.newPage();
  await other.goto(await share(page));
  await ready(other);
  await edit(other, "* (id.x % 1000)", "* 2");
  await runTests(other, "0 passed, 1 failed");
  await button(other, "Update").click();
  await expect(tally(other)).toHaveText("1 passed, 0 failed");
  await button(other, "Undo").click();
  await expect(tally(other)).toHaveText("1 out of date");

  await button(other, "Remove squares.test.json").click();
  await expect(other.getByText("No tests yet")).toBeVisible();
  await button(other, "Add or rename files").click();
  await expect(other.getByRole("dialog")).not.toContainText("squares.test");
});

test("the filter picks what runs, and coverage is that of those tests", async ({ page }) => {
  const call = (x: number) => [`call-${x}.json`, Buffer.from(caseOf({ returns: { [`scaled(${x})`]: 10 * x } }))];
  await open(page, { ...PROJECT, data: { ...PROJECT.data, ...Object.fromEntries([1, 2, 3].map(call)) } });
  await showTab(page, "Tests");
  await page.getByRole("searchbox", { name: "Filter the tests" }).fill("CALL");
  await runTests(page, "3 passed, 0 failed");
  await expect(page.getByText("scale.wgsl: the tests ran 1 of 2 lines; line 5 never ran.")).toBeVisible();
  const download = page.waitForEvent("download");
  await button(page, "Coverage").click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("DA:3,3\nDA:5,0\n");

  await page.getByRole("searchbox", { name: "Filter the tests" }).clear();
  await expect(tally(page)).toHaveText("3 passed, 0 failed, 2 not run");
});

test("a race fails a test, and opens in the debugger", async ({ page }) => {
  await open(page, { files: { "scale.wgsl": SCALE.replace("out[i]", "out[0]") }, data: { "clean.json": Buffer.from(caseOf({ findings: [] })) } });
  await runTests(page, "0 passed, 1 failed");
  await expect(row(page, "clean.json")).toContainText("data-race");
  await button(page, "Inspect").click();
  await expect(status(page)).toContainText("Debugging thread 1");
});

test("a launch with a race does not become a test", async ({ page }) => {
  await open(page, { files: { "scale.wgsl": SCALE.replace("out[i]", "out[0]") } });
  await showTab(page, "Tests");
  await button(page, "Add test").click();
  await expect(notice(page)).toContainText("No test was added");
  await expect(page.getByText("No tests yet")).toBeVisible();
});

test("an open test changes only when it is saved, and unsaved changes can be had back", async ({ page }) => {
  await open(page, PROJECT);
  await runTests(page, "1 passed, 1 failed");
  await row(page, "fives.json").getByRole("button", { name: "Open" }).click();
  await setFactor(page, "6");
  await button(page, "Back to your launch").click();
  await expect(factor(page)).toHaveValue("100");
  await expect(tally(page)).toHaveText("1 passed, 1 failed");

  await button(page, "Bring them back").click();
  await expect(factor(page)).toHaveValue("6");
  await button(page, "Save to the test").click();
  await runTests(page, "1 passed, 1 failed");
  await expect(row(page, "fives.json")).toContainText("out[1] is 6, and should be 5");
  await button(page, "Update").click();
  await expect(tally(page)).toHaveText("2 passed, 0 failed");
  await expect(button(page, "Save to the test")).toHaveCount(0);
});

test("a script's test methods run while it animates, and a failed assertion opens in the debugger", async ({ page }) => {
  const script = `public class Count : Script {
    int frames;
    void Update() { frames++; }
    [Test] void StartsAtZero() { Assert(frames == 0); }
    [Test] void Wrong() {
        int answer = 6 * 9;
        Assert(answer == 42, "not the answer");
    }
}`;
  await open(page, { files: { "Count.cs": script } });
  await button(page, "Run").click();
  await runTests(page, "1 passed, 1 failed");
  await expect(row(page, "Wrong")).toContainText("not the answer");

  const download = page.waitForEvent("download");
  await button(page, "JUnit XML").click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain('tests="2" failures="1"');

  await row(page, "Wrong").getByRole("button", { name: "Inspect" }).click();
  await expect(page.getByText("54", { exact: true }).first()).toBeVisible();
});

test("Stop ends a test that never would, and leaves it without a verdict", async ({ page }) => {
  const script = "public class Spin : Script { int n; [Test] void Endless() { while (true) { n = 1 - n; } } }";
  await open(page, { files: { "Spin.cs": script } });
  await showTab(page, "Tests");
  await button(page, "Run tests").click();
  await expect(page.getByText("Testing Endless")).toBeVisible();
  await button(page, "Stop").click();
  await expect(button(page, "Run tests")).toBeEnabled();
  await expect(tally(page)).toHaveText("1 test");
});

test("case files that are opened or dropped become the project's tests", async ({ page }) => {
  await open(page);
  await openFiles(page, { "scale.wgsl": SCALE, "fives.json": FIVES, "clean.json": caseOf({ findings: [] }) });
  await expect.poll(() => editorText(page)).toBe(SCALE);
  await runTests(page, "1 passed, 1 failed");
  await drop(page.locator(".tests-pane"), "tens.json", caseOf({ returns: { "scaled(1)": 10 } }));
  await runTests(page, "2 passed, 1 failed");
});
