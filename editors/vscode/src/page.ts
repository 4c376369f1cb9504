// `warpscope open`, for as long as the window lasts: one for each file that was opened in the page.

import { type ChildProcess, spawn } from "node:child_process";
import { dirname } from "node:path";
import { Disposable, Uri, commands, env, window, workspace } from "vscode";
import { invocation, launchFileOf, settings } from "./command.ts";

const ADDRESS = /(http:\S+)\s/;

interface Server {
  child: ChildProcess;
  address: Promise<string>;
}

/** By their arguments, so that changed settings get another. */
const servers = new Map<string, Server>();

export function setUpPage(): Disposable[] {
  const stopAll = () => servers.forEach(({ child }) => child.kill());
  return [commands.registerCommand("warpscope.open", openInPage), new Disposable(stopAll)];
}

/** The editor's button gives the file. From the palette, it is the active one. */
async function openInPage(file = window.activeTextEditor?.document.uri): Promise<void> {
  if (file?.scheme !== "file") throw new Error("To open a program in the page, save it first.");
  const args = ["open", file.fsPath, "--no-browser", ...optionsFor(file)];
  const key = JSON.stringify(args);
  let server = servers.get(key);
  if (server === undefined) {
    server = startServer(args, workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath));
    server.child.on("close", () => servers.delete(key));
    servers.set(key, server);
  }
  // VS Code opens it, and not the command, which may run on another machine than the user's browser.
  await env.openExternal(Uri.parse(await server.address));
}

function optionsFor(file: Uri): string[] {
  const { defines, include, dialect } = settings(file);
  const launch = launchFileOf(file.fsPath);
  return [
    ...(launch ? [`--launch=${launch}`] : []),
    ...Object.entries(defines).map(([name, value]) => `-D${name}=${value}`),
    ...include.map((folder: string) => `-I${folder}`),
    ...(dialect ? [`--dialect=${dialect}`] : []),
  ];
}

function startServer(words: string[], cwd: string): Server {
  const { command, args, options } = invocation(...words);
  const child = spawn(command, args, { ...options, cwd });
  const address = new Promise<string>((resolve, reject) => {
    let output = "";
    let errors = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
      const match = ADDRESS.exec(output);
      if (match) resolve(match[1]);
    });
    child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
    child.on("error", reject);
    child.on("close", (status) => reject(new Error(errors || `warpscope open ended with status ${status}`)));
  });
  return { child, address };
}
