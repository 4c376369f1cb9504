// From an application on another origin, through its button, to the page's list of dispatches.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { transformSync } from "esbuild";

import { SITE } from "./browser.ts";
import { button, editorText, expect, expectAccessible, menu, open, type Page, ready, setEditorText, shot, status, test } from "./harness.ts";
import { saved } from "./programs.ts";

const APPLICATION = transformSync(readFileSync("tests/browser/capture/application.ts", "utf8"), { loader: "ts" }).code;
const HEAD = `<!doctype html><html lang="en"><title>Application</title><link rel="stylesheet" href="hostile.css">`;
const STRICT = { "content-security-policy": `default-src 'self'; script-src 'self' ${SITE}; require-trusted-types-for 'script'` };
const ISOLATED = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

const FILES: Record<string, () => [type: string, text: string, headers?: object]> = {
  "/": () => ["html", `${HEAD}<script src="${SITE}capture.js"></script><script type="module" src="application.js"></script>`, STRICT],
  "/isolated": () => ["html", `${HEAD}<script src="own.js"></script><script>new Worker("worker.js", { type: "module" })</script>`, ISOLATED],
  "/worker.js": () => ["javascript", `import "./own.js"; import "./application.js";`, ISOLATED],
  "/own.js": () => ["javascript", readFileSync("dist/capture.js", "utf8")],
  "/application.js": () => ["javascript", APPLICATION],
  "/hostile.css": () => ["css", "button, warpscope-capture { display: none !important; } * { font-size: 40px !important; }"],
};

const server = createServer(({ url }, response) => {
  const [type, text, headers] = FILES[url!]?.() ?? ["plain", ""];
  response.writeHead(200, { "content-type": `text/${type}`, ...headers }).end(text);
});
const origin = () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
test.beforeAll(() => new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve)));
test.afterAll(() => void server.close().closeAllConnections());

const rows = (page: Page) => page.getByRole("grid", { name: "Dispatches" }).locator("tbody tr");
const news = (page: Page) => page.locator(".debug-news");
const notices = (page: Page) => page.getByRole("region", { name: "Notices" });
const selected = (page: Page) => page.getByRole("region", { name: "Selected dispatch" }).getByRole("heading");

/** Drops a file of spaces on the page. */
const drop = (page: Page, name: string, mebibytes: number) =>
  page.evaluate(
    (file) => {
      const piece = new Blob([" ".repeat(2 ** 20)]);
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(Array.from({ length: file.mebibytes }, () => piece), file.name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    { name, mebibytes },
  );

test("a capture goes from an application's button to Check, a difference, the debugger and a cut", async ({ page: application }) => {
  await application.goto(origin());
  await button(application, "Capture options").click();
  await application.getByLabel("Submits").fill("2");
  await button(application, "Capture").click();
  await expect(application.getByRole("region", { name: "Warpscope" })).toContainText("Captured 6 dispatches");

  const [page] = await Promise.all([application.waitForEvent("popup"), button(application, "Open in Warpscope").click()]);
  await page.setViewportSize({ width: 1280, height: 720 });
  await ready(page);
  await expect(application.getByRole("region", { name: "Warpscope" })).toContainText("It is open in Warpscope");
  await expect(rows(page)).toHaveCount(6);
  await expect(rows(page).nth(1)).toContainText("<b>mirror</b>");
  await expect(rows(page).nth(2)).toContainText("totals ← numbers");
  await expect(status(page)).toContainText("ready to run");
  await expect(page.locator(".project-title")).toContainText(/Capture of 127\.0\.0\.1:\d+\s*saved/);
  expect([page.url(), await page.evaluate(() => opener)]).toEqual([SITE, null]);

  await button(page, "Check all").click();
  await expect(rows(page).nth(4)).toContainText("data-race");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("in dispatch 2 (<b>mirror</b>) and 1 more");
  await page.getByLabel("Filter the dispatches").fill("race");
  await expect(rows(page)).toHaveText([/^2/, /^5/]);
  await rows(page).nth(1).click();
  await shot(page, "capture");
  await expectAccessible(page);
  await button(page, "Debug this dispatch").click();
  await expect(status(page)).toContainText("Debugging thread 0 on line 4");
  await page.getByLabel("Filter the dispatches").fill("");

  await button(page, "First difference").click();
  await expect(status(page)).toContainText("agrees with the GPU's recorded results, which cover 6 of 6");
  await rows(page).nth(2).click();
  await setEditorText(page, (await editorText(page)).replace("+ 1000", "+ 1000 + u32(i == 9)"));
  await expect(rows(page).nth(2)).toContainText("edited");
  await button(page, "First difference").click();
  await expect(page.getByRole("group", { name: "First difference" })).toContainText("totals[9] is 1010 on the simulator and was 1009 on the GPU");
  await button(page, "Go to the store").click();
  await expect(status(page)).toContainText("Debugging thread 9 on line 4");
  await shot(page, "capture-difference");

  await page.getByRole("table", { name: "Bindings" }).getByRole("button", { name: "numbers" }).click();
  await button(page, "Who wrote this?").click();
  await expect(news(page)).toContainText(/thread 0 writes numbers\[0\] on line 6/i);
  await expect(selected(page)).toHaveText("5. <b>mirror</b>");

  await rows(page).nth(2).click();
  await button(page, "Cut out").click();
  await expect(rows(page)).toHaveText([/^1total/]);
  await button(page, "Share").click();
  await expect(notices(page)).toContainText("Link copied. It holds the application's shaders");
  await button(page, "Replay").click();
  await expect(status(page)).toContainText("Finished on the simulator");
  await button(page, "Back to the whole capture").click();
  await expect(rows(page)).toHaveCount(6);
  await expect(rows(page).nth(5)).toContainText("edited");
});

test("an isolated application downloads its worker's capture, and the page runs nothing of it unasked", async ({ page }) => {
  await page.goto(`${origin()}/isolated`);
  await button(page, "Capture options").click();
  await page.getByLabel("Submits").fill("1");
  await button(page, "Reload and capture").click();
  await expect(page.getByRole("region", { name: "Warpscope" })).toContainText(/Captured 3 dispatches.*cross-origin isolated/s);
  await expect(button(page, "Open in Warpscope")).toHaveCount(0);
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  const file = { name: download.suggestedFilename(), mimeType: "application/json", buffer: readFileSync(await download.path()) };

  // No window opened this tab, so none may give it a capture.
  await page.goto("./?capture");
  await page.evaluate((text) => postMessage(new Blob([text]), "*"), file.buffer.toString());
  await ready(page);
  await expect(notices(page)).toContainText("No capture reached this tab");
  await expect(rows(page)).toHaveCount(0);

  await drop(page, "blank.wgpuc", 1);
  await expect(notices(page)).toContainText("The capture cannot be opened: blank.wgpuc");
  await drop(page, "huge.warpscope.json", 385);
  await expect(notices(page)).toContainText("huge.warpscope.json is over the limit of 384 MiB");

  // A store that takes its time, as it does with a large capture.
  const slowStore = await page.evaluateHandle(() => {
    const { store } = warpscope;
    let finish!: () => void;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    warpscope.store = { ...store, save: (json, files) => finished.then(() => store.save(json, files)) };
    return { finish };
  });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), menu(page, "File", "Open…")]);
  await chooser.setFiles(file);
  await expect(rows(page)).toHaveCount(3);
  await expect(page.locator(".project-title small")).toHaveText("saving…");
  await slowStore.evaluate(({ finish }) => finish());
  await expect(page.locator(".project-title small")).toHaveText("saved");
  await expect(status(page)).toContainText("ready to run");
  await button(page, "Run").click();
  await expect(status(page)).toContainText("Finished on the GPU");
  await setEditorText(page, `${await editorText(page)}\n`);
  await expect(page.locator(".held-back")).toBeVisible();
});

