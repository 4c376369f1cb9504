// The part of Monaco that the page uses. It is bundled by itself, and loaded after the first paint.

import "monaco-editor/features/register.all";
import "monaco-editor/languages/definitions/csharp/register";
import "monaco-editor/languages/definitions/wgsl/register";

export * from "monaco-editor/editor";
