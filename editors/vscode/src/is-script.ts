// Tells Warpscope's scripts from other C#.

import { readFile, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";

const SCRIPT_CLASS = /\bclass\s+\w+\s*:\s*Script\b/;
const DOTNET_PROJECT = /\.csproj$/i;
const CSHARP = /\.cs$/i;

/**
 * A class derives from `Script` in the file or in one beside it, and no .NET project holds it: game engines have classes
 * of that name too. `root` is the highest folder to look for a project in; without one, it looks in them all.
 */
export async function isScript(file: string, root?: string): Promise<boolean> {
  const folder = dirname(file);
  if (await isInProject(folder, root)) return false;
  for (const name of await namesIn(folder)) {
    if (!CSHARP.test(name)) continue;
    const text = await readFile(join(folder, name), "utf8").catch(() => "");
    if (SCRIPT_CLASS.test(text)) return true;
  }
  return false;
}

async function isInProject(folder: string, root?: string): Promise<boolean> {
  if ((await namesIn(folder)).some((name) => DOTNET_PROJECT.test(name))) return true;
  const isHighest = folder === root || dirname(folder) === folder;
  return !isHighest && isInProject(dirname(folder), root);
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
