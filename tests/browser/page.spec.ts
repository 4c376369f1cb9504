// The main job: write, run, step, share.

import { button, editorText, expect, expectAccessible, fromFile, menu, open, type Page, ready, run, selectText, setEditorText, showTab, status, test, testWithoutGpu } from "./harness.ts";
import { cell, ENDLESS, notice, runWorker, share, squares, type } from "./programs.ts";

function sumOfSquares(n: number, modulus: number): string {
  return String(Array.from({ length: n }, (_, i) => (i * i) % modulus).reduce((a, b) => a + b));
}

async function expectTotal(page: Page, total: string): Promise<void> {
  await showTab(page, "Buffers");
  await button(page, "All fields").click();
  await expect(page.getByRole("table", { name: "Fields" }).getByRole("row", { name: /^total/ })).toHaveText(`total${total}`);
}

async function mainJob(page: Page, devices: ("GPU" | "Simulator")[]): Promise<void> {
  await open(page, fromFile("tests/cases/script/group-sum.cs"));
  await selectText(page, "97");
  await page.keyboard.type("89");
  await page.getByRole("slider", { name: /^n\b/ }).press("End");
  for (const device of devices) {
    await run(page, device);
    await expectTotal(page, sumOfSquares(4096, 89));
  }
  const link = await share(page);

  await selectText(page, "Group.Sync();");
  await page.keyboard.press("F9");
  await button(page, "Debug").click();
  await expect(status(page)).toContainText("on line 15,");
  await button(page, "Step").click();
  await expect(status(page)).toContainText("on line 16,");

  const other = await page.context().newPage();
  await other.goto(link);
  await ready(other);
  expect(await editorText(other)).toContain("% 89");
  await run(other, devices[0]);
  await expectTotal(other, sumOfSquares(4096, 89));
}

test("a script is edited, run on both devices, stepped and shared", ({ page }) => mainJob(page, ["GPU", "Simulator"]));

test("a first visit shows an example with its result", async ({ page }) => {
  await open(page);
  await expect(status(page)).toContainText("Finished on the GPU");
  await expect(page.getByRole("tabpanel", { name: "Picture" }).locator("canvas").first()).toBeVisible();
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expectAccessible(page);
});

test("a link starts nothing on the GPU, and a lost device is reported and replaced", async ({ page }) => {
  await open(page, squares(128));
  await run(page, "GPU");
  const worker = await runWorker(page);
  // The next kernel to start takes its device down.
  await worker.evaluate(() => {
    const real = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (this: GPUDevice) {
      const encoder = real.call(this);
      encoder.beginComputePass = (descriptor) => {
        GPUDevice.prototype.createCommandEncoder = real;
        Object.assign(self, { wasUsed: true });
        this.destroy();
        return GPUCommandEncoder.prototype.beginComputePass.call(encoder, descriptor);
      };
      return encoder;
    };
  });
  await open(page, squares());
  await expect(status(page)).toContainText("ready to run");
  await type(page, "// mine");
  await expect(page.getByRole("tabpanel", { name: "Controls" })).toContainText("squares");
  expect(await worker.evaluate(() => "wasUsed" in self)).toBe(false);

  await button(page, "Run").click();
  await expect(status(page)).toContainText("GPU device was lost");
  expect(await editorText(page)).toContain("// mine");
  await run(page, "GPU");
  await expect(cell(page, "3969")).toBeVisible();
});

