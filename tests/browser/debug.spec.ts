import { readFileSync } from "node:fs";

import {
  button,
  editorPoint,
  expect,
  expectAccessible,
  fromFile,
  menu,
  open,
  type Page,
  type Project,
  ready,
  run,
  selectText,
  showTab,
  status,
  test as testWithGpu,
  testWithoutGpu as test,
} from "./harness.ts";
import { share } from "./programs.ts";

const exchange: Project = {
  files: {
    "exchange.wgsl": `@group(0) @binding(0) var<storage, read_write> result: array<u32, 128>;
var<workgroup> tile: array<u32, 64>;
fn twice(x: u32) -> u32 {
    let y = x * 2u;
    return y;
}
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    var v = twice(id.x);
    if t % 2u == 1u {
        v += 1000u;
    }
    tile[t] = v;
    workgroupBarrier();
    result[id.x] = tile[63u - t];
}`,
  },
  launch: { dispatches: [{ workgroups: [2, 1, 1] }] },
};

const sortPath = "shaders/examples/tgpu/odd-even-sort";
const sort = fromFile(`${sortPath}.tgpu`, readFileSync(`${sortPath}.json`, "utf8"));

const expectAt = (page: Page, thread: number, line: number) =>
  expect(status(page)).toContainText(`thread ${thread} on line ${line},`);
const news = (page: Page) => page.locator(".debug-news");
const stepBy = (page: Page, unit: string) =>
  page.getByLabel("Whose statements a step counts").selectOption({ label: `by ${unit}` });

async function debug(page: Page, project: Project): Promise<void> {
  await open(page, project);
  await button(page, "Debug").click();
  await expect(status(page)).toContainText("Debugging");
}

async function clickGutter(page: Page, line: number, mouseButton: "left" | "right" = "left"): Promise<void> {
  const { gutter, y } = await editorPoint(page, line);
  await page.mouse.click(gutter, y, { button: mouseButton });
}

test("every way of stepping has its reverse, by button and by key", async ({ page }) => {
  await debug(page, exchange);
  await expectAt(page, 0, 9);
  const moves: [string, string, number, number][] = [
    ["Step", "F11", 0, 4],
    ["Step out", "Shift+F11", 0, 10],
    ["Step back", "Alt+F11", 0, 5],
    ["Back out", "Alt+Shift+F11", 0, 9],
    ["Step over", "F10", 0, 10],
    ["Back over", "Shift+F10", 0, 9],
    ["Next barrier", "F8", 0, 14],
    ["Next barrier", "F8", 96, 14],
    ["Previous barrier", "Shift+F8", 32, 14],
    ["Reverse", "Shift+F5", 0, 9],
  ];
  for (const [name, , thread, line] of moves) {
    await button(page, name).click();
    await expectAt(page, thread, line);
  }
  for (const [, keys, thread, line] of moves) {
    await page.keyboard.press(keys);
    await expectAt(page, thread, line);
  }

  await stepBy(page, "warp");
  await button(page, "Step over").click({ clickCount: 2 });
  await expectAt(page, 0, 11);
  const rows = page.getByRole("table", { name: "Threads" }).locator("tbody tr");
  await expect(rows.nth(0)).toContainText("masked off");
  await button(page, "Step").click();
  await expect(rows.nth(1).locator("td.changed")).toHaveText("1002");
  await expect(rows.nth(0).locator("td.changed")).toHaveCount(0);
  await page.getByRole("button", { name: /^id/ }).click();
  await expect(button(page, "id.x")).toBeVisible();

  await stepBy(page, "workgroup");
  await button(page, "Step").click({ clickCount: 2 });
  await expectAt(page, 32, 9);
  await expect(page.locator(".debug-warps.barrier").first()).toContainText("warp");

  await selectText(page, "tile[63u");
  await menu(page, "Go to", "Forward to the cursor");
  await expectAt(page, 32, 15);
  await selectText(page, "return y");
  await page.keyboard.press("Control+Shift+F10");
  await expectAt(page, 32, 5);
  await expect(page.getByRole("navigation", { name: "Call stack" })).toHaveText("main:9twice:5");

  await page.getByLabel("Go to a thread").fill("123");
  await page.keyboard.press("Enter");
  await expectAt(page, 123, 9);
  await expect(page.locator("tr.followed").first()).toBeInViewport();
  await page.getByLabel("Position in the recording").fill("20");
  await expect(status(page)).toContainText("at step 20");
  await page.getByLabel("Speed of play").selectOption({ label: "60/s" });
  await button(page, "Play").click();
  await expect(news(page)).toContainText("The run has ended");
  await button(page, "Play backward").click();
  await expect(news(page)).toContainText("start of the run");
  await expectAccessible(page);
});

