//! The call around the cursor.

use super::Item;
use super::declarations::Scan;
use super::view::View;

impl View<'_> {
    /// The callee at a byte of the file, its parameters, and which of them the byte is in.
    pub fn call_at(&self, offset: u32) -> Option<(Item, Vec<String>, u32)> {
        let (opener, argument) = open_parenthesis(&self.scan, self.start + offset as usize)?;
        let callee = self.scan.callee(opener).filter(|&at| self.scan.byte(at) >= self.start)?;
        let item = self.item(callee)?;
        let parameters = parameters_of(&item)?;
        Some((item, parameters, argument))
    }
}

/// The innermost `(` that is open at an offset, and how many of its own commas stand before the offset.
fn open_parenthesis(scan: &Scan, offset: usize) -> Option<(usize, u32)> {
    let mut depth = 0;
    let mut commas = 0;
    let tokens_before = scan.tokens.partition_point(|token| token.end() <= offset);
    for at in (0..tokens_before).rev() {
        match scan.word(at) {
            ";" | "{" | "}" => break,
            "(" if depth == 0 => return Some((at, commas)),
            // The commas so far were inside an index.
            "[" if depth == 0 => commas = 0,
            "," if depth == 0 => commas += 1,
            ")" | "]" => depth += 1,
            "(" | "[" => depth -= 1,
            _ => {}
        }
    }
    None
}

fn parameters_of(item: &Item) -> Option<Vec<String>> {
    let (head, list) = item.code.split_once('(')?;
    // Otherwise the bracket is in a constant's value.
    if !head.trim_end().ends_with('>') && !head.trim_end().ends_with(&item.name) {
        return None;
    }
    let mut parameters = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, character) in list.char_indices() {
        match character {
            ',' | ')' if depth == 0 => {
                parameters.push(list[start..at].trim().to_owned());
                start = at + 1;
                if character == ')' {
                    break;
                }
            }
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ => {}
        }
    }
    parameters.retain(|parameter| !parameter.is_empty());
    Some(parameters)
}