testWithoutGpu("what browsers refuse is underlined, with no GPU to ask", async ({ page }) => {
  const text = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
fn set_both(a: ptr<function, u32>, b: ptr<function, u32>) { *a = 1; *b = 2; }
@compute @workgroup_size(1) fn main() { var x = 0u; set_both(&x, &x); data[0] = x; }`;
  await open(page, { files: { "alias.wgsl": text } });
  await expect(page.getByRole("tabpanel", { name: "Findings" })).toContainText("browsers refuse this: two pointers");
  await expect(page.locator(".squiggly-warning").first()).toBeAttached();
});

testWithoutGpu("without WebGPU the page says so, and the main job works on the simulator", async ({ page }) => {
  await mainJob(page, ["Simulator"]);
  await expect(page.getByText("No WebGPU")).toBeVisible();
  await expect(page.getByRole("radio", { name: "GPU", exact: true })).toBeDisabled();
});

testWithoutGpu("errors are underlined as they are typed, and a run names their place", async ({ page }) => {
  await open(page, squares());
  await selectText(page, "squares[id.x]");
  await page.keyboard.insertText("sqares[id.x]");
  await expect(page.locator(".squiggly-error")).toHaveCount(1);
  await button(page, "Run").click();
  await expect(status(page)).toContainText(/squares.wgsl, line 5: .*sqares/);
  await setEditorText(page, squares().files["squares.wgsl"]);
  await expect(page.locator(".squiggly-error")).toHaveCount(0);

  await showTab(page, "launch.json");
  await setEditorText(page, '{\n"buffers": { "squares": { "file": "gone.bin" } } }');
  await button(page, "Run").click();
  await expect(status(page)).toContainText(/launch.json, line 2: .*gone.bin/);
});

testWithoutGpu("an endless kernel leaves the page usable, until Stop or the step limit", async ({ page }) => {
  await open(page, ENDLESS);
  await menu(page, "Tools", "Step limit");
  await page.getByRole("radio", { name: "No limit" }).check();
  await page.keyboard.press("Escape");
  await button(page, "Run").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await type(page, " oops");
  await expect(page.locator(".squiggly-error").first()).toBeAttached();
  await button(page, "Stop").click();
  await expect(status(page)).toContainText("Stopped after");

  await setEditorText(page, ENDLESS.files["endless.wgsl"]);
  await menu(page, "Tools", "Step limit");
  await page.getByRole("radio", { name: "1,000,000 steps", exact: true }).check();
  await page.keyboard.press("Escape");
  await button(page, "Run").click();
  await expect(status(page)).toContainText("limit of 1000000 steps");
});

testWithoutGpu("a crashed or stuck worker is replaced, and nothing is lost", async ({ page, problems }) => {
  await open(page, squares());
  await type(page, "// mine");
  await (await runWorker(page)).evaluate(() => void setTimeout(() => { throw new WebAssembly.RuntimeError("unreachable"); }));
  await expect(notice(page)).toContainText("The engine crashed");
  problems.length = 0;
  await run(page, "Simulator");

  await (await runWorker(page)).evaluate(() => void setTimeout(() => { for (;;); }));
  await button(page, "Run").click();
  await button(page, "Stop").click();
  await expect(status(page)).toHaveText("Stopped");
  await run(page, "Simulator");
  expect(await editorText(page)).toContain("// mine");
});

testWithoutGpu("a million elements are a table and a heatmap", async ({ page }) => {
  await open(page, squares(1 << 20));
  await run(page, "Simulator");
  await page.getByLabel("Go to index").fill("1048575");
  await expect(page.locator("td[aria-selected]")).toHaveText(String(575 * 575));
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await page.getByRole("grid", { name: "Contents of squares" }).press("ArrowLeft");
  await expect(page.locator(".cell-bar code")).toHaveText("squares[1048574]");

  await page.getByRole("radio", { name: "Heatmap" }).check();
  await expect(page.locator(".swatch.ramp")).toContainText("998k");
  await page.getByRole("img", { name: "Heatmap of squares" }).hover();
  const [, index, value] = (await page.locator(".tooltip").innerText()).match(/squares\[(\d+)\] = (\d+)/)!;
  expect(Number(value)).toBe((Number(index) % 1000) ** 2);
});

testWithoutGpu("tables follow a buffer's type, padding and all", async ({ page }) => {
  const text = `struct Body { at: vec3f, id: i32 }
struct World { count: u32, bodies: array<Body> }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body, 2>;
@group(0) @binding(1) var<storage, read_write> world: World;
@compute @workgroup_size(1) fn main() { bodies[1] = Body(vec3f(1.5, 2, 3), -7); world.bodies[1] = bodies[1]; }`;
  await open(page, { files: { "bodies.wgsl": text }, launch: { buffers: { world: { bytes: 48 } } } });
  await run(page, "Simulator");
  const grid = page.getByRole("tabpanel", { name: "Buffers" });
  await expect(grid.getByRole("columnheader")).toHaveText(["index", "at.x", "at.y", "at.z", "id"]);
  await expect(grid.getByRole("row").last().getByRole("gridcell")).toHaveText(["1", "1.5", "2.0", "3.0", "-7"]);
  await grid.getByRole("button", { name: "world", exact: true }).click();
  await expect(grid.getByRole("row").last().getByRole("gridcell")).toHaveText(["world.bodies[1].id", "-7"]);
});

testWithoutGpu("generated WGSL and the script light up each other's lines", async ({ page }) => {
  await open(page, fromFile("tests/cases/script/group-sum.cs"));
  await button(page, "WGSL").click();
  const [source, generated] = [page.locator(".editor").first(), page.locator(".generated")];
  const litLine = async (editor: typeof source) => {
    const lit = await editor.locator(".linked-line").first().boundingBox();
    const lines = await editor.locator(".view-line").evaluateAll((all) => all.map((line) => [line.getBoundingClientRect().y, line.textContent] as const));
    return lines.find(([y]) => y === lit?.y)?.[1];
  };
  await selectText(page, "Group.Sync();");
  await expect.poll(() => litLine(generated)).toContain("Barrier");
  await generated.locator(".view-line", { hasText: "var\u00a0stride" }).click({ position: { x: 60, y: 8 } });
  await expect.poll(() => litLine(source)).toContain("stride\u00a0=\u00a0Width");
});

testWithoutGpu("the log and the transfers name their lines, and a readback in a loop is pointed out", async ({ page }) => {
  const text = `public class Loop : Script {
    uint[] data;
    [Kernel] void Bump(uint i) { data[i]++; }
    void Start() {
        data = new uint[256];
        data[0] = 10;
        for (int round = 0; round < 20; round++) {
            Dispatch(Bump, 256);
            Print($"<b>{data[0]}</b>");
        }
    }
}`;
  await open(page, { files: { "loop.cs": text } });
  await run(page, "Simulator");
  await showTab(page, "Log");
  await expect(page.locator(".log")).toContainText("<b>30</b>");
  await showTab(page, "Transfers");
  await expect(page.getByRole("row", { name: /Download/ })).toContainText(/data\s*20\s*20 KiB\s*loop.cs:9/);
  await expect(page.getByRole("tabpanel", { name: "Transfers" }).locator(".notice")).toContainText("line 9");
  await button(page, "loop.cs:9").click();
  await expect(page.locator(".cursor-place")).toContainText("Ln 9");
});

test("a browser that lacks the newest limits still gives its GPU", async ({ page, context }) => {
  const older = `
    for (const name of Object.keys(GPUSupportedLimits.prototype)) if (/In(Vertex|Fragment)Stage$/.test(name)) delete GPUSupportedLimits.prototype[name];
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      self.isOlder = true;
      const unknown = Object.keys(descriptor.requiredLimits).find((name) => !(name in this.limits));
      if (unknown) throw new DOMException("unknown limit " + unknown, "OperationError");
      return request.call(this, descriptor);
    };`;
  await context.route("**/worker.js", async (route) => route.fulfill({ contentType: "text/javascript", body: `{${older}}${await (await route.fetch()).text()}` }));
  await open(page, squares());
  await run(page, "GPU");
  expect(await (await runWorker(page)).evaluate(() => "isOlder" in self)).toBe(true);
});

test("an adapter that gives no device is not called a browser without WebGPU", async ({ page, context }) => {
  const refusing = `GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("out of queues", "OperationError"));`;
  await context.route("**/worker.js", async (route) => route.fulfill({ contentType: "text/javascript", body: refusing + (await (await route.fetch()).text()) }));
  await open(page, squares());
  await expect(page.locator(".adapter")).toContainText(/gave no device: .*out of queues/);
});

test("a browser that blocks WebGPU after a loss is said to have", async ({ page }) => {
  await open(page, squares());
  await run(page, "GPU");
  await (await runWorker(page)).evaluate(() => {
    const real = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (this: GPUDevice) {
      GPU.prototype.requestAdapter = async () => null;
      this.destroy();
      return real.call(this);
    };
  });
  await button(page, "Run").click();
  await expect(status(page)).toContainText("GPU device was lost");
  await button(page, "Run").click();
  await expect(page.locator(".adapter")).toContainText("The browser has blocked WebGPU");
  await run(page, "Simulator");
});
