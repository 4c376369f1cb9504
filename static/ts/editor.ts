// Monaco, as app/src/editor drives it. Everything may be called before Monaco has arrived: this module keeps
// what it was told, and Monaco catches up.

import * as assembly from "./assembly.ts";
import { type Host, type Model, type Monaco, place } from "./host.ts";
import * as ide from "./ide.ts";
import { addJson, applyTheme, OPTIONS } from "./look.ts";
import * as rename from "./rename.ts";

type View = Monaco.editor.IStandaloneCodeEditor;

interface File {
  id: number;
  name: string;
  text: string;
  language: string;
  readOnly: boolean;
}

interface Mark {
  file: number;
  range: Monaco.IRange;
  decoration?: Monaco.editor.IModelDecorationOptions;
  marker?: { severity: "error" | "warning" | "note"; message: string; code: string };
}

interface Open {
  model: Model;
  /** Decoration ids, by the owner of the marks. */
  decorations: Map<number, string[]>;
  viewState?: Monaco.editor.ICodeEditorViewState | null;
}

/** The `FileId` that stands for the generated WGSL. */
const GENERATED = 0xfffe;

let monaco: typeof Monaco | undefined;
/** The main editor, once Monaco has arrived. */
export let view: View | undefined;
let generatedView: View | undefined;
let generatedHolder: HTMLElement | undefined;
let generatedText = "";
let onEdit: (file: number, text: string) => void;
let onCall: (name: string, file: number, argument: string) => Promise<string>;
let project = 0;
let files: File[] = [];
let shown = 0;
let isDark = false;
let isSyncing = false;
let lastReveal: Parameters<typeof reveal> | undefined;
/** The line last revealed, until the user takes over: opening a pane must not push it out of view. */
let pinned: { file: number; line: number } | undefined;
const open = new Map<number, Open>();
const marks = new Map<number, Mark[]>();

let markLoaded: () => void;
export const loaded = new Promise<void>((resolve) => (markLoaded = resolve));

export function connect(edit: typeof onEdit, call: typeof onCall): void {
  onEdit = edit;
  onCall = call;
}

const fileOf = (model: Model) => Number(model.uri.query.split("-")[1]);

async function callAll<Reply>(name: string, model: Model, argument: unknown): Promise<Reply[]> {
  return JSON.parse(await onCall(name, fileOf(model), JSON.stringify(argument ?? null)));
}

export function setFiles(number: number, json: string): void {
  project = number;
  files = JSON.parse(json);
  syncModels();
}

/**
 * Monaco shows a path in its list of references, so that is the name alone. Only scripts have references, and the main
 * file's always ends as theirs do, so that its model, and with it Undo, outlives a paste in another language.
 */
function uriOf({ id, name }: File): Monaco.Uri {
  const path = id === 0 ? name.replace(/\.(wgsl|tgpu)$/i, ".cs") : name;
  return monaco!.Uri.from({ scheme: "file", path: `/${path}`, query: `${project}-${id}` });
}

function fileWithId(id: number): File | undefined {
  if (id !== GENERATED) return files.find((file) => file.id === id);
  return generatedHolder && { id, name: "generated.wgsl", text: generatedText, language: "wgsl", readOnly: true };
}

/** A file gets its model when that is first needed, since a capture may have thousands. */
function opened(id: number): Open | undefined {
  const file = open.has(id) ? undefined : fileWithId(id);
  if (monaco && file) {
    const model = monaco.editor.createModel(file.text, file.language, uriOf(file));
    model.setEOL(monaco.editor.EndOfLineSequence.LF);
    model.onDidChangeContent(() => isSyncing || onEdit(id, model.getValue()));
    open.set(id, { model, decorations: new Map() });
    for (const owner of marks.keys()) applyMarks(owner, id);
  }
  return open.get(id);
}

