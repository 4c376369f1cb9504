// Colours for assembly. A word's place decides its colour, so a new instruction needs nothing here.

import type { Host } from "./host.ts";

export function setUp({ monaco }: Host): void {
  monaco.languages.register({ id: "tgpu" });
  monaco.languages.setLanguageConfiguration("tgpu", {
    comments: { lineComment: ";" },
    wordPattern: /[^\s,;:]+/,
  });
  monaco.languages.setMonarchTokensProvider("tgpu", {
    ignoreCase: true,
    tokenizer: {
      root: [
        [/^(?=\s*[^\s,;:])(\s*(?:[^\s,;:]+\s*:\s*)*)([^\s,;:]*)/, ["function", "keyword"]],
        [/;.*/, "comment"],
        [/r\d+(?![^\s,;])/, "type"],
        [/[-+]?(?:0x[\da-f]+|\d+)(?![^\s,;])/, "number"],
        [/[^\s,;]+/, "function"],
      ],
    },
  });
}
