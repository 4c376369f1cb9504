//! Bracketed lists among tokens, and edits that keep every byte offset of a text.

use std::ops::Range;

use crate::Token;

/// What stands between a pair of parentheses.
pub struct List<'t, 'a> {
    /// None is empty.
    pub items: Vec<&'t [Token<'a>]>,
    /// The index of the `)`.
    pub closer: usize,
}

/// The list that opens at token `opener`. It cannot cross a statement's end.
pub fn list<'t, 'a>(tokens: &'t [Token<'a>], opener: usize) -> Option<List<'t, 'a>> {
    if tokens.get(opener)?.text != "(" {
        return None;
    }
    let mut items = Vec::new();
    let mut item_start = opener + 1;
    let mut open_brackets = 0;
    let mut open_templates = 0usize;
    for (index, token) in tokens.iter().enumerate().skip(opener + 1) {
        match token.text {
            ";" | "{" | "}" => return None,
            "(" | "[" => open_brackets += 1,
            ")" | "]" if open_brackets > 0 => open_brackets -= 1,
            // Only an array's template holds a comma, among those that can stand in an expression.
            "<" if tokens[index - 1].text == "array" || open_templates > 0 => open_templates += 1,
            ">" | ">>" => open_templates = open_templates.saturating_sub(token.text.len()),
            "," | ")" if open_brackets == 0 && open_templates == 0 => {
                if item_start < index {
                    items.push(&tokens[item_start..index]);
                }
                if token.text == ")" {
                    return Some(List { items, closer: index });
                }
                item_start = index + 1;
            }
            _ => {}
        }
    }
    None
}

/// The bytes from the first token to the last.
pub fn extent(tokens: &[Token]) -> Range<usize> {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.start..last.end(),
        _ => 0..0,
    }
}

pub fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}
