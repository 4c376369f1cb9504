// What a first visit downloads, and the main thread's long tasks while a kernel runs and while a million
// elements are scrolled and zoomed. An idle page is timed too, because a busy machine stretches every task.

import { chromium, type Page } from "@playwright/test";

import { launchOptions, SITE } from "../browser/browser.ts";
import { firstVisitBytes } from "../browser/download.ts";
import { button, fragment, ready, run } from "../browser/harness.ts";
import { ENDLESS, squares } from "../browser/programs.ts";
import serve from "../browser/server.ts";

async function measure(page: Page, name: string, work: () => Promise<unknown>): Promise<void> {
  const probe = await page.evaluateHandle(() => {
    const seen = { long: [] as number[], frames: [] as number[], isOver: false };
    const observer = new PerformanceObserver((list) => seen.long.push(...list.getEntries().map((task) => task.duration)));
    observer.observe({ type: "longtask" });
    const frame = (time: number) => {
      seen.frames.push(time);
      if (seen.isOver) observer.disconnect();
      else requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
    return seen;
  });
  await work();
  const { long, frames } = await probe.evaluate((seen) => Object.assign(seen, { isOver: true }));
  const rate = ((frames.length - 1) * 1000) / (frames.at(-1)! - frames[0]);
  const longest = long.length ? `, the longest ${Math.max(...long)} ms` : "";
  console.log(`${name.padEnd(28)} ${rate.toFixed(0).padStart(3)} frames/s   ${long.length} tasks over 50 ms${longest}`);
}

async function wheel(page: Page, step: number): Promise<void> {
  for (let turn = 0; turn < 80; turn++) await page.mouse.wheel(0, turn < 40 ? step : -step);
}

function reportDownload(): void {
  const parts = { Monaco: /monaco|codicon/, page: /warpscope-app/, engine: /warpscope-worker/, "in all": /./ };
  for (const [part, pattern] of Object.entries(parts)) {
    console.log(`${part.padEnd(28)} ${(firstVisitBytes(pattern) / 1e6).toFixed(2)} MB gzipped`);
  }
}

reportDownload();
const stopServing = await serve();
const browser = await chromium.launch(launchOptions(false));
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
  await page.goto(SITE + fragment(ENDLESS));
  await ready(page);
  await page.waitForTimeout(2000);
  await measure(page, "idle", () => page.waitForTimeout(2000));
  await page.locator(".editor-pane .editor").first().click();
  await measure(page, "an endless kernel", async () => {
    await page.keyboard.press("Control+Enter");
    await page.waitForTimeout(4000);
  });
  await button(page, "Stop").click();

  await page.goto(SITE + fragment(squares(1 << 20)));
  await run(page, "Simulator");
  await page.locator(".dock.output .virtual-table").hover();
  await measure(page, "scrolling a million", () => wheel(page, 40_000));
  await page.getByRole("radio", { name: "Heatmap" }).check();
  await page.locator(".swatch.ramp").waitFor();
  await page.getByRole("img", { name: "Heatmap of squares" }).hover();
  await measure(page, "zooming a million", () => wheel(page, -30));
} finally {
  await browser.close();
  await stopServing();
}
