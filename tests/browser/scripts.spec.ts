// The scripts of tests/scripts assert their own results. Here the browser's compiler gets their WGSL.

import { readdirSync, readFileSync } from "node:fs";

import { button, expect, open, run, setEditorText, showTab, status, test } from "./harness.ts";

test("every test script runs on WebGPU", async ({ page }) => {
  // A software adapter takes seconds to compile each of the library's kernels.
  test.setTimeout(300_000);
  await open(page, { files: { "test.cs": "class Empty : Script {}" } });
  await run(page, "GPU");
  await showTab(page, "Log");
  for (const name of readdirSync("tests/scripts")) {
    await test.step(name, async () => {
      // The printed name tells this run's status from the last one's.
      const text = readFileSync(`tests/scripts/${name}`, "utf8");
      await setEditorText(page, text.replace(/void Start\(\)\s*\{/, `$& Print("ran " + "${name}");`));
      await button(page, "Run").click();
      await expect(page.getByText(`ran ${name}`)).toBeVisible({ timeout: 200_000 });
      await expect(status(page)).toContainText("Finished on the GPU");
    });
  }
});