test("a breakpoint with a condition, a watch and a hover; a link opens exactly there", async ({ page, context }) => {
  await open(page, exchange);
  await clickGutter(page, 11);
  await button(page, "Debug").click();
  await expectAt(page, 1, 11);
  await page.keyboard.press("F5");
  await expectAt(page, 33, 11);
  const { x, y } = await editorPoint(page, 13, 15);
  await page.mouse.move(x, y);
  await expect(page.locator(".monaco-hover").filter({ hasText: "v = 66 in thread 33" })).toBeVisible();

  await clickGutter(page, 11, "right");
  await page.getByLabel("Condition").fill("v = 3");
  await expect(page.getByRole("dialog")).toContainText("compare with ==");
  await page.getByLabel("Condition").fill("v > 200");
  await page.getByRole("dialog").getByLabel("Threads").fill("110-120");
  await button(page, "Set breakpoint").click();
  await button(page, "Continue").click();
  await expectAt(page, 111, 11);

  await page.getByLabel("Add a watch").fill("tile[t - 32] + 1");
  await page.keyboard.press("Enter");
  await expect(page.locator("tr.followed td").last()).toHaveText("1159");

  const place = await status(page).innerText();
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const link = await share(page);
  expect(link).toContain("#v1.");
  const other = await context.newPage();
  await other.goto(link);
  await ready(other);
  await expect(status(other)).toHaveText(place);
  await showTab(other, "Breakpoints");
  await expect(other.locator(".debug-list")).toContainText("when v > 200 in threads 110-120");

  await selectText(other, "@group");
  await other.keyboard.press("Home");
  await other.keyboard.press("Enter");
  await expect(news(other)).toContainText("has changed");
  await expect(other.locator(".debug-list")).toContainText("line 12");
});

test("the wrong sum is traced to its line with the mouse alone", async ({ page }) => {
  await debug(page, fromFile("tests/cases/script/group-sum-racy.cs"));
  await button(page, "total").click();
  await page.getByRole("button", { name: /^total =/ }).click();
  await page.getByRole("table", { name: "Accesses" }).getByText("thread 0", { exact: true }).click();
  await expectAt(page, 0, 20);
  await page.getByRole("button", { name: /^reads tile\[0\]/ }).click();
  await button(page, "Who wrote this?").click();
  await expect(news(page)).toContainText("Thread 0 writes tile[0] on line 18");
  await page.getByRole("button", { name: /^reads tile\[1\]/ }).click();
  await expect(page.locator(".debug-race")).toContainText("A race on line 18");
  await expect(page.getByRole("button", { name: /^tile\[1\] =/ })).toBeInViewport();

  await button(page, "Watchpoint").click();
  await button(page, "Reverse").click();
  await expect(news(page)).toContainText("Thread 1 writes tile[1] on line 18");
  await button(page, "Watchpoint").click();
  await button(page, "Back out").click();
  await expect(status(page)).toContainText("the CPU on line 27");
  await button(page, "Step").click();
  await expectAt(page, 0, 13);

  await button(page, "values").click();
  await page.getByRole("button", { name: /^values\[5\] =/ }).click();
  await button(page, "Who wrote this?").click();
  await expect(news(page)).toContainText("The CPU writes values[5] on line 26");
});

