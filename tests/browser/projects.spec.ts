// Nothing is lost: saved projects, files, and other people's links.

import { readFileSync } from "node:fs";

import { button, editorText, expect, expectAccessible, fragment, menu, open, pack, type Page, ready, run, setEditorText, showTab, status, testWithoutGpu as test } from "./harness.ts";
import { cell, notice, openFiles, projects, saved, squares, titles, type } from "./programs.ts";

const sample = (name: string) => readFileSync(`tests/samples/${name}`, "utf8");

async function download(page: Page, entry: string): Promise<[string, Buffer]> {
  const started = page.waitForEvent("download");
  await menu(page, "File", entry);
  return [(await started).suggestedFilename(), readFileSync(await (await started).path())];
}

/** Writes to the browser's store behind the page's back. */
function plant(page: Page, stored: { record: object; data: [string, number[]][] }) {
  return page.evaluate(
    ({ record, data }) => warpscope.store.save(JSON.stringify({ ...record, revision: 1 }), data.map(([name, bytes]) => [name, new Uint8Array(bytes)])),
    stored,
  );
}

test("work survives a reload and someone's link", async ({ page }) => {
  await open(page, squares());
  await type(page, "// mine");
  await saved(page);
  await page.reload();
  await ready(page);
  expect(await editorText(page)).toContain("// mine");

  await open(page, { files: { "theirs.tgpu": "; theirs" } });
  await expect(notice(page)).toContainText("Opened from a link");
  expect(await editorText(page)).toBe("; theirs");
  await projects(page).click();
  await button(page, "Open squares.wgsl").click();
  await expect.poll(() => editorText(page)).toContain("// mine");
});

test("projects are renamed, duplicated, and deleted with undo", async ({ page }) => {
  await open(page, squares());
  await type(page, "// mine");
  await projects(page).click();
  await page.getByLabel("Name of squares.wgsl").fill("<i>Homework</i>");
  await page.keyboard.press("Enter");
  await button(page, "Duplicate <i>Homework</i>").click();
  await expect.poll(() => titles(page)).toEqual(["<i>Homework</i>", "<i>Homework</i> (copy)"]);
  await button(page, "Delete <i>Homework</i> (copy)").click();
  await button(page, "Delete <i>Homework</i>").click();
  await expect.poll(() => titles(page)).toEqual([]);
  await button(page, "Undo").click();
  await expect.poll(() => titles(page)).toEqual(["<i>Homework</i>"]);
  await expectAccessible(page);
  await saved(page);
  await page.reload();
  await ready(page);
  expect(await editorText(page)).toContain("// mine");
  await projects(page).click();
  await expect.poll(() => titles(page)).toEqual(["<i>Homework</i>"]);
});

test("two tabs on one project keep both versions", async ({ page, context }) => {
  await open(page, squares());
  await type(page, "// both");
  await saved(page);
  const other = await context.newPage();
  await open(other);
  await type(other, " second");
  await saved(other);
  await type(page, " first");
  await expect(notice(page)).toContainText("changed in another tab");
  await saved(page);
  for (const [tab, ending] of [[page, "// both first"], [other, "// both second"]] as const) {
    await tab.reload();
    await ready(tab);
    expect((await editorText(tab)).endsWith(ending)).toBe(true);
  }
});

test("a full store is reported, and the work is saved once there is room", async ({ page }) => {
  await open(page, squares());
  await page.evaluate(() => {
    const put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    addEventListener("room", () => (IDBObjectStore.prototype.put = put));
  });
  await type(page, "// mine");
  await expect(notice(page)).toContainText("storage is full");
  await expect(projects(page)).toContainText("not saved");
  await page.evaluate(() => dispatchEvent(new Event("room")));
  await type(page, "!");
  await saved(page);
  await expect(notice(page)).toHaveCount(0);
  await page.reload();
  await ready(page);
  expect(await editorText(page)).toContain("// mine!");
});

test("with storage blocked the page works, keeps the work in the tab, and warns before leaving", async ({ page }) => {
  await page.addInitScript(() => {
    for (const name of ["indexedDB", "localStorage"]) {
      Object.defineProperty(window, name, { get() { throw new DOMException("blocked", "SecurityError"); } });
    }
  });
  await open(page, squares());
  await type(page, "// mine");
  await expect(notice(page)).toContainText("blocks its storage");
  await menu(page, "File", "New script");
  await run(page, "Simulator");
  await projects(page).click();
  await button(page, "Open squares.wgsl").click();
  await expect.poll(() => editorText(page)).toContain("// mine");
  const warning = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await warning).type()).toBe("beforeunload");
  await (await warning).accept();
});

