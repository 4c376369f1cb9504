// The VS Code extension. It starts the `warpscope` command as the language server, the debug adapter and the page's
// server, and knows nothing of shaders itself.

import type { ExtensionContext } from "vscode";
import { setUpDebugging } from "./debugging.ts";
import { setUpLanguageServer, stopLanguageServer } from "./language-server.ts";
import { setUpPage } from "./page.ts";
import { setUpScripts } from "./scripts.ts";

export function activate(context: ExtensionContext): void {
  context.subscriptions.push(...setUpLanguageServer(), ...setUpScripts(), ...setUpDebugging(), ...setUpPage());
}

export function deactivate(): Promise<void> {
  return stopLanguageServer();
}
