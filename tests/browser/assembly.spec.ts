import {
  button, editorPoint, editorText, expect, expectAccessible, fromFile, open, type Page, run, setEditorText, showTab,
  status, test,
} from "./harness.ts";

const field = (page: Page, name: string) => page.getByRole("textbox", { name });

async function fill(page: Page, name: string, text: string) {
  await field(page, name).fill(text);
  await field(page, name).blur();
}

test("the form sets the launch, and both devices run it", async ({ page }) => {
  await open(page, { files: { "sum.tgpu": "LD R9, R7\nADD R9, R9, R0\nSHST R6, R9\nSYNCB\nSHLD R1, 0\nST R7, R1" } });
  await showTab(page, "Machine");
  await expect(field(page, "Registers")).toHaveAttribute("placeholder", "10");
  await expect(field(page, "Blocks")).toHaveAttribute("placeholder", "2");

  await fill(page, "Threads", "5");
  await expect(page.locator(".machine").getByRole("alert")).toContainText("5 threads do not divide into 2");
  await fill(page, "Threads", "4");
  await fill(page, "Arguments", "7000");
  await fill(page, "Initial memory", "[11; 22\n33, 44]");
  await expect(field(page, "Initial memory")).toHaveValue("11, 22, 33, 44");
  for (const device of ["Simulator", "GPU"] as const) {
    await run(page, device);
    await expect(page.getByRole("region", { name: "Results" })).toContainText(/7011.*7011.*7033.*7033/s);
  }
  await expectAccessible(page);
});

test("the editor colours, completes, explains and corrects", async ({ page }) => {
  await open(page, fromFile("shaders/examples/tgpu/loop.tgpu"));
  await setEditorText(page, "top: ADD R1, R1, 5 ; note\n");
  const colour = (word: string) =>
    page.locator(".view-line span span", { hasText: word }).first().evaluate((token) => getComputedStyle(token).color);
  await expect.poll(async () => new Set(await Promise.all(["top", "ADD", "R1", "5", "note"].map(colour))).size).toBe(5);

  const { x, y } = await editorPoint(page, 1, 7);
  await page.mouse.move(x, y);
  await expect(page.locator(".monaco-hover").filter({ hasText: "ADD Rd, a, b" })).toBeVisible();

  const end = await editorPoint(page, 2);
  await page.mouse.click(end.x + 400, end.y + 200);
  await page.keyboard.type("CSW");
  await expect(page.locator(".suggest-widget")).toContainText("CSWAP");
  await page.keyboard.press("Tab");
  expect(await editorText(page)).toContain("\nCSWAP");

  await setEditorText(page, "NOP\nADDD R0, R0, 1");
  await button(page, "Run").click();
  await expect(status(page)).toContainText("line 2: there is no instruction");
  await expect(page.getByRole("region", { name: "Details" })).toContainText("did you mean ADD?");
});
