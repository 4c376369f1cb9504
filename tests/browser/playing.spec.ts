// WGSL that plays: a pasted toy from the offer of its dialect to a debugged pixel, and a plain shader on Play.

import { button, expect, open, type Page, ready, run, setEditorText, showTab, status, test, testWithoutGpu } from "./harness.ts";
import { colors } from "./panel/helpers.ts";

const TOY = `#storage frames uint
@compute @workgroup_size(16, 16)
fn main_image(@builtin(global_invocation_id) id: uint3) {
    if all(id.xy == uint2(0)) { frames = time.frame; }
    textureStore(screen, id.xy, float4(custom.red, float(keyDown(65)), float(mouse.pos.x < 100), 0));
}`;

const picture = (page: Page) => page.getByRole("img", { name: "Picture of screen" });
const frameNumber = async (page: Page) => Number((await page.locator(".frames").innerText()).match(/[\d,]+/)![0].replace(",", ""));
const expectColor = (page: Page, color: number[]) => expect.poll(() => colors(picture(page), [[0.7, 0.7]])).toEqual([color]);

test("a toy is offered its dialect, plays with its slider, keys and mouse, and a pixel debugs it", async ({ page }) => {
  await open(page, { files: { "toy.wgsl": TOY } });
  await page.getByRole("radio", { name: "GPU", exact: true }).check();
  await button(page, "Use the dialect").click();
  await run(page, "GPU");
  await expect(page.locator("canvas.on-gpu")).toBeVisible();
  await expectColor(page, [188, 0, 0]);
  await expect.poll(() => frameNumber(page)).toBeGreaterThan(5);

  const before = await frameNumber(page);
  await page.getByRole("slider", { name: "custom red" }).fill("1");
  await expectColor(page, [255, 0, 0]);
  expect(await frameNumber(page)).toBeGreaterThanOrEqual(before);

  const { x, y, width, height } = (await picture(page).boundingBox())!;
  await page.mouse.move(x + width / 2, y + height / 4);
  await page.mouse.down();
  await page.mouse.move(x + width / 10, y + height / 4);
  await page.keyboard.down("a");
  await expectColor(page, [255, 255, 255]);
  await page.keyboard.up("a");
  await page.mouse.up();
  await expectColor(page, [255, 0, 255]);

  await picture(page).click({ position: { x: (width * 300.5) / 512, y: (height * 100.5) / 288 } });
  // The picture may be smaller than its texture, so a click can be a pixel off.
  await expect(status(page)).toContainText(/Debugging thread \((299|30[01]), (99|10[01])\) on line 5/);
  await expect(button(page, "Step")).toBeVisible();

  await page.reload();
  await ready(page);
  await showTab(page, "Controls");
  await expect(page.getByRole("slider", { name: "custom red" })).toHaveValue("1");
});

const PLAIN = `struct Params { frame: u32, green: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var screen: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
    textureStore(screen, id.xy, vec4f(f32(params.frame > 2), params.green, 0, 1));
}`;

testWithoutGpu("a plain shader waits for Play, and then takes changes and edits as it plays", async ({ page }) => {
  await open(page, { files: { "a.wgsl": PLAIN } });
  await run(page, "Simulator");
  await expectColor(page, [0, 255, 0]);
  await expect(page.locator(".frames")).toHaveText("Frame 1");
  await button(page, "Play").click();
  await expectColor(page, [255, 255, 0]);

  const green = page.getByRole("textbox", { name: "params green" });
  await green.fill("0.2");
  await green.press("Enter");
  await expectColor(page, [255, 51, 0]);

  await setEditorText(page, PLAIN.replace("green, 0,", "green, 1,"));
  await run(page, "Simulator");
  await expectColor(page, [255, 51, 255]);
});
