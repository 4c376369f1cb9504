// F2. A rename is one action: Monaco keeps a history for each file, so Undo in one is carried to the others here.

import { type Host, type Location, type Model, type Monaco, place } from "./host.ts";
import { LANGUAGES } from "./ide.ts";

/** A rename's share of one file. */
interface Share {
  model: Model;
  /** Decorations that follow the renamed words through later edits. */
  words: string[];
  /** The model's `getAlternativeVersionId` just before the rename, and just after it. */
  versions: { before: number; after: number };
}

export function setUp(host: Host): void {
  const { languages } = host.monaco;
  languages.registerRenameProvider(LANGUAGES, {
    async provideRenameEdits(model, position, text) {
      const version = model.getVersionId();
      const found = await host.call<Location[] | string>("rename", model, [place(position), text]);
      if (typeof found === "string") return { edits: [], rejectReason: found };
      if (found?.length && version === model.getVersionId()) apply(host, found, text);
      return { edits: [] };
    },
  });
}

function apply(host: Host, places: Location[], newName: string): void {
  const oldName = host.model(places[0].file)!.getValueInRange(places[0].range);
  const shares = [...new Set(places.map(({ file }) => file))].map((file): Share => {
    const model = host.model(file)!;
    const before = model.getAlternativeVersionId();
    const words = replace(model, places.filter((found) => found.file === file).map(({ range }) => range), newName);
    return { model, words, versions: { before, after: model.getAlternativeVersionId() } };
  });
  if (shares.length > 1) link(shares, oldName, newName);
}

/** As one step of the model's history. Gives decorations on the new words. */
function replace(model: Model, ranges: Monaco.IRange[], text: string): string[] {
  let written: Monaco.IRange[] = [];
  model.pushStackElement();
  model.pushEditOperations(null, ranges.map((range) => ({ range, text })), (inverses) => {
    written = inverses.map(({ range }) => range);
    return null;
  });
  model.pushStackElement();
  // The decorations do not grow with what is typed at their edges.
  return model.deltaDecorations([], written.map((range) => ({ range, options: { stickiness: 1 } })));
}

function link(shares: Share[], oldName: string, newName: string): void {
  let isRenamed = true;
  for (const share of shares) {
    share.model.onDidChangeContent(({ isUndoing, isRedoing }) => {
      const version = share.model.getAlternativeVersionId();
      const isCrossed = isRenamed ? isUndoing && version === share.versions.before : isRedoing && version === share.versions.after;
      if (!isCrossed) return;
      isRenamed = !isRenamed;
      const others = shares.filter((other) => other !== share && !other.model.isDisposed());
      const [from, to] = isRedoing ? [oldName, newName] : [newName, oldName];
      // Monaco is still in the middle of this model's step.
      queueMicrotask(() => others.forEach((other) => follow(other, from, to, isRedoing)));
    });
  }
}

/** Through the file's own history where nothing has been typed there since, and otherwise as a new edit. */
function follow(share: Share, from: string, to: string, isRedo: boolean): void {
  const { model, versions } = share;
  if (!isRedo && model.getAlternativeVersionId() === versions.after) return void model.undo();
  if (isRedo && model.getAlternativeVersionId() === versions.before && model.canRedo()) return void model.redo();
  const ranges = share.words.flatMap((id) => model.getDecorationRange(id) ?? []);
  share.words = replace(model, ranges.filter((range) => model.getValueInRange(range) === from), to);
}
