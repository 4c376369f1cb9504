// Monaco's providers for completion, signatures, navigation and the outline. app/src/ide answers them.

import { type Host, type Location, type Model, type Monaco, place } from "./host.ts";

type Kind = keyof typeof Monaco.languages.CompletionItemKind & keyof typeof Monaco.languages.SymbolKind;

interface Completion {
  label: string;
  symbol: Kind | "Keyword";
  detail: string;
  doc: string;
}

interface Signatures {
  list: { label: string; parameters: string[]; doc: string }[];
  active: number;
  parameter: number;
}

interface Outline {
  name: string;
  symbol: Kind;
  span: Monaco.IRange;
  extent: Monaco.IRange;
  children: Outline[];
}

export const LANGUAGES = ["csharp", "wgsl", "tgpu"];
/** These also start an index or a comparison, where a list would be in the way. */
const AMBIGUOUS = /\S\s*\[$|(?<!var|ptr)<$/;

/** Where each parameter lies in its label, since two may have the same text. */
function ranges(label: string, parameters: string[]): Monaco.languages.ParameterInformation[] {
  let end = Math.max(label.search(/[( ]/), label.indexOf("("));
  return parameters.map((text) => {
    const start = Math.max(label.indexOf(text, end), end);
    end = start + text.length;
    return { label: [start, end] };
  });
}

export function setUp(host: Host): void {
  const { languages } = host.monaco;
  const located = (found: Location[] | null) =>
    (found ?? []).flatMap(({ file, range }) => {
      const uri = host.model(file)?.uri;
      return uri ? [{ uri, range }] : [];
    });
  const locate = async (name: string, model: Model, position: Monaco.IPosition) =>
    located(await host.call<Location[]>(name, model, place(position)));

  languages.registerCompletionItemProvider(LANGUAGES, {
    triggerCharacters: [".", "@", "[", "<"],
    async provideCompletionItems(model, position, { triggerCharacter }) {
      const { lineNumber, column } = position;
      if (triggerCharacter && AMBIGUOUS.test(model.getLineContent(lineNumber).slice(0, column - 1))) return null;
      const { startColumn, endColumn } = model.getWordUntilPosition(position);
      const range = { startLineNumber: lineNumber, endLineNumber: lineNumber, startColumn, endColumn };
      const found = (await host.call<Completion[]>("complete", model, place(position))) ?? [];
      const suggestions = found.map(({ label, symbol, detail, doc }, index) => ({
        label,
        kind: languages.CompletionItemKind[symbol],
        detail,
        documentation: doc ? { value: doc } : undefined,
        insertText: label,
        sortText: String(index).padStart(6, "0"),
        range,
      }));
      return { suggestions };
    },
  });

  languages.registerSignatureHelpProvider(LANGUAGES, {
    signatureHelpTriggerCharacters: ["(", ","],
    async provideSignatureHelp(model, position) {
      const found = await host.call<Signatures>("signatures", model, place(position));
      if (!found) return null;
      const signatures = found.list.map(({ label, parameters, doc }) => ({
        label,
        documentation: doc ? { value: doc } : undefined,
        parameters: ranges(label, parameters),
      }));
      return { value: { signatures, activeSignature: found.active, activeParameter: found.parameter }, dispose() {} };
    },
  });

  languages.registerDefinitionProvider(LANGUAGES, {
    provideDefinition: (model, position) => locate("definition", model, position),
  });

  languages.registerReferenceProvider(LANGUAGES, {
    provideReferences: (model, position) => locate("references", model, position),
  });

  const symbols = (list: Outline[]): Monaco.languages.DocumentSymbol[] =>
    list.map(({ name, symbol, span, extent, children }) => ({
      name,
      detail: "",
      kind: languages.SymbolKind[symbol],
      tags: [],
      range: extent,
      selectionRange: span,
      children: symbols(children),
    }));
  languages.registerDocumentSymbolProvider(LANGUAGES, {
    provideDocumentSymbols: async (model) => symbols((await host.call<Outline[]>("outline", model, null)) ?? []),
  });
}
