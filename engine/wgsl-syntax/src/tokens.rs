//! Splits WGSL into tokens. It never fails, so it serves text that is half typed too.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// In double quotes, on one line. Only `debugPrintf` takes one.
    Text,
    /// An operator or a bracket, as long as can be (`>>=`), or a character that WGSL does not have.
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// The bytes that a range of tokens covers. It must not be empty.
pub fn bytes(tokens: &[Token], range: Range<usize>) -> Range<usize> {
    tokens[range.start].start..tokens[range.end - 1].end()
}

/// Where one is the start of another, the longer comes first.
const OPERATORS: [&str; 21] = [
    "<<=", ">>=", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=",
];

/// What a text starts with.
#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Token(TokenKind),
    /// One character.
    Blank,
    Comment,
    UnclosedComment,
}

/// Every token, without blanks and comments.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut found = Vec::new();
    let mut start = 0;
    while let Some((piece, length)) = first_piece(&text[start..]) {
        if let Piece::Token(kind) = piece {
            found.push(Token { kind, text: &text[start..start + length], start });
        }
        start += length;
    }
    found
}

/// With its length in bytes. `None` for an empty text.
pub(crate) fn first_piece(text: &str) -> Option<(Piece, usize)> {
    let first = text.chars().next()?;
    let until = |ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    Some(match text.as_bytes() {
        _ if is_blank(first) => (Piece::Blank, first.len_utf8()),
        [b'/', b'/', ..] => (Piece::Comment, until(ends_line)),
        [b'/', b'*', ..] => match block_comment_length(text.as_bytes()) {
            Some(length) => (Piece::Comment, length),
            None => (Piece::UnclosedComment, text.len()),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (Piece::Token(TokenKind::Number), number_length(text.as_bytes()))
        }
        [b'"', ..] => (Piece::Token(TokenKind::Text), quoted_length(text)),
        _ if is_in_word(first) => (Piece::Token(TokenKind::Word), until(|character| !is_in_word(character))),
        _ => {
            let operator = OPERATORS.iter().find(|operator| text.starts_with(**operator));
            (Piece::Token(TokenKind::Symbol), operator.map_or(1, |operator| operator.len()))
        }
    })
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// What the specification allows between tokens.
pub(crate) fn is_blankspace(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\u{200e}' | '\u{200f}') || ends_line(character)
}

/// What looks blank, such as a no-break space.
fn is_blank(character: char) -> bool {
    is_blankspace(character) || character.is_whitespace() || character == '\u{feff}'
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !(character.is_ascii() || is_blank(character))
}

/// Block comments nest. `None` if it is never closed.
fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < bytes.len() {
        match &bytes[at..] {
            [b'/', b'*', ..] => {
                depth += 1;
                at += 2;
            }
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    (depth == 0).then_some(at)
}

fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: &usize| match bytes[*at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => matches!(byte, b'.' | b'_') || byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len()).find(|at| !continues(at)).unwrap_or(bytes.len())
}

fn quoted_length(text: &str) -> usize {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        match character {
            '"' if !escaped => return at + 1,
            _ if ends_line(character) => return at,
            _ => escaped = character == '\\' && !escaped,
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_vanish_and_operators_and_numbers_stay_whole() {
        let found = tokens("größe>>=/* a /* b */ c */0xe+1.5e-3f// d\r.5 v.x \"a\\\"b\"");
        let texts: Vec<_> = found.iter().map(|token| token.text).collect();
        assert_eq!(texts, ["größe", ">>=", "0xe", "+", "1.5e-3f", ".5", "v", ".", "x", "\"a\\\"b\""]);
    }
}
