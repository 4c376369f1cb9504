// The site away from a desk and a network: offline, updated, embedded, small, by keyboard.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { context as esbuild } from "esbuild";

import { PORT } from "./browser.ts";
import { firstVisitBytes } from "./download.ts";
import { button, editorText, expect, expectAccessible, fragment, menu, open, ready, run, status, testWithoutGpu as test } from "./harness.ts";
import { cell, notice, saved, squares, type } from "./programs.ts";

const buildIn = (site: string) => readdirSync(site).find((name) => name.startsWith("assets-"))!;

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("after one visit it updates cleanly, and works with the server gone", async ({ page }, { outputDir }) => {
    const site = join(outputDir, "course/gpu");
    cpSync("dist", site, { recursive: true });
    const server = await esbuild({});
    const { port } = await server.serve({ servedir: outputDir, host: "127.0.0.1", port: PORT + 1000 });
    const address = `http://127.0.0.1:${port}/course/gpu/`;
    try {
      await page.goto(address + fragment(squares()));
      await ready(page);
      await type(page, "// mine");
      await saved(page);
      await page.waitForFunction(() => navigator.serviceWorker.controller);

      const old = buildIn(site);
      renameSync(join(site, old), join(site, "assets-0123456789"));
      for (const file of ["index.html", "service-worker.js"].map((name) => join(site, name))) {
        writeFileSync(file, readFileSync(file, "utf8").replaceAll(old, "assets-0123456789"));
      }
      await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
      await expect(notice(page)).toContainText("A new version");
      await run(page, "Simulator");
    } finally {
      await server.dispose();
    }

    await Promise.all([page.waitForEvent("load"), button(page, "Reload").click()]);
    await ready(page);
    await expect(page.locator("script[src]")).toHaveAttribute("src", /assets-0123456789/);
    expect(await editorText(page)).toContain("// mine");
    await run(page, "Simulator");
    await expect(cell(page, "3969")).toBeVisible();
    await page.goto(`${address}manual/page.html`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("The page");
  });
});

test("the release's archive runs where it is unpacked", async ({ page }) => {
  const folder = ".build/unpacked";
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  execFileSync("tar", ["-xzf", ".build/warpscope-site.tar.gz", "-C", folder]);
  await page.goto(`../${folder}/warpscope/`);
  await expect(status(page)).toContainText("Finished on the simulator");
});

test("the page paints and runs before Monaco arrives", async ({ page }) => {
  const held = new Promise<() => Promise<void>>((resolve) => void page.route("**/monaco.js", (route) => resolve(() => route.continue())));
  await page.goto("./");
  await expect(status(page)).toContainText("Finished on the simulator");
  await expect(page.locator(".monaco-editor")).toHaveCount(0);
  await (await held)();
  await ready(page);
  expect(await editorText(page)).toContain("class Ripples");
});

test("the page paints, and its editor works, before the engine arrives", async ({ page }) => {
  const held = new Promise<() => Promise<void>>((resolve) => void page.route("**/warpscope-worker_bg.wasm", (route) => resolve(() => route.continue())));
  await page.goto(`./${fragment(squares())}`);
  await expect(page.locator(".view-line").first()).toBeVisible();
  await type(page, "// typed early");
  await button(page, "Run").click();
  await expect(status(page)).not.toContainText("Finished");
  await (await held)();
  await expect(status(page)).toContainText("Finished on the simulator");
  expect(await editorText(page)).toContain("// typed early");
});

test("a first visit downloads under 6 MB, gzipped", () => {
  expect(firstVisitBytes()).toBeLessThan(6e6);
});

test("the content security policy refuses inline scripts", async ({ page, problems }) => {
  await open(page, squares());
  const refused = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
      }),
  );
  expect(refused).toBe("script-src-elem");
  await expect(page).not.toHaveTitle("ran");
  problems.length = 0;
});

