// Which C# files the VS Code extension takes for scripts.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { isScript } from "../../editors/vscode/src/is-script.ts";
import { folderOf } from "./files.ts";

const SCRIPT = "public class Sum : Script { }";
const FILES = {
  "shaders/Sum.cs": SCRIPT,
  "shaders/Helpers.cs": "static class Helpers { }",
  "tools/Settings.cs": "class Settings : ScriptableObject { }",
  "game/Game.csproj": "<Project />",
  "game/source/Player.cs": SCRIPT,
};

const root = folderOf(FILES);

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
