// Which C# files the VS Code extension takes for scripts.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { isScript } from "../../editors/vscode/src/is-script.ts";

const SCRIPT = "public class Sum : Script { }";
const FILES = {
  "shaders/Sum.cs": SCRIPT,
  "shaders/Helpers.cs": "static class Helpers { }",
  "tools/Settings.cs": "class Settings : ScriptableObject { }",
  "game/Game.csproj": "<Project />",
  "game/source/Player.cs": SCRIPT,
};

const root = mkdtempSync(join(tmpdir(), "warpscope-"));
after(() => rmSync(root, { recursive: true }));
for (const [name, text] of Object.entries(FILES)) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
}

test("a script is one, and so is a file beside it", async () => {
  assert.equal(await isScript(join(root, "shaders/Sum.cs"), root), true);
  assert.equal(await isScript(join(root, "shaders/Helpers.cs"), root), true);
});

test("other C# is not, nor is anything in a .NET project of the workspace", async () => {
  assert.equal(await isScript(join(root, "tools/Settings.cs"), root), false);
  const player = join(root, "game/source/Player.cs");
  assert.equal(await isScript(player, root), false);
  assert.equal(await isScript(player, dirname(player)), true);
});
