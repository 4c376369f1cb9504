//! Blanks what is half typed, so that the checker can read the rest.

use std::ops::Range;

use warpscope_wgsl_syntax::parse;
use warpscope_wgsl_syntax::tokens::{Token, bytes, tokens};

/// Each costs another parse.
const MOST_REPAIRS: usize = 6;

/// All that is left keeps its place. The result may still not parse.
pub fn without_broken_statements(text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..MOST_REPAIRS {
        let Err(mistake) = parse(&text) else { break };
        let tokens = tokens(&text);
        let at = tokens.partition_point(|token| token.end() <= mistake.range.start as usize);
        let broken = broken_tokens(&tokens, at);
        if broken.is_empty() {
            break;
        }
        let broken = bytes(&tokens, broken);
        text.replace_range(broken.clone(), &" ".repeat(broken.len()));
    }
    text
}

/// From the start of the statement with a mistake at a token to the end of its block. Or the whole of such a
/// declaration.
fn broken_tokens(tokens: &[Token], at: usize) -> Range<usize> {
    // A mistake at a closing brace lies before it, if only in the header of a `for`.
    let is_at_closer = tokens.get(at).is_some_and(|token| token.text == "}");
    let before = &tokens[..if is_at_closer { at.saturating_sub(1) } else { at }];
    let start =
        before.iter().rposition(|token| matches!(token.text, ";" | "{" | "}")).map_or(0, |end| end + 1);
    let count = |brace: &str| tokens[..start].iter().filter(|token| token.text == brace).count();
    let is_in_block = count("{") > count("}");

    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            "{" => depth += 1,
            "}" if depth == 0 && is_in_block => return start..index,
            "}" => depth -= 1,
            _ => {}
        }
        if !is_in_block && depth <= 0 && matches!(token.text, ";" | "}") {
            return start..index + 1;
        }
    }
    start..tokens.len()
}
