// WGSL as people bring it, in Chromium: its textures against the simulator's, its printing, its layout, its export.

import { readdirSync, readFileSync } from "node:fs";

import { expect, expectAccessible, fromFile, menu, open, run, showTab, test, testWithoutGpu, type Page } from "./harness.ts";
import { hardForCompilers } from "./programs.ts";

const LAYOUT = `struct Light { power: f32, direction: vec3f, on: u32, spread: vec2f }
@group(0) @binding(0) var<storage, read_write> lights: array<Light>;
@compute @workgroup_size(1) fn main() { lights[0].on = 1; }`;

testWithoutGpu("the layout view shows offsets and padding", async ({ page }) => {
  await open(page, { files: { "a.wgsl": LAYOUT } });
  await showTab(page, "Layout");
  const light = page.getByRole("region", { name: "Layout of Light" });
  await expect(light).toContainText("48 bytes, aligned to 16");
  const rows = ["powerf32044", "padding412", "directionvec3<f32>161216", "onu322844", "spreadvec2<f32>3288", "padding408"];
  await expect(light.locator("tbody tr")).toHaveText(rows);
  await expect(light.locator(".cell.padding")).toHaveCount(20);
  await expectAccessible(page);
});

async function runExported(page: Page) {
  const [download] = await Promise.all([page.waitForEvent("download"), menu(page, "File", "Export as an HTML page")]);
  const exported = await page.context().newPage();
  const body = readFileSync(await download.path(), "utf8");
  await exported.route("**/exported.html", (route) => route.fulfill({ body, contentType: "text/html" }));
  await exported.goto("./exported.html");
  await expect(exported.getByRole("status")).toHaveText("Finished on the GPU");
  return exported;
}

const TAKEN_AWAY = `enable wgpu_debug_printf;
// </script><img src=x onerror="document.title='broken'"> \`\${1}\` \\
override GAIN: f32;
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;
@group(1) @binding(0) var<storage> source: array<f32>;
@group(1) @binding(1) var<storage, read_write> result: array<f32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
  result[id.x] = source[id.x] * GAIN + textureSampleLevel(picture, blend, vec2(0.5), 0).r;
  if id.x == 1 { debugPrintf("</script> %u", u32(result[1])); }
}`;
const LAUNCH = {
  buffers: { a: { f32: [1, 2] }, picture: { texture: { size: [2, 1], format: "r16float" }, value: [1, 3] } },
  overrides: { GAIN: 10 },
  dispatches: [
    { bind: { source: "a", result: "b" } },
    { bind: { source: "b", result: "a" } },
    { copy: { from: "a", to: "kept" } },
    { clear: { buffer: "kept", offset: 4 } },
    { module: "count.wgsl", overrides: { STEP: 5 }, bind: { counted: { buffer: "kept", size: 4 } } },
  ],
};
const COUNT = `override STEP: f32;
@group(0) @binding(0) var<storage, read_write> counted: array<f32>;
@compute @workgroup_size(1) fn count() { counted[0] += STEP * f32(arrayLength(&counted)); }`;

test("a pipeline prints on both devices, and runs in its exported page", async ({ page }) => {
  await open(page, { files: { "blend.wgsl": TAKEN_AWAY, "count.wgsl": COUNT }, launch: LAUNCH });
  await expect(page.locator(".step-details")).toContainText(["copy a to kept", "clear kept from byte 4", "count.wgsl, STEP = 5"]);
  await expect(page.getByRole("combobox", { name: "Dispatch 5 entry" }).getByRole("option")).toHaveText(["count"]);
  for (const device of ["GPU", "Simulator"] as const) {
    await run(page, device);
    await showTab(page, "Log");
    await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText(/\[thread 1\] <\/script> 22.*<\/script> 222/s);
  }
  const exported = await runExported(page);
  await expect(exported.getByRole("region", { name: "a", exact: true }).locator("td")).toHaveText(["122", "222"]);
  await expect(exported.getByRole("region", { name: "kept" }).locator("td")).toHaveText(["127", "0"]);
  await expect(exported.locator("#log")).toContainText("</script> 222");
  await expect(exported).toHaveTitle("blend.wgsl");
});

// The command's tests hold the simulator to the same figures.
test("the texture cases expect what Chromium gives", async ({ page }) => {
  const cases = readdirSync("tests/cases/wgsl").filter((name) => /^texture-.*json$/.test(name));
  expect(cases.length).toBeGreaterThan(2);
  for (const name of cases) {
    const launch = JSON.parse(readFileSync(`tests/cases/wgsl/${name}`, "utf8"));
    await open(page, fromFile(`tests/cases/wgsl/${launch.source}`, launch));
    const exported = await runExported(page);
    const cells = await exported.getByRole("region", { name: "out", exact: true }).locator("td").allTextContents();
    expect(cells.map(Number), name).toEqual(launch.expect.buffers.out.map((value: number) => expect.closeTo(value, 2)));
  }
});

test("what Chromium would refuse runs on its GPU with a warning, and in its exported page", async ({ page }) => {
  const { project, log } = hardForCompilers();
  await open(page, project);
  await showTab(page, "Findings");
  await expect(page.getByRole("tabpanel", { name: "Findings" })).toContainText("browser-refuses");
  await run(page, "GPU");
  await showTab(page, "Log");
  await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText(log);
  await expect((await runExported(page)).locator("#log")).toContainText(log);
});

testWithoutGpu("ten thousand chained terms are refused, and as many branches run", async ({ page }) => {
  const outcomes = [
    [`x = x${" + x".repeat(10_000)};`, /line 2: .*(limit|more than)/],
    [`if x == 0 {}${" else if x == 1 {}".repeat(10_000)}`, /Finished on the simulator/],
  ] as const;
  for (const [body, outcome] of outcomes) {
    await open(page, { files: { "a.wgsl": `@compute @workgroup_size(1) fn main() { var x = 1;\n${body} }` } });
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await expect(page.getByRole("status")).toContainText(outcome);
  }
});