function syncModels(): void {
  if (!monaco) return;
  isSyncing = true;
  for (const [id, { model }] of open) {
    const file = fileWithId(id);
    if (!file || uriOf(file).toString() !== model.uri.toString()) {
      model.dispose();
      open.delete(id);
      continue;
    }
    if (model.getLanguageId() !== file.language) monaco.editor.setModelLanguage(model, file.language);
    if (model.getValue() !== file.text) replaceText(model, file.text);
  }
  isSyncing = false;
  show(shown);
}

/** Replaces only what differs, so that the cursor, the marks and undo survive. */
function replaceText(model: Model, text: string): void {
  const old = model.getValue();
  const most = Math.min(old.length, text.length);
  let before = 0;
  let after = 0;
  while (before < most && old[before] === text[before]) before++;
  while (after < most - before && old.at(-1 - after) === text.at(-1 - after)) after++;
  // Never between the halves of a surrogate pair.
  if (/[\ud800-\udbff]/.test(old[before - 1] ?? "")) before--;
  if (/[\udc00-\udfff]/.test(old[old.length - after] ?? "")) after--;
  const range = monaco!.Range.fromPositions(model.getPositionAt(before), model.getPositionAt(old.length - after));
  model.pushStackElement();
  model.pushEditOperations(null, [{ range, text: text.slice(before, text.length - after) }], () => null);
}

export function show(file: number): void {
  shown = file;
  const now = view?.getModel();
  const next = opened(file);
  if (!view || !next || now === next.model) return;
  const leaving = now && open.get(fileOf(now));
  if (leaving) leaving.viewState = view.saveViewState();
  view.setModel(next.model);
  view.restoreViewState(next.viewState ?? null);
  view.handleInitialized?.();
  view.updateOptions({ readOnly: files.find((known) => known.id === file)?.readOnly });
  void callAll("cursor", next.model, place(view.getPosition()!));
}

export function reveal(file: number, json: string, select: boolean): void {
  lastReveal = [file, json, select];
  const range: Monaco.IRange = JSON.parse(json);
  if (file !== GENERATED) {
    show(file);
    pinned = { file, line: range.startLineNumber };
  }
  const target = file === GENERATED ? generatedView : view;
  target?.revealLineInCenterIfOutsideViewport(range.startLineNumber);
  if (select) {
    target?.setSelection(range);
    target?.focus();
  }
}

export function setMarks(owner: number, json: string): void {
  marks.set(owner, JSON.parse(json));
  for (const file of open.keys()) applyMarks(owner, file);
  if (json === "[]") marks.delete(owner);
}

function applyMarks(owner: number, file: number): void {
  const { model, decorations } = open.get(file)!;
  const { Error, Warning, Info } = monaco!.MarkerSeverity;
  const severities = { error: Error, warning: Warning, note: Info };
  const here = marks.get(owner)!.filter((mark) => mark.file === file);
  const drawn = here.flatMap(({ range, decoration }) => (decoration ? [{ range, options: decoration }] : []));
  decorations.set(owner, model.deltaDecorations(decorations.get(owner) ?? [], drawn));
  const markers = here.flatMap(({ range, marker }) =>
    marker ? [{ ...range, ...marker, severity: severities[marker.severity] }] : [],
  );
  monaco!.editor.setModelMarkers(model, String(owner), markers);
}

export function setDark(dark: boolean): void {
  isDark = dark;
  if (monaco) applyTheme(monaco, dark);
}

/** Shows generated WGSL in a second, read-only editor; without a holder, ends that. */
export function setGenerated(holder: HTMLElement | undefined, text: string): void {
  if (holder !== generatedHolder) {
    generatedView?.dispose();
    generatedView = undefined;
  }
  generatedHolder = holder;
  generatedText = text;
  syncModels();
  if (!monaco || !holder) return;
  if (!generatedView) {
    const options = { ...OPTIONS, readOnly: true, glyphMargin: false, ariaLabel: "Generated WGSL" };
    const created = monaco.editor.create(holder, options);
    created.onDidChangeCursorPosition(({ position }) => {
      if (created.hasTextFocus()) void callAll("generatedCursor", created.getModel()!, place(position));
    });
    generatedView = created;
  }
  generatedView.setModel(opened(GENERATED)!.model);
}