/** One pass that doubles 1, 2, 3 and 4, laid out as WebGPU Inspector saves it. */
function inspectorFile(): Buffer {
  const code = `@group(0) @binding(0) var<storage, read> given: array<u32>;
@group(0) @binding(1) var<storage, read_write> doubled: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { doubled[i] = given[i] * 2; }`;
  const entries = [1, 2].map((__id, binding) => ({ binding, resource: { buffer: { __id } } }));
  const bufferData = [0, 1].map((index) => ({ entryIndex: index, __payloadId: index }));
  const description = JSON.stringify({
    objects: {
      1: { type: "Buffer", label: "given", descriptor: { size: 16 } },
      2: { type: "Buffer", label: "doubled", descriptor: { size: 16 } },
      3: { type: "ShaderModule", label: "double", descriptor: { code } },
      4: { type: "ComputePipeline", descriptor: { compute: { module: { __id: 3 } } } },
      5: { type: "BindGroup", descriptor: { entries } },
    },
    commands: [
      { object: 20, method: "createCommandEncoder", args: [], result: "encoder" },
      { object: "encoder", method: "beginComputePass", args: [{ label: "twice" }], result: "pass" },
      { object: "pass", method: "setPipeline", args: [{ __id: 4 }] },
      { object: "pass", method: "setBindGroup", args: [0, { __id: 5 }], bufferData },
      { object: "pass", method: "dispatchWorkgroups", args: [1] },
      { object: "pass", method: "end", args: [] },
      { object: "encoder", method: "finish", args: [], result: "commands" },
      { object: 21, method: "submit", args: [[{ __id: "commands" }]] },
    ],
    payloadTable: [[0, 16], [16, 16]],
  });
  const head = `WGPUCAP 1 ${description.length}\n${description}`;
  const payloads = new Uint32Array([1, 2, 3, 4, 2, 4, 6, 8]);
  return Buffer.concat([Buffer.from(head.padEnd(Math.ceil(head.length / 8) * 8, "\n")), Buffer.from(payloads.buffer)]);
}

test("WebGPU Inspector's file opens as a capture, which keeps an edit and its results through a reload", async ({ page }) => {
  await open(page);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), menu(page, "File", "Open…")]);
  await chooser.setFiles({ name: "frame.wgpuc", mimeType: "application/octet-stream", buffer: inspectorFile() });
  await expect(rows(page)).toHaveText([/twice/]);
  await button(page, "First difference").click();
  await expect(status(page)).toContainText("agrees with the GPU's recorded results");

  await setEditorText(page, (await editorText(page)).replace("* 2", "* 3"));
  await expect(rows(page)).toContainText("edited");
  await saved(page);
  await page.reload();
  await ready(page);
  await button(page, "First difference").click();
  await expect(page.getByRole("group", { name: "First difference" })).toContainText("doubled[0] is 3 on the simulator and was 2 on the GPU");
});