test("a texture sample lists the texels that it blends", async ({ page }) => {
  const shader = `@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var<storage, read_write> result: array<f32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    result[t] = textureSampleLevel(image, blend, vec2(f32(t + 1) / 8, 0.5), 0).r;
}`;
  const buffers = {
    image: { texture: { size: [8, 4], format: "r16float" }, fill: "index" },
    blend: { sampler: { filter: "linear" } },
  };
  await debug(page, { files: { "a.wgsl": shader }, launch: { buffers, dispatches: [{ workgroups: [1, 1, 1] }] } });
  const reads = page.getByRole("button", { name: /^reads image/ });
  await expect(reads).toContainText(["image(0, 1)", "image(1, 1)", "image(0, 2)", "image(1, 2)"]);
  await reads.last().click();
  await expect(page.getByRole("table", { name: "Accesses" })).toContainText(/thread 0.*thread 1|thread 1.*thread 0/);
  const picture = (await page.locator(".debug-regions + .plot").boundingBox())!;
  expect(picture.height, "the history leaves room for the texture").toBeGreaterThan(120);
});

test("assembly steps by cycle; its timeline takes a click and exports a GIF of different frames", async ({ page }) => {
  await debug(page, sort);
  await stepBy(page, "cycle");
  await button(page, "Step").click({ clickCount: 3 });
  await expect(page.locator(".debug-place")).toContainText("cycle 3 of");
  await button(page, "Step back").click();
  await expect(page.locator(".debug-place")).toContainText("cycle 2 of");

  await page.getByLabel("What the timeline shows").selectOption({ label: "R1 in each thread" });
  const timeline = page.getByRole("img", { name: "R1 in each thread" });
  await timeline.hover();
  const [, thread, cycle] = /thread (\d+), cycle (\d+)/.exec(await page.locator(".tooltip").innerText())!;
  await timeline.click();
  await expect(page.locator(".debug-place")).toContainText(`cycle ${cycle} of`);
  await expect(status(page)).toContainText(`thread ${thread} `);

  await page.getByLabel("What the timeline shows").selectOption({ label: "memory: values" });
  await button(page, "Export the timeline").click();
  await page.getByLabel("Most frames").fill("6");
  await page.getByLabel("Frames a second").fill("4");
  const download = page.waitForEvent("download");
  await button(page, "Save GIF").click();
  const bytes = [...readFileSync(await (await download).path())];
  const frames = await page.evaluate(async (gif) => {
    const decoder = new ImageDecoder({ data: new Uint8Array(gif), type: "image/gif" });
    await decoder.tracks.ready;
    const decoded = [];
    for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack!.frameCount; frameIndex++) {
      const { image } = await decoder.decode({ frameIndex });
      const pixels = new Uint32Array(image.allocationSize() / 4);
      await image.copyTo(pixels);
      const underTitle = pixels.subarray(image.codedWidth * 22);
      decoded.push({ duration: image.duration, digest: underTitle.reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0) });
    }
    return decoded;
  }, bytes);
  expect(new Set(frames.map((frame) => frame.digest)).size).toBe(6);
  expect(frames.map((frame) => frame.duration)).toEqual(Array(6).fill(250_000));
});

test("an endless kernel opens, and Stop pauses Continue", async ({ page }) => {
  const endless = `@group(0) @binding(0) var<storage, read_write> n: u32;
@compute @workgroup_size(1) fn main() {
    while n != 1u { n += 2u; }
}`;
  await debug(page, { files: { "endless.wgsl": endless } });
  await expect(page.locator(".debug-place")).toContainText("+");
  await button(page, "Continue").click();
  await expect(page.locator(".job")).toContainText("step");
  await button(page, "Stop").click();
  await expect(news(page)).toContainText("Paused");
  await expectAt(page, 0, 3);
});

testWithGpu("the switch keeps one kernel on the CPU, where it sees what the GPU left", async ({ page }) => {
  const script = `public class Parts : Script {
    public uint[] values = new uint[320];
    [Kernel(32)] void Fill(uint i) { values[i] = i * 3; }
    [Kernel(32)] void Add(uint i) {
        values[i] += 1;
    }
    void Start() { Dispatch(Fill, 320); Dispatch(Add, 320); }
}`;
  await open(page, { files: { "parts.cs": script } });
  await run(page, "GPU");
  await menu(page, "Tools", "Part on the CPU");
  await page.locator("label", { hasText: "Add" }).getByRole("combobox").selectOption("First 2 groups on the CPU");
  await button(page, "Debug with these").click();
  await expectAt(page, 0, 5);
  await expect(button(page, "values[10] = 30")).toBeVisible();
});
