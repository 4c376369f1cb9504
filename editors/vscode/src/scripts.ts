// Gives scripts a language of their own, so that they get Warpscope's services and other C# files keep theirs.

import { type Disposable, type TextDocument, languages, workspace } from "vscode";
import { SCRIPT_LANGUAGE } from "./command.ts";
import { isScript } from "./is-script.ts";

/** One that is C# again is so by the user's choice. */
const claimed = new WeakSet<TextDocument>();

export function setUpScripts(): Disposable[] {
  workspace.textDocuments.forEach(claimIfScript);
  return [workspace.onDidOpenTextDocument(claimIfScript), workspace.onDidSaveTextDocument(claimIfScript)];
}

async function claimIfScript(document: TextDocument): Promise<void> {
  if (document.languageId !== "csharp" || document.uri.scheme !== "file" || claimed.has(document)) return;
  const root = workspace.getWorkspaceFolder(document.uri)?.uri.fsPath;
  if (!(await isScript(document.uri.fsPath, root)) || document.isClosed) return;
  claimed.add(document);
  await languages.setTextDocumentLanguage(document, SCRIPT_LANGUAGE);
}
