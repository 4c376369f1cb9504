//! The values of numbers, characters and strings.

use std::num::IntErrorKind;

use warpscope_base::source::Span;

use super::ast::{Expr, ExprKind, Name, TextPiece};
use super::lexer::{Token, TokenKind};
use super::parser::Parser;
use super::quotes::{self, Hole};
use crate::ir::Value;

pub struct Number {
    pub value: Value,
    /// A suffix asks for 64 bits.
    pub wide: bool,
}

pub fn number(text: &str) -> Result<Number, String> {
    let clean = text.replace('_', "").to_ascii_lowercase();
    let (radix, rest) = match clean.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, clean.as_str()),
    };
    let suffix_letters: &[char] = if radix == 10 { &['u', 'l', 'f', 'd', 'm'] } else { &['u', 'l'] };
    let digits = rest.trim_end_matches(suffix_letters);
    let suffix = &rest[digits.len()..];

    let value = match suffix {
        "m" => return Err("`decimal` is not supported; use `double` or `float`".into()),
        "f" | "d" => real(digits, suffix),
        "" if radix == 10 && digits.contains(['.', 'e']) => real(digits, suffix),
        _ => integer(digits, radix, suffix),
    };
    let value = value.map_err(|problem| format!("`{text}` {problem}"))?;
    Ok(Number { value, wide: suffix.contains(['l', 'd']) })
}

const NOT_A_NUMBER: &str = "is not a number";

fn real(digits: &str, suffix: &str) -> Result<Value, &'static str> {
    const TOO_LARGE: &str = "is too large for its type";
    // A float is parsed as one: by way of a double it would be rounded twice.
    if suffix == "f" {
        let single: f32 = digits.parse().map_err(|_| NOT_A_NUMBER)?;
        if single.is_finite() { Ok(Value::Float(single)) } else { Err(TOO_LARGE) }
    } else {
        let double: f64 = digits.parse().map_err(|_| NOT_A_NUMBER)?;
        if double.is_finite() { Ok(Value::Double(double)) } else { Err(TOO_LARGE) }
    }
}

/// As in C#, it has the first of `int`, `uint`, `long` and `ulong` that holds it and that its suffix allows.
fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Value, &'static str> {
    let whole = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => "is too large for any integer type",
        _ => NOT_A_NUMBER,
    })?;
    Ok(match suffix {
        "" if whole <= i32::MAX as u64 => Value::Int(whole as i32),
        "" | "u" if whole <= u32::MAX.into() => Value::Uint(whole as u32),
        "" | "l" if whole <= i64::MAX as u64 => Value::Long(whole as i64),
        "" | "u" | "l" | "ul" | "lu" => Value::Ulong(whole),
        _ => return Err(NOT_A_NUMBER),
    })
}

/// The character that `text` stands for after a backslash, and the bytes that it takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let character = match text.chars().next()? {
        'u' => return code_point_escape(text, 4),
        'U' => return code_point_escape(text, 8),
        'x' => {
            return code_point_escape(
                text,
                text[1..].bytes().take(4).take_while(u8::is_ascii_hexdigit).count(),
            );
        }
        itself @ ('\\' | '\'' | '"') => itself,
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'v' => '\x0b',
        'e' => '\x1b',
        _ => return None,
    };
    Some((character, 1))
}

/// A letter and then `digits` hexadecimal digits.
fn code_point_escape(text: &str, digits: usize) -> Option<(char, usize)> {
    let code = u32::from_str_radix(text.get(1..=digits)?, 16).ok()?;
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), digits + 1))
}

impl<'s> Parser<'s> {
    /// A string or a character.
    pub(super) fn quoted(&mut self) -> Expr<'s> {
        let span = self.span();
        let token = self.bump();
        let pieces = self.text_pieces(token, span);
        if token.kind == TokenKind::String {
            return Expr::new(ExprKind::Text(pieces), span);
        }
        if let [TextPiece::Text(text)] = &pieces[..]
            && let [unit] = text.encode_utf16().collect::<Vec<_>>()[..]
        {
            return Expr::new(ExprKind::Char(unit), span);
        }
        self.error_at(span, "single quotes hold one character; put a string in double quotes");
        Expr::new(ExprKind::Error, span)
    }

    /// What stands between a token's quotes.
    fn text_pieces(&mut self, token: Token<'s>, span: Span) -> Vec<TextPiece<'s>> {
        let prefix_length = token.text.len() - token.text.trim_start_matches(['$', '@']).len();
        if let Some(quotes) = quotes::raw_quotes(token.text.as_bytes(), prefix_length) {
            return self.raw_pieces(token, prefix_length, quotes);
        }
        let is_verbatim = token.text[..prefix_length].contains('@');
        let is_interpolated = token.text[..prefix_length].contains('$');
        let mut at = token.start as usize + prefix_length + 1;
        let end = token.end() as usize - 1;

        let mut pieces = Vec::new();
        let mut text = String::new();
        while let Some(first) = self.text.get(at..end).and_then(|rest| rest.chars().next()) {
            at += first.len_utf8();
            let rest = &self.text[at..end];
            let escapes_by_doubling = match first {
                '"' => is_verbatim,
                '{' | '}' => is_interpolated,
                _ => false,
            };
            if escapes_by_doubling && rest.starts_with(first) {
                text.push(first);
                at += 1;
            } else if first == '\\' && !is_verbatim {
                let Some((character, length)) = escape(rest) else {
                    self.error_at(span, "this text has an unknown escape; write `\\\\` for a backslash");
                    continue;
                };
                text.push(character);
                at += length;
            } else if first == '{' && is_interpolated {
                let Some(hole) = quotes::hole(rest.as_bytes(), 0) else { break };
                pieces.push(TextPiece::Text(std::mem::take(&mut text)));
                pieces.push(self.interpolation(at, &hole));
                at += hole.close + 1;
            } else {
                text.push(first);
            }
        }
        pieces.push(TextPiece::Text(text));
        pieces
    }

    /// `start` is just after its `{`.
    pub(super) fn interpolation(&mut self, start: usize, hole: &Hole) -> TextPiece<'s> {
        let format = start + hole.close.min(hole.code_end + 1)..start + hole.close;
        let format = Name { text: &self.text[format.clone()], span: Span::new(self.file, format) };
        self.within(start..start + hole.code_end, |parser| {
            let value = parser.expression();
            let width = parser.optional(",", Self::expression);
            TextPiece::Hole { value, width, format }
        })
    }
}
