//! Reads what follows `import` or `#import`, and paths in the code such as `maths::shapes::area`.

use std::ops::Range;

use warpscope_base::finding::Finding;
use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind};

use crate::context::{Result, error, too_deep};
use crate::syntax::{is_separator, is_word, text_at};

pub(crate) const MOST_SEGMENTS: usize = 64;

/// A name for an item or a module, which of the two being for its uses to show.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    /// `*` for all of a module's items.
    pub name: String,
    pub path: Vec<String>,
    /// Of the path's last segment.
    pub span: Span,
    /// It is from an `#import`.
    pub is_directive: bool,
}

impl Import {
    /// Flattens `a::{b, c::d as e}`. `whole` is the place of the statement, and `place` gives that of some bytes.
    pub fn read_all(
        tokens: &[Token],
        whole: Span,
        place: impl Fn(Range<usize>) -> Option<Span>,
    ) -> Result<Vec<Self>> {
        let span_at =
            |index: usize| tokens.get(index).and_then(|token| place(token.range())).unwrap_or(whole);
        let expected = |what: &str, index: usize| -> Finding {
            error(span_at(index), format!("expected {what} in this import"))
                .with_help("an import is such as `a::b`, or `a::{b, c::d as e}`")
        };
        let mut imports = Vec::new();
        let mut path: Vec<String> = Vec::new();
        // The length of the path at each open brace, after that which a comma goes back to outside them.
        let mut prefixes = vec![0];
        let mut index = 0;
        loop {
            if path.len().max(prefixes.len()) > MOST_SEGMENTS {
                return Err(too_deep(whole, "this import is nested", MOST_SEGMENTS));
            }
            if text_at(tokens, index) == "{" {
                prefixes.push(path.len());
                index += 1;
                continue;
            }
            let segment = tokens.get(index).filter(|token| is_segment(token) || token.text == "*");
            let segment = segment.ok_or_else(|| expected("a name", index))?.text;
            let span = span_at(index);
            index += 1;
            if !matches!(segment, "self" | "*") {
                path.push(segment.into());
            }
            if is_separator(tokens, index) {
                index += 2;
                continue;
            }
            let mut name = match path.last() {
                Some(last) if segment != "*" => last.as_str(),
                _ => "*",
            };
            if text_at(tokens, index) == "as" {
                if !is_word(tokens, index + 1) {
                    return Err(expected("a name", index + 1));
                }
                name = text_at(tokens, index + 1);
                index += 2;
            } else if is_word(tokens, index) && prefixes == [0] {
                // naga_oil's older `#import module one, other`.
                prefixes[0] = path.len();
                continue;
            }
            imports.push(Self { name: name.into(), path: path.clone(), span, is_directive: false });

            let mut has_comma = false;
            while text_at(tokens, index) == "," || (text_at(tokens, index) == "}" && prefixes.len() > 1) {
                has_comma = tokens[index].text == ",";
                if !has_comma {
                    prefixes.pop();
                }
                index += 1;
            }
            match text_at(tokens, index) {
                "" | ";" if prefixes.len() == 1 => return Ok(imports),
                _ if has_comma => path.truncate(prefixes[prefixes.len() - 1]),
                _ if prefixes.len() > 1 => return Err(expected("`,` or `}`", index)),
                _ => return Err(expected("`;`", index)),
            }
        }
    }
}

fn is_segment(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Word | TokenKind::Text)
}

/// The tokens of each `import` statement, from its keyword to its semicolon.
pub(crate) fn import_statements(tokens: &[Token]) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    let mut index = 0;
    while index < tokens.len() {
        let start = index;
        index += 1;
        if tokens[start].text == "import" && (is_word(tokens, index) || text_at(tokens, index) == "{") {
            let length = tokens[index..].iter().position(|token| token.text == ";");
            index = length.map_or(tokens.len(), |length| index + length + 1);
            statements.push(start..index);
        }
    }
    statements
}

/// Each path of more than one segment, with its bytes.
pub(crate) fn qualified_paths(tokens: &[Token]) -> Vec<(Range<usize>, Vec<String>)> {
    let mut paths = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let mut last = start;
        while is_segment(&tokens[last]) && is_separator(tokens, last + 1) && is_word(tokens, last + 3) {
            last += 3;
        }
        if last > start {
            let segments = tokens[start..=last].iter().step_by(3).map(|token| token.text.into()).collect();
            paths.push((tokens[start].start..tokens[last].end(), segments));
        }
        start = last + 1;
    }
    paths
}
