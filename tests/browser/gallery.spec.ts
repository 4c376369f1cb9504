import { button, editorText, expect, expectAccessible, fromFile, open, status, test } from "./harness.ts";

test("the gallery shows pictures, filters, and opens an example that runs", async ({ page }) => {
  await open(page, fromFile("shaders/examples/tgpu/loop.tgpu"));
  await button(page, "Examples").click();
  const dialog = page.getByRole("dialog", { name: "Examples" });
  const widths = () => dialog.locator("img").evaluateAll((all) => all.map((image) => (image as HTMLImageElement).naturalWidth));
  await expect.poll(async () => [...new Set(await widths())]).toEqual([320]);
  await expectAccessible(page);

  await dialog.getByRole("radio", { name: "Bugs" }).check();
  await dialog.getByRole("radio", { name: "Assembly" }).check();
  await expect(dialog.locator(".card strong")).toHaveText(["Deadlock", "Lost update"]);
  await dialog.getByRole("radio", { name: "Algorithms" }).check();
  await dialog.getByRole("searchbox").fill("cswap");
  await dialog.locator(".card").click();
  await expect(status(page)).toContainText("Finished on the");
  expect(await editorText(page)).toContain("Odd-even sort");
});
