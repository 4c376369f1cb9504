// The scripts of tests/scripts assert their own results. Here the browser's compiler gets their WGSL.

import { readdirSync } from "node:fs";

import { fromFile, open, run, test } from "./harness.ts";

for (const name of readdirSync("tests/scripts")) {
  test(`${name} runs on WebGPU`, async ({ page }) => {
    await open(page, fromFile(`tests/scripts/${name}`));
    await run(page, "GPU");
  });
}
