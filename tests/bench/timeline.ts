// How smooth the timelines are at 65,536 threads: `cargo xtask bench timeline`.
// It turns the wheel once a frame, and compares the frames with those of the page at rest.

import { chromium } from "@playwright/test";

import { launchOptions, SITE } from "../browser/browser.ts";
import { button, fragment, ready } from "../browser/harness.ts";
import serve from "../browser/server.ts";

const shader = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 65536>;
var<workgroup> tile: array<u32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    tile[t] = data[id.x] + t;
    workgroupBarrier();
    for (var stride = 128u; stride > 0u; stride /= 2u) {
        if t < stride { tile[t] += tile[t + stride]; }
        workgroupBarrier();
    }
    data[id.x] = tile[0] ^ tile[t];
}`;
const launch = { dispatches: [{ workgroups: [256, 1, 1], repeat: 41 }] };

const stop = await serve();
const browser = await chromium.launch(launchOptions(false));
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
await page.goto(SITE + fragment({ files: { "reduce.wgsl": shader }, launch }));
await ready(page);
await button(page, "Debug").click();
await button(page, "Continue").click();
await page.getByText("The run has ended;").waitFor({ timeout: 120_000 });

function report(name: string, times: number[]): void {
  const at = (share: number) => times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)].toFixed(1);
  console.log(`${name.padEnd(34)} median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`);
}

const frames = (turn: number) =>
  page.locator(".dock.bottom canvas").evaluate(async (canvas, delta) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const times = [];
    let last = await new Promise<number>(requestAnimationFrame);
    for (let frame = 0; frame < 240; frame++) {
      const wheel = { deltaY: frame < 120 ? -delta : delta, clientX: left + width / 2, clientY: top + height / 2 };
      if (delta) canvas.dispatchEvent(new WheelEvent("wheel", { ...wheel, bubbles: true, cancelable: true }));
      const now = await new Promise<number>(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  }, turn);

report("frame, at rest", await frames(0));
for (const label of ["Threads by line", "data: values", "data: reads and writes"]) {
  await page.getByLabel("What the timeline shows").selectOption({ label });
  await button(page, "Whole recording").click();
  report(`frame, ${label}`, await frames(30));
}

const seeks = await page.getByLabel("Position in the recording").evaluate(async (scrubber: HTMLInputElement) => {
  const [status, times] = [document.querySelector("[role=status]")!, [] as number[]];
  document.querySelector<HTMLElement>(".dock.bottom [aria-pressed]")!.click();
  for (let seek = 1; seek <= 60; seek++) {
    await new Promise((resume) => setTimeout(resume, 150));
    const start = performance.now();
    scrubber.valueAsNumber = Math.floor(((seek * 0.618) % 1) * Number(scrubber.max));
    scrubber.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((resume) => new MutationObserver(resume).observe(status, { subtree: true, characterData: true }));
    times.push(performance.now() - start);
  }
  return times;
});
report("seek, until the page shows it", seeks);

await browser.close();
await stop();
