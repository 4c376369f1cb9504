//! Questions about tokens that can be answered before the text is WGSL.

use warpscope_wgsl_syntax::tokens::{Token, TokenKind};

/// Whether a text has no sign of any dialect. This reads no tokens, so a comment may hold a false sign.
pub(crate) fn is_plain(text: &str) -> bool {
    let after = |sign: char| text.split(sign).skip(1);
    let has_condition =
        after('@').map(str::trim_start).any(|rest| rest.starts_with("if") || rest.starts_with("el"));
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let has_injection = after('{')
        .any(|rest| rest.starts_with(is_in_name) && rest.trim_start_matches(is_in_name).starts_with('}'));
    !has_condition && !has_injection && !["#", "::", "import"].iter().any(|sign| text.contains(sign))
}

/// The text of a token, or nothing past the end.
pub(crate) fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The text of the token before, or nothing at the start.
pub(crate) fn text_before<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    index.checked_sub(1).map_or("", |before| text_at(tokens, before))
}

pub(crate) fn is_word(tokens: &[Token], index: usize) -> bool {
    tokens.get(index).is_some_and(|token| token.kind == TokenKind::Word)
}

/// Whether nothing parts a token from the one before.
pub(crate) fn touches_previous(tokens: &[Token], index: usize) -> bool {
    index > 0 && tokens.get(index).is_some_and(|token| token.start == tokens[index - 1].end())
}

/// Whether `::` starts here.
pub(crate) fn is_separator(tokens: &[Token], index: usize) -> bool {
    text_at(tokens, index) == ":" && text_at(tokens, index + 1) == ":" && touches_previous(tokens, index + 1)
}

pub(crate) fn follows_separator(tokens: &[Token], index: usize) -> bool {
    index >= 2 && is_separator(tokens, index - 2)
}

/// Whether `name: type` starts here.
pub(crate) fn is_typed_name(tokens: &[Token], index: usize) -> bool {
    let starts_type = is_word(tokens, index + 2)
        || text_at(tokens, index + 2) == "#"
        || (text_at(tokens, index + 2) == "{"
            && is_word(tokens, index + 3)
            && text_at(tokens, index + 4) == "}");
    is_word(tokens, index) && text_at(tokens, index + 1) == ":" && starts_type
}

/// Whether this word is the name in a declaration, of a member or a parameter too.
pub(crate) fn is_declared_here(tokens: &[Token], index: usize) -> bool {
    let after = text_at(tokens, index + 1);
    match text_before(tokens, index) {
        "const" | "let" | "var" | "override" | "alias" => matches!(after, ":" | "=" | ";"),
        "fn" => after == "(",
        "struct" => after == "{",
        ">" if after == "=" => true,
        _ => is_typed_name(tokens, index),
    }
}

/// For each opening bracket the index of the one that closes it, or the count of tokens if none does. For any other
/// token, its own index.
pub(crate) fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => {
                closers[index] = tokens.len();
                open.push(index);
            }
            ")" | "]" | "}" => {
                if let Some(opener) = open.pop() {
                    closers[opener] = index;
                }
            }
            _ => {}
        }
    }
    closers
}
