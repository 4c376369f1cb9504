// `warpscope lsp`, from the moment that a file of its languages is open.

import { type Disposable, commands, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { LANGUAGES, invocation, settings } from "./command.ts";

let client: LanguageClient | undefined;

export function setUpLanguageServer(): Disposable[] {
  startIfNeeded();
  return [
    workspace.onDidOpenTextDocument(startIfNeeded),
    commands.registerCommand("warpscope.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("warpscope.path")) await restart();
    }),
  ];
}

export async function stopLanguageServer(): Promise<void> {
  const stopping = client;
  client = undefined;
  // It throws for a server that never started, of which the user has been told.
  await stopping?.dispose().catch(() => {});
}

async function restart(): Promise<void> {
  await stopLanguageServer();
  startIfNeeded();
}

function startIfNeeded(): void {
  const isNeeded = workspace.textDocuments.some((document) => LANGUAGES.includes(document.languageId));
  if (client !== undefined || !isNeeded) return;

  client = new LanguageClient("warpscope", "Warpscope", invocation("lsp"), {
    documentSelector: LANGUAGES.map((language) => ({ language, scheme: "file" })),
    initializationOptions: settings,
    synchronize: { configurationSection: "warpscope" },
  });
  // The client shows its own message where the command cannot be started.
  client.start().catch(() => {});
}
