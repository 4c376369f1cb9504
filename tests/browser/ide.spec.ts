import { readdirSync, readFileSync } from "node:fs";

import type { Monaco } from "../../static/ts/host.ts";
import { button, editorPoint, editorText, expect, open, type Page, selectText, setEditorText, status, test, testWithoutGpu } from "./harness.ts";

const MAIN = `public class Orbit : Script
{
    Body[] bodies = new Body[4];
    /// Half of a value.
    float Half(float value, int times = 1) => value / 2;
    [Kernel] void Move(uint i) => bodies[i].mass = Half(i);
    void Start()
    {
        Dispatch(Move, 4);
        Print(Half(bodies[2].mass));
        // here
    }
}`;
const BODY = "struct Body { public float3 position; public float mass; }";

const suggestions = (page: Page) => page.locator(".suggest-widget.visible");

const generatedText = (page: Page): Promise<string> =>
  page.evaluate(async () => {
    const boot = document.querySelector<HTMLScriptElement>("script[src]")!.src;
    const monaco: typeof Monaco = await import(new URL("monaco.js", boot).href);
    return monaco.editor.getModels().find((model) => model.uri.path === "/generated.wgsl")?.getValue() ?? "";
  });

async function hoverAt(page: Page, line: number, column: number) {
  const { x, y } = await editorPoint(page, line, column);
  await page.mouse.move(x, y);
  return page.locator(".monaco-hover:not(.hidden)");
}

testWithoutGpu("the page's classes leave the editor's own widgets alone", async ({ page }) => {
  await open(page, { files: { "orbit.cs": MAIN } });
  await expect(await hoverAt(page, 3, 7)).toContainText("View Problem");
  await selectText(page, "// here");
  await page.keyboard.press("Control+f");
  await page.getByRole("textbox", { name: "Find" }).clear();
  const strays = await page.evaluate(() => {
    const { cssRules } = [...document.styleSheets].find((sheet) => sheet.href?.endsWith("/style.css"))!;
    const selectors = [...cssRules].flatMap((rule) => (rule instanceof CSSStyleRule ? [rule.selectorText] : []));
    const parts = [...document.querySelectorAll(":is(.find-widget, .monaco-hover) *")];
    return selectors.filter((selector) => selector.startsWith(".") && parts.some((part) => part.matches(selector)));
  });
  expect(strays).toEqual([]);
});

testWithoutGpu("a script has hover, completion, signatures, rename, definitions and an outline", async ({ page }) => {
  await open(page, { files: { "orbit.cs": MAIN, "body.cs": BODY } });
  const hover = await hoverAt(page, 10, 16);
  await expect(hover).toContainText("Half of a value.");
  await expect(hover).toContainText("Runs on the CPU and the GPU.");
  await page.mouse.move(0, 0);

  await selectText(page, "// here");
  await page.keyboard.type("Half(");
  await expect(page.locator(".parameter-hints-widget .parameter.active")).toHaveText("float value");
  await page.keyboard.insertText("bodies[0]");
  await page.keyboard.type(".");
  await expect(suggestions(page)).toContainText("position");
  await page.keyboard.type("ma");
  await expect(suggestions(page)).not.toContainText("position");
  await page.keyboard.press("Tab");
  await page.keyboard.type(");");
  await expect.poll(() => editorText(page)).toContain("Half(bodies[0].mass);");

  await selectText(page, "mass");
  await page.keyboard.press("F2");
  await expect(page.locator(".rename-box input")).toBeFocused();
  await page.keyboard.type("weight");
  await page.keyboard.press("Enter");
  await expect.poll(() => editorText(page)).toContain("Half(bodies[0].weight);");

  await page.keyboard.press("Control+Shift+O");
  await expect(page.locator(".quick-input-list")).toContainText("Move");
  await page.keyboard.press("Escape");

  await selectText(page, "weight");
  await page.keyboard.press("F12");
  await expect.poll(() => editorText(page)).toBe(BODY.replace("mass", "weight"));
});

testWithoutGpu("a hover lays out a struct, also after an edit", async ({ page }) => {
  const text = "struct Body { id: u32, at: vec3f }\n@compute @workgroup_size(1) fn main() {}";
  await open(page, { files: { "body.wgsl": text } });
  await expect(await hoverAt(page, 1, 9)).toContainText(/Size 32 bytes, alignment 16.*\(padding\)/s);
  await page.mouse.move(0, 0);
  await setEditorText(page, text.replace("vec3f", "f32"));
  await expect(await hoverAt(page, 1, 9)).toContainText("Size 8 bytes, alignment 4");
});