test("the first version of a link, a project file and a saved project opens", async ({ page }) => {
  const expectSample = async () => {
    await expect(projects(page)).toContainText("Doubler ✓");
    await run(page, "Simulator");
    await expect(cell(page, "42")).toBeVisible();
    await expect(cell(page, "1000")).toBeVisible();
    await menu(page, "File", "New assembly");
  };
  await page.goto(`./${sample("v1.link").trim()}`);
  await expectSample();
  await plant(page, JSON.parse(sample("v1.saved.json")));
  await projects(page).click();
  await button(page, "Open Doubler ✓").click();
  await expectSample();
  await openFiles(page, { "v1.warpscope.json": sample("v1.warpscope.json") });
  await expectSample();
});

test("a project of a newer version is refused and left as it is", async ({ page }) => {
  await open(page, squares());
  const record = { id: "next", title: "From the future", modified: Date.now(), json: '{"warpscope":2}' };
  await plant(page, { record, data: [] });
  await page.goto("./");
  await expect(notice(page)).toContainText("newer Warpscope");
  await ready(page);
  await type(page, "// mine");
  await saved(page);
  const [stored] = await page.evaluate(() => warpscope.store.load("next"));
  expect(JSON.parse(stored!)).toEqual({ ...record, revision: 1 });
});

test("a bad link names its fault, and the open project stays", async ({ page }) => {
  await open(page, squares());
  const good = fragment(squares());
  const many = Object.fromEntries(Array.from({ length: 4097 }, (_, index) => [`${index}.cs`, ""]));
  const faults = {
    "cut short": good.slice(0, -20),
    "newer Warpscope": "#v2.4.AAAA",
    "characters were changed": `${good.slice(0, 40)}AAAA${good.slice(44)}`,
    "limit of 32 MiB": pack(" ".repeat(40 << 20)),
    "limit of 4 MiB": fragment({ files: { "big.cs": " ".repeat(5 << 20) } }),
    "4097 files": fragment({ files: many }),
  };
  for (const [message, link] of Object.entries(faults)) {
    await page.goto(`./${link}`);
    await expect(notice(page)).toContainText(message);
    expect(await editorText(page)).toContain("squares[id.x]");
  }
});

test("a link's program that is nested too deep or asks for too much is refused", async ({ page }) => {
  const deep = (inner: string) => `${"(".repeat(5000)}${inner}${")".repeat(5000)}`;
  const programs = [
    [{ files: { "deep.cs": `class A : Script { void Start() { int x = ${deep("1")}; } }` } }, /deep|nest/],
    [{ files: { "deep.wgsl": `const x = ${deep("1")};` } }, /deep|nest/],
    [{ ...squares(), launch: { buffers: { squares: { length: 900_000_000 } } } }, /limit|allows|maxStorage/],
    [{ files: { "big.cs": "class A : Script { void Start() { var x = new float[2000000000]; x[0] = 1; } }" } }, /limit/],
  ] as const;
  for (const [project, message] of programs) {
    await open(page, project);
    await expect(status(page)).toContainText("ready to run");
    await button(page, "Run").click();
    await expect(status(page)).toContainText(message);
  }
});

test("files of a project are opened, added, renamed and downloaded", async ({ page }) => {
  const library = "public class Twice : Library { public int Of(int x) => 2 * x; }\r\n";
  const main = "\ufeffpublic class Main : Script\r\n{\r\n    Twice twice;\r\n    void Start() { Print(twice.Of(21)); }\r\n}\r\n";
  await open(page, squares());
  await openFiles(page, { "a-twice.cs": library, "MAIN.CS": main });
  await expect(page.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveText(["MAIN.CS", "a-twice.cs", "launch.json"]);
  await expect(page.locator(".log")).toHaveText("42");
  await showTab(page, "a-twice.cs");
  await setEditorText(page, library.replace("2 *", "3 *"));
  await button(page, "Add or rename files").click();
  await page.getByLabel("Name of a-twice.cs").fill("twice.txt");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("A name ends with");
  await button(page, "Remove a-twice.cs").click();
  await button(page, "Undo").click();
  await page.getByLabel("Name of a-twice.cs").fill("thrice.cs");
  await page.keyboard.press("Enter");
  await button(page, "Close").click();
  await showTab(page, "thrice.cs");
  const [name, text] = await download(page, "Download this file");
  expect([name, text.includes("3 * x")]).toEqual(["thrice.cs", true]);

  const whole = Object.fromEntries([await download(page, "Download project")]);
  await menu(page, "File", "New WGSL");
  await openFiles(page, whole);
  await expect(page.locator(".log")).toHaveText("63");
  await openFiles(page, { "wide.cs": Buffer.from(main, "utf16le") });
  await expect(notice(page)).toContainText("wide.cs is not UTF-8");
});

test("each kind of new project runs", async ({ page }) => {
  await open(page, squares());
  for (const kind of ["New script", "New WGSL", "New assembly"]) {
    await menu(page, "File", kind);
    await run(page, "Simulator");
    await expect(page.getByRole("gridcell", { name: /^9(\.0)?$/ })).toBeVisible();
  }
});
