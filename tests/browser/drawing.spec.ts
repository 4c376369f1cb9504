// Scenes with labels and a camera of their own, the keyboard, and taking a run away as a report or a GIF.

import { readFileSync } from "node:fs";

import { button, expect, expectAccessible, menu, open, type Page, ready, run, showTab, status, test, testWithoutGpu } from "./harness.ts";
import { colors, script, type } from "./panel/helpers.ts";
import { share } from "./programs.ts";

const STEERED = script(`public int steps;
[Key("C")] public bool isClose;
float[,,] fog = new float[2, 2, 2];
[Draw] void Show(uint i)
{
    Draw.Box(float3(0), 1, float3(1, 0, 0));
    Draw.Text(float3(0, 2, 0), $"<{steps} steps>");
}
void Update()
{
    if (Keyboard.WasPressed(Key.Right)) steps++;
    Camera.Position = float3(0, 0, isClose ? 4 : 8);
    Render(Show, 1);
    Draw.Volume(fog, -1, 0, 50, float3(0, -2, 0), float3(1));
}`);

const scene = (page: Page) => page.getByRole("img", { name: "Scene" });

async function downloaded(page: Page, step: () => Promise<void>): Promise<{ name: string; bytes: Buffer }> {
  const download = page.waitForEvent("download");
  await step();
  return { name: (await download).suggestedFilename(), bytes: readFileSync(await (await download).path()) };
}

test("a script's keys, labels, volume and camera work on the GPU, and its link replays them on the simulator", async ({ page }) => {
  const expectScene = async () => {
    await expect(scene(page).locator(".text")).toHaveText("<2 steps>");
    const { width, height } = (await scene(page).boundingBox())!;
    // Two units down, at a depth of 8 and in a field of view of 42 degrees.
    const below = 0.5 + (0.326 * Math.min(width, height)) / height;
    await expect.poll(() => colors(scene(page), [[0.485, 0.515], [0.485, below]])).toEqual([[203, 0, 0], [expect.closeTo(251, -1), expect.closeTo(233, -1), expect.closeTo(92, -1)]]);
  };
  await open(page, STEERED);
  await run(page, "GPU");
  for (const steps of [1, 2]) {
    await page.keyboard.press("ArrowRight");
    await expect(scene(page).locator(".text")).toHaveText(`<${steps} steps>`);
    // The editor keeps its keys.
    await page.locator(".editor").first().click();
    await page.keyboard.press("ArrowRight");
    await scene(page).click();
  }
  // A control's shortcut still works while the scene has the focus.
  for (const checked of [true, false]) {
    await page.keyboard.press("c");
    await expect(page.getByRole("checkbox", { name: "isClose" })).toBeChecked({ checked });
  }
  await button(page, "Next frame").click();
  await expectScene();

  const label = async () => (await scene(page).locator(".text").boundingBox())!.y;
  const before = await label();
  await scene(page).press("-");
  await expect.poll(label).toBeGreaterThan(before + 5);
  await button(page, "Fit the view").click();
  await expect.poll(label).toBe(before);

  const link = await share(page);
  await page.goto("about:blank");
  await page.goto(link);
  await ready(page);
  await expect(status(page)).toContainText("Finished on the simulator");
  await expectScene();
});

testWithoutGpu("a run is saved as a report and as a GIF", async ({ page, context }) => {
  await open(page, script(`[Label("<b>Gain</b>")] public float gain = 1;
[Password] public string token;
[Plot] float[] curve = { 0, 1, 4 };
Image picture = new Image(4, 2);
[Kernel] void Paint(uint2 p) => picture[p] = float4(Frame / 255f, gain, 0, 1);
public void Tell() => Print($"<script>{token}</script>");
void Update() => Dispatch(Paint, picture.Size);`));
  await run(page, "Simulator");
  await showTab(page, "Controls");
  await type(page, "<b>Gain</b>", "0.5");
  await page.getByLabel("token", { exact: true }).fill("hunter22");
  await page.keyboard.press("Enter");
  await button(page, "Tell").click();

  const report = await downloaded(page, () => menu(page, "File", "Save a report of the run"));
  expect(report.name).toBe("a report.html");
  expect(report.bytes.toString()).not.toContain("hunter22");
  const reader = await context.newPage();
  await reader.setContent(report.bytes.toString());
  await expect(reader.getByRole("row", { name: "<b>Gain</b> 0.5" })).toBeVisible();
  await expect(reader.getByRole("row", { name: "Device" })).toContainText("simulator");
  await expect(reader.locator("pre")).toHaveText("<script>••••</script>");
  await expect(reader.getByRole("img", { name: "Plot of curve" })).toBeVisible();
  expect((await colors(reader.getByRole("img", { name: "Picture of picture" }), [[0.5, 0.5]]))[0].slice(1)).toEqual([128, 0]);
  await expectAccessible(reader);
  await reader.close();

  await button(page, "Save the animation as a GIF").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption("picture");
  await page.getByLabel("To frame").fill("9");
  await page.getByLabel("Keep one frame in").fill("4");
  await expectAccessible(page);
  const film = await downloaded(page, () => button(page, "Save GIF").click());
  await expect(status(page)).toContainText("Saved a.gif: 3 frames");
  expect([film.bytes.toString("latin1", 0, 6), film.bytes.readUInt16LE(6), film.bytes.readUInt16LE(8)]).toEqual(["GIF89a", 512, 256]);
});