testWithoutGpu("assembly has rename and an outline", async ({ page }) => {
  await open(page, { files: { "skip.tgpu": "JMP done\nMUL R0, R7, R7\ndone: ST R7, R0\n" } });
  await selectText(page, "done");
  await page.keyboard.press("F2");
  await expect(page.locator(".rename-box input")).toBeFocused();
  await page.keyboard.type("store");
  await page.keyboard.press("Enter");
  await expect.poll(() => editorText(page)).toBe("JMP store\nMUL R0, R7, R7\nstore: ST R7, R0\n");
  await page.keyboard.press("Control+Shift+O");
  await expect(page.locator(".quick-input-list")).toContainText("store");
});

testWithoutGpu("WGSL has hover, rename and completion, across its files", async ({ page }) => {
  const text = `@compute @workgroup_size(1) fn main(@builtin(local_invocation_id) id: vec3u) {
  workgroupBarrier();
  let a = id;
  _ = twice(1);
}
#include "b.wgsl"`;
  const header = "fn twice(x: i32) -> i32 { return 2 * x; }";
  await open(page, { files: { "a.wgsl": text, "b.wgsl": header } });
  await expect(await hoverAt(page, 2, 5)).toContainText("orders its workgroup memory only");
  await page.mouse.move(0, 0);

  await selectText(page, "twice");
  await page.keyboard.press("F2");
  await expect(page.locator(".rename-box input")).toBeFocused();
  await page.keyboard.type("doubled");
  await page.keyboard.press("Enter");
  await expect.poll(() => editorText(page)).toContain("doubled(1)");

  await selectText(page, "= id");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.type(".");
  await expect(suggestions(page)).toContainText("xyz");
  await page.keyboard.press("Escape");

  await selectText(page, "doubled");
  await page.keyboard.press("F12");
  await expect.poll(() => editorText(page)).toBe(header.replace("twice", "doubled"));
});

test("the browser's compiler takes the WGSL of every language test, and its assertions hold", async ({ page }) => {
  // A software adapter takes seconds to compile these kernels.
  test.setTimeout(300_000);
  const folder = "engine/service/tests/language";
  const read = (path: string) => readFileSync(`${folder}/${path}`, "utf8");
  const kernel = "[Kernel(1)] void Launch(int i) => Check(i + 1); public void Run() => Dispatch(Launch, 1);";
  // Each becomes a library of one script, so that the page opens once.
  const checks = readdirSync(`${folder}/both`).map((file) => `Library { ${read(`both/${file}`)} ${kernel} }`);
  const classes = checks.map((library, at) => `class Part${at} : ${library}`);
  const programs = ["kernels", "loops"].map((name) => read(`programs/${name}.cs`).replace(": Script", ": Library"));
  const fields = [...checks.keys()].map((at) => `Part${at} part${at} = new();`).join(" ");
  const calls = [...checks.keys()].map((at) => `part${at}.Run();`).join(" ");
  const script = `class All : Script { ${fields} Kernels kernels = new(); Loops loops = new();
    void Start() { ${calls} kernels.Start(); loops.Start(); } }`;
  await open(page, { files: { "all.cs": [script, ...classes, ...programs].join("\n") } });
  await page.getByRole("radio", { name: "GPU", exact: true }).check();
  await button(page, "Run").click();
  await expect(status(page)).toContainText("Finished on the GPU", { timeout: 200_000 });
  await page.getByRole("tab", { name: /^Log/ }).click();
  await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText("500 3 9 27");
  await page.getByRole("tab", { name: /^Findings/ }).click();
  await expect(page.getByRole("tabpanel", { name: "Findings" })).not.toContainText(/assert/i);
});

test("the browser's compiler takes the WGSL of every shipped script", async ({ page }) => {
  test.slow();
  await open(page, { files: { "main.cs": "class First : Script { [Kernel] void Nothing(uint i) {} }" } });
  await button(page, "WGSL").click();
  await expect.poll(() => generatedText(page)).toContain("Nothing");
  const paths = readdirSync("shaders", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".cs"));
  const shaders: [string, string][] = [];
  for (const path of paths) {
    const text = readFileSync(`shaders/${path}`, "utf8");
    if (!/class \w+ : Script/.test(text)) continue;
    // A script that did not compile would leave the last one's WGSL.
    const last = await generatedText(page);
    await setEditorText(page, text);
    await expect.poll(() => generatedText(page), { message: path, intervals: [100] }).not.toBe(last);
    shaders.push([path, await generatedText(page)]);
  }
  expect(shaders.length).toBeGreaterThan(20);
  const errors = await page.evaluate(async (all) => {
    const device = await (await navigator.gpu.requestAdapter())!.requestDevice({ requiredFeatures: ["subgroups"] });
    const found = [];
    for (const [path, code] of all) {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      found.push(...messages.filter((message) => message.type === "error").map((message) => `${path}:${message.lineNum}: ${message.message}`));
    }
    return found;
  }, shaders);
  expect(errors).toEqual([]);
});
