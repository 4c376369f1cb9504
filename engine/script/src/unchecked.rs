//! Finds the code that `unchecked` covers. Integers wrap everywhere, so the word only says that it is meant.

use warpscope_base::source::{FileId, Span};

use crate::syntax::lexer;

/// Each outermost `unchecked(...)` and `unchecked { ... }`.
pub fn spans(file: FileId, text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    if !text.contains("unchecked") {
        return spans;
    }
    let mut tokens = lexer::tokens(file, text, 0..text.len(), &mut Vec::new()).into_iter();
    while let Some(keyword) = tokens.find(|token| token.text == "unchecked") {
        let mut depth = 0;
        let closing = tokens.find(|token| {
            match token.text {
                "(" | "{" => depth += 1,
                ")" | "}" => depth -= 1,
                _ => {}
            }
            depth <= 0
        });
        spans.extend(closing.map(|closing| Span { file, start: keyword.start, end: closing.end() }));
    }
    spans
}
