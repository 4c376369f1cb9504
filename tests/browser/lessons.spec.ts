import { readFileSync } from "node:fs";

import {
  button,
  editorText,
  expect,
  expectAccessible,
  open,
  type Page,
  ready,
  setEditorText,
  testWithoutGpu as test,
} from "./harness.ts";

const block = (text: string, role: string) => text.split(`wgsl ${role}\n`)[1].split("```")[0];
const verdict = (page: Page) => page.locator(".verdict");

async function grade(page: Page, answer: string) {
  await setEditorText(page, answer);
  await button(page, "Grade").click();
}

test("a wrong answer fails in the debugger, and a right one is remembered", async ({ page }) => {
  const lesson = readFileSync("shaders/lessons/01-map.md", "utf8");
  await open(page);
  await button(page, "Lessons").click();
  await expect(page.getByRole("dialog")).toContainText("0 of 12 passed");
  await expectAccessible(page);
  await button(page, "Map").click();
  await expect(page.getByRole("heading", { name: "1. Map" })).toBeVisible();

  await grade(page, block(lesson, "wrong"));
  await expect(verdict(page)).toContainText("Failed on input 2 of 3");
  await expect(verdict(page)).toContainText("fahrenheit[0] is 32.0, and should be");
  await expect(button(page, "Step back")).toBeVisible();
  await expectAccessible(page);

  await grade(page, block(lesson, "model"));
  await expect(verdict(page)).toContainText("Passed");
  await button(page, "Next lesson").click();
  await expect(page.getByRole("heading", { name: "2. Guard" })).toBeVisible();

  await page.reload();
  await ready(page);
  await button(page, "Lessons").click();
  await expect(page.getByRole("dialog")).toContainText("1 of 12 passed");
  await button(page, "Passed: Map").click();
  await expect.poll(() => editorText(page)).toBe(block(lesson, "model"));
  await button(page, "Start over").click();
  await expect.poll(() => editorText(page)).toBe(block(lesson, "starter"));
  await button(page, "Undo").click();
  await expect.poll(() => editorText(page)).toBe(block(lesson, "model"));
});

test("a teacher's file becomes a link that grades, and holds no answer", async ({ page, context }) => {
  const exercise = readFileSync("docs/lessons.md", "utf8").split("````")[1].replace("markdown\n", "");
  const choose = async (text: string) => {
    await button(page, "Lessons").click();
    const chooser = page.waitForEvent("filechooser");
    await button(page, "open it here").click();
    await (await chooser).setFiles({ name: "double.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
  };
  await open(page);
  await choose(exercise.replace('"version": 1', '"version": 2'));
  await expect(page.getByText("double.md, line 5: this exercise is of version 2")).toBeVisible();
  await choose(exercise);
  await expect(page.getByRole("heading", { name: "Double" })).toBeVisible();

  await button(page, "Share").click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toContain("#v1.");
  const link = await copied();
  const student = await context.newPage();
  await student.goto(link);
  await ready(student);
  await grade(student, block(exercise, "model"));
  await expect(verdict(student)).toContainText("Passed");
  await expect(student.getByText("A model answer")).toHaveCount(0);
});