test("its embed code works in another page, and saves nothing", async ({ page }) => {
  await open(page, squares());
  await menu(page, "File", "Copy embed code");
  await expect(status(page)).toHaveText("Embed code copied");
  const code = await page.evaluate(() => navigator.clipboard.readText());
  writeFileSync(".build/blog.html", `<!doctype html><body style="width: 760px">${code}</body>`);
  await page.goto("../.build/blog.html");
  const frame = page.frameLocator("iframe");
  await frame.locator(".view-line").first().click();
  await page.keyboard.press("End");
  await page.keyboard.type(" // mine");
  await frame.getByRole("button", { name: "Run", exact: true }).click();
  await expect(frame.getByRole("status")).toContainText("Finished on the simulator");
  await expect(frame.getByRole("button", { name: "File", exact: true })).toBeHidden();
  const opened = page.context().waitForEvent("page");
  await frame.getByRole("button", { name: "Open in Warpscope" }).click();
  await ready(await opened);
  expect(await editorText(await opened)).toContain("// mine");
  expect(await (await opened).evaluate(() => warpscope.store.list())).toBe("[]");
});

for (const [width, height] of [[1024, 700], [390, 800]]) {
  test(`at ${width} pixels the bar fits, and a link can be read and run`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await open(page, squares());
    for (const name of ["File", "Run", "Debug", "Check", "Share"]) await expect(button(page, name)).toBeInViewport({ ratio: 1 });
    await expect(page.locator(".view-line", { hasText: "squares[id.x]" })).toBeInViewport();
    await run(page, "Simulator");
    await cell(page, "4").scrollIntoViewIfNeeded();
    await expect(cell(page, "4")).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("it works by keyboard alone", async ({ page }) => {
  const tabTo = async (selector: string) => {
    for (let presses = 0; !(await page.evaluate((wanted) => document.activeElement!.matches(wanted), selector)); presses++) {
      expect(presses).toBeLessThan(80);
      await page.keyboard.press("Tab");
    }
  };
  await open(page, squares());
  await tabTo(".menu > button");
  for (const key of ["Enter", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog", { name: "Projects" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(button(page, "File")).toBeFocused();

  await tabTo(".monaco-editor *");
  await page.keyboard.press("Control+Enter");
  await expect(status(page)).toContainText("Finished");
  await page.keyboard.press("Control+m");
  await tabTo(".dock.output [role=grid]");
  for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await expect(page.locator(".cell-bar code")).toHaveText("squares[9]");

  await page.keyboard.press("F1");
  await expect(page.getByLabel("Find a command")).toBeFocused();
  await page.keyboard.type("copy link");
  await page.keyboard.press("Enter");
  await expect(notice(page)).toContainText("Link copied");
  await expectAccessible(page);
});

test("the manual opens from the page, and all its links lead somewhere", async ({ page, context }) => {
  await open(page, squares());
  const opened = context.waitForEvent("page");
  await menu(page, "Help", "Manual");
  const manual = await opened;
  await manual.getByRole("navigation").getByRole("link", { name: "The page" }).click();
  await expect(manual.getByRole("heading", { level: 1 })).toHaveText("The page");
  await expectAccessible(manual);

  const files = readdirSync("dist/manual", { recursive: true, encoding: "utf8" });
  const broken = files.filter((name) => name.endsWith(".html")).flatMap((name) => {
    const links = readFileSync(`dist/manual/${name}`, "utf8").matchAll(/(?:<a href|<img src)="([^":#]*)(?:#([^"]*))?"/g);
    const isBroken = (file: string, anchor?: string) =>
      !file.startsWith("..") && (!files.includes(file) || (anchor && !readFileSync(`dist/manual/${file}`, "utf8").includes(`id="${anchor}"`)));
    return [...links].filter(([, file, anchor]) => isBroken(file || name, anchor)).map(([link]) => `${name}: ${link}`);
  });
  expect(broken).toEqual([]);
});
