//! The values of numbers, characters and strings.

use warpscope_base::source::Span;

use super::ast::{Expr, ExprKind, Name, TextPiece};
use super::lexer::{TokenKind, hole_end};
use super::parser::Parser;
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
    let digits =
        rest.trim_end_matches(|it| matches!(it, 'u' | 'l') || (radix == 10 && matches!(it, 'f' | 'd' | 'm')));
    let suffix = &rest[digits.len()..];
    let wrong = || format!("`{text}` is not a number");
    let value = if suffix == "m" {
        return Err("`decimal` is not supported; use `double` or `float`".into());
    } else if matches!(suffix, "f" | "d") || (radix == 10 && suffix.is_empty() && digits.contains(['.', 'e']))
    {
        match (digits.parse::<f32>(), digits.parse::<f64>().map_err(|_| wrong())?) {
            (Ok(single), _) if suffix == "f" && single.is_finite() => Value::Float(single),
            (_, double) if suffix != "f" && double.is_finite() => Value::Double(double),
            _ => return Err(format!("`{text}` is too large for its type")),
        }
    } else {
        let whole = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
            std::num::IntErrorKind::PosOverflow => format!("`{text}` is too large for any integer type"),
            _ => wrong(),
        })?;
        match suffix {
            "" if whole <= i32::MAX as u64 => Value::Int(whole as i32),
            "" | "u" if whole <= u32::MAX.into() => Value::Uint(whole as u32),
            "" | "l" if whole <= i64::MAX as u64 => Value::Long(whole as i64),
            "" | "u" | "l" | "ul" | "lu" => Value::Ulong(whole),
            _ => return Err(wrong()),
        }
    };
    Ok(Number { value, wide: suffix.contains(['l', 'd']) })
}

/// The character that follows a backslash, and the bytes that it takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let first = text.chars().next()?;
    let digits = match first {
        'u' => 4,
        'U' => 8,
        'x' => text[1..].bytes().take(4).take_while(u8::is_ascii_hexdigit).count(),
        _ => {
            return Some((
                "\n\t\r\0\\'\"\x07\x08\x0c\x0b\x1b".chars().nth("ntr0\\'\"abfve".find(first)?)?,
                1,
            ));
        }
    };
    let code = u32::from_str_radix(text.get(1..=digits)?, 16).ok()?;
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), digits + 1))
}

impl<'s> Parser<'s> {
    pub(super) fn quoted(&mut self) -> Expr<'s> {
        let (span, token) = (self.span(), self.bump());
        let prefix = &token.text[..token.text.find(['"', '\'']).unwrap_or(0)];
        let (verbatim, holes) = (prefix.contains('@'), prefix.contains('$'));
        let (mut at, end) = (token.start as usize + prefix.len() + 1, token.end() as usize - 1);
        let (mut pieces, mut text) = (Vec::new(), String::new());
        while let Some(first) = self.text.get(at..end).and_then(|it| it.chars().next()) {
            at += first.len_utf8();
            let rest = &self.text[at..end];
            match first {
                '\\' if !verbatim => match escape(rest) {
                    Some((character, length)) => {
                        text.push(character);
                        at += length;
                    }
                    None => {
                        self.error_at(span, "this text has an unknown escape; write `\\\\` for a backslash")
                    }
                },
                '"' | '{' | '}' if rest.starts_with(first) && if first == '"' { verbatim } else { holes } => {
                    text.push(first);
                    at += 1;
                }
                '{' if holes => {
                    let Some((colon, close)) = hole_end(rest.as_bytes(), 0) else { break };
                    pieces.push(TextPiece::Text(std::mem::take(&mut text)));
                    let (value, width) = self.within(at..at + colon, |parser| {
                        (parser.expression(), parser.eat(",").then(|| parser.expression()))
                    });
                    let range = at + close.min(colon + 1)..at + close;
                    let format = Name { text: &self.text[range.clone()], span: Span::new(self.file, range) };
                    pieces.push(TextPiece::Hole { value, width, format });
                    at += close + 1;
                }
                _ => text.push(first),
            }
        }
        if token.kind == TokenKind::String {
            pieces.push(TextPiece::Text(text));
            return Expr::new(ExprKind::Text(pieces), span);
        }
        match text.encode_utf16().collect::<Vec<_>>()[..] {
            [unit] => Expr::new(ExprKind::Char(unit), span),
            _ => {
                self.error_at(span, "single quotes hold one character; put a string in double quotes");
                Expr::new(ExprKind::Error, span)
            }
        }
    }
}
