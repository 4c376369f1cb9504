// How the `warpscope` command is started, and what it reads.

import { existsSync } from "node:fs";
import { format, join, parse } from "node:path";
import { type Uri, workspace } from "vscode";

export const SCRIPT_LANGUAGE = "warpscope-script";
export const LANGUAGES = ["wgsl", "wesl", "tgpu", SCRIPT_LANGUAGE];

export interface Invocation {
  command: string;
  args: string[];
  options: { env: Record<string, string> };
}

export function settings(scope?: Uri) {
  return workspace.getConfiguration("warpscope", scope);
}

/** The `.json` of the same name, if there is one. */
export function launchFileOf(program: string): string | undefined {
  const { dir, name } = parse(program);
  const launch = format({ dir, name, ext: ".json" });
  return existsSync(launch) ? launch : undefined;
}

/** The native command that the settings name, or else the extension's own, on VS Code's Node. */
export function invocation(...args: string[]): Invocation {
  const inherited = process.env as Record<string, string>;
  const native = settings().get<string>("path");
  if (native) {
    // A command from `cargo install` has no site beside it.
    const env = { WARPSCOPE_SITE: join(__dirname, "site"), ...inherited };
    return { command: native, args, options: { env } };
  }
  const env = { ...inherited, ELECTRON_RUN_AS_NODE: "1" };
  return { command: process.execPath, args: [join(__dirname, "command.cjs"), ...args], options: { env } };
}
