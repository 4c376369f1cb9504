// `warpscope dap`, F5 without a launch.json, and "Who wrote this?".

import { basename } from "node:path";
import {
  DebugAdapterExecutable, type DebugConfiguration, DebugStackFrame, type Disposable, type WorkspaceFolder,
  commands, debug, window,
} from "vscode";
import { LANGUAGES, invocation, launchFileOf, settings } from "./command.ts";

const TYPE = "warpscope";

export function setUpDebugging(): Disposable[] {
  return [
    debug.registerDebugAdapterDescriptorFactory(TYPE, { createDebugAdapterDescriptor }),
    debug.registerDebugConfigurationProvider(TYPE, { resolveDebugConfiguration }),
    commands.registerCommand("warpscope.whoWrote", whoWrote),
  ];
}

function createDebugAdapterDescriptor(): DebugAdapterExecutable {
  const { command, args, options } = invocation("dap");
  return new DebugAdapterExecutable(command, args, options);
}

/** What the configuration leaves out comes from the settings. Without a launch.json, it is empty. */
function resolveDebugConfiguration(folder: WorkspaceFolder | undefined, given: DebugConfiguration) {
  const ofFile = given.type === undefined ? configurationOfActiveFile() : {};
  if (ofFile === undefined) {
    window.showErrorMessage("To debug with Warpscope, open a saved shader, script or assembly file.");
    return undefined;
  }
  const { defines, include, dialect } = settings(folder?.uri);
  return { cwd: folder?.uri.fsPath, defines, include, dialect, ...ofFile, ...given };
}

function configurationOfActiveFile(): DebugConfiguration | undefined {
  const document = window.activeTextEditor?.document;
  if (document?.uri.scheme !== "file" || !LANGUAGES.includes(document.languageId)) return undefined;
  const program = document.uri.fsPath;
  return {
    type: TYPE,
    request: "launch",
    name: basename(program),
    program,
    launch: launchFileOf(program),
    // Otherwise it would be over before anything is seen.
    stopOnEntry: !debug.breakpoints.some((breakpoint) => breakpoint.enabled),
  };
}

/** The Variables view's menu gives the variable. From the palette, it asks for one. */
async function whoWrote(clicked?: { variable: { evaluateName?: string } }): Promise<void> {
  const session = debug.activeDebugSession;
  if (session?.type !== TYPE) return;
  const prompt = "A variable or an element, such as data[3]";
  const expression = clicked?.variable.evaluateName ?? (await window.showInputBox({ title: "Who wrote this?", prompt }));
  if (!expression) return;

  const frameId = debug.activeStackItem instanceof DebugStackFrame ? debug.activeStackItem.frameId : undefined;
  const { found, message } = await session.customRequest("whoWrote", { expression, frameId });
  // Where it was found, the debugger has gone there.
  if (!found) window.showInformationMessage(message);
}