function listen(api: typeof Monaco, main: View): void {
  main.onDidChangeCursorPosition(({ position }) => {
    // The page may be in the middle of the change that moved the cursor.
    const model = main.getModel()!;
    queueMicrotask(() => void callAll("cursor", model, place(position)));
  });
  const { GUTTER_GLYPH_MARGIN, GUTTER_LINE_NUMBERS } = api.editor.MouseTargetType;
  const onGutter = (wantsSecondary: boolean) => ({ target, event }: Monaco.editor.IEditorMouseEvent) => {
    if (target.type !== GUTTER_GLYPH_MARGIN && target.type !== GUTTER_LINE_NUMBERS) return;
    const click = { line: target.position.lineNumber, is_secondary: event.rightButton || event.shiftKey };
    if (click.is_secondary === wantsSecondary) void callAll("gutter", main.getModel()!, click);
  };
  main.onMouseDown(onGutter(false));
  // It may open a dialog, which would keep the release from Monaco.
  main.onMouseUp(onGutter(true));
  api.languages.registerHoverProvider("*", {
    async provideHover(model, position) {
      if (fileOf(model) === GENERATED) return null;
      const texts = await callAll<string | null>("hover", model, place(position));
      return { contents: texts.flatMap((value) => (value ? [{ value }] : [])) };
    },
  });
  // Go to definition, into another file.
  api.editor.registerEditorOpener({
    openCodeEditor(_source, uri, at) {
      const model = api.editor.getModel(uri);
      if (!model) return false;
      const range = at && "lineNumber" in at ? api.Range.fromPositions(at) : (at ?? new api.Range(1, 1, 1, 1));
      reveal(fileOf(model), JSON.stringify(range), true);
      void callAll("shown", model, null);
      return true;
    },
  });
}

function keepPinnedInView(editor: Monaco.editor.IStandaloneCodeEditor, holder: HTMLElement): void {
  const unpin = () => (pinned = undefined);
  for (const type of ["wheel", "pointerdown", "keydown"]) holder.addEventListener(type, unpin, { capture: true, passive: true });
  editor.onDidChangeModelContent(unpin);
  editor.onDidLayoutChange(() => {
    if (pinned?.file === shown) editor.revealLineInCenterIfOutsideViewport(pinned.line);
  });
}

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

export async function mount(holder: HTMLElement): Promise<void> {
  const asset = (name: string) => new URL(name, import.meta.url).href;
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: asset("monaco.css") });
  const styled = new Promise((resolve) => sheet.addEventListener("load", resolve));
  document.head.prepend(sheet);
  const [api]: [typeof Monaco, unknown] = await Promise.all([import(asset("monaco.js")), styled]);
  await nextTask();
  const host: Host = {
    monaco: api,
    call: async <Reply>(name: string, model: Model, argument: unknown) =>
      fileOf(model) === GENERATED ? null : ((await callAll<Reply>(name, model, argument))[0] ?? null),
    model: (file) => opened(file)?.model,
  };
  addJson(api);
  assembly.setUp(host);
  ide.setUp(host);
  rename.setUp(host);
  // Loads the grammars now: a text that is shown before its grammar is coloured only when the page is idle.
  await Promise.all(["csharp", "wgsl"].map((language) => api.editor.colorize("", language, {})));
  await nextTask();
  applyTheme(api, isDark);
  monaco = api;
  view = api.editor.create(holder, { ...OPTIONS, ariaLabel: "Source code. Ctrl+M lets Tab leave the editor." });
  listen(api, view);
  keepPinnedInView(view, holder);
  setGenerated(generatedHolder, generatedText);
  if (lastReveal?.[0] === shown) reveal(...lastReveal);
  markLoaded();
}
