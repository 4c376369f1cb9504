// How smoothly a table of 100,000 structs scrolls, beside an idle page in the same run.
// Run it with `cargo xtask bench table`.

import { chromium } from "@playwright/test";

import { launchOptions, SITE } from "../browser/browser.ts";
import { fragment, fromFile } from "../browser/harness.ts";
import serve from "../browser/server.ts";

const FRAMES = 300;

const stop = await serve();
const browser = await chromium.launch(launchOptions(false));
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.goto(SITE + fragment(fromFile("tests/browser/panel/table.cs")));
await page.getByRole("button", { name: "Run", exact: true }).click();
await page.locator(".sheet td", { hasText: "7919" }).first().waitFor();

async function measure(name: string, pixelsPerFrame: number, idle?: number): Promise<number> {
  const { mean, blank } = await page.locator(".sheet .virtual-table").evaluate(
    async (table, given) => {
      const start = performance.now();
      let empty = 0;
      for (let frame = 0; frame < given.frames; frame++) {
        table.scrollTop += given.pixelsPerFrame;
        await new Promise(requestAnimationFrame);
        if (!table.querySelector("tbody td")?.textContent) empty++;
      }
      return { mean: (performance.now() - start) / given.frames, blank: empty };
    },
    { frames: FRAMES, pixelsPerFrame },
  );
  console.log(`${name}: ${(mean / (idle ?? mean)).toFixed(2)} times an idle frame; ${blank} of ${FRAMES} frames had no rows`);
  return mean;
}

const idle = await measure("idle", 0);
await measure("10 rows a frame", 220, idle);
await page.getByRole("button", { name: "rank" }).click();
await measure("sorted, 10 rows a frame", 220, idle);
await browser.close();
await stop();
