//! Splits text into tokens, and applies `#if`.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    String,
    Char,
    /// `>>` is two of them, for the sake of `A<B<C>>`.
    Sign,
    /// A whole `#pragma acc` line.
    Pragma,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub start: u32,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }
}

const LONG_SIGNS: [&str; 23] = [
    "<<=", "??=", "=>", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "<<", "??", "..", "->",
];

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

struct Lexer<'s, 'f> {
    file: FileId,
    text: &'s str,
    at: usize,
    findings: &'f mut Vec<Finding>,
    symbols: Vec<&'s str>,
    /// For each open `#if`: whether its present branch is on, and whether no later one can be.
    conditions: Vec<(bool, bool)>,
}

/// The tokens of `range`, closed by an `End`.
pub fn tokens<'s>(
    file: FileId,
    text: &'s str,
    range: Range<usize>,
    findings: &mut Vec<Finding>,
) -> Vec<Token<'s>> {
    let text = &text[..range.end];
    let mut lexer =
        Lexer { file, text, at: range.start, findings, symbols: Vec::new(), conditions: Vec::new() };
    let mut tokens = Vec::with_capacity(range.len() / 4 + 1);
    let mut starts_line = range.start == 0;
    while let Some(first) = text[lexer.at..].chars().next() {
        let start = lexer.at;
        if first == ' ' {
            lexer.skip_while(|it| it == ' ');
        } else if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}' | '\u{1a}') {
            starts_line |= matches!(first, '\n' | '\r');
            lexer.at += first.len_utf8();
        } else if first != '#' && !lexer.is_on() {
            lexer.skip_line();
        } else if let Some(kind) = lexer.token(first) {
            let start = start + usize::from(kind == TokenKind::Word && first == '@');
            tokens.push(Token { kind, text: &text[start..lexer.at], start: start as u32, starts_line });
            starts_line = false;
        }
    }
    if !lexer.conditions.is_empty() {
        lexer.error(text.len(), "an `#if` has no `#endif`");
    }
    tokens.push(Token { kind: TokenKind::End, text: "", start: text.len() as u32, starts_line: true });
    tokens
}

impl<'s> Lexer<'s, '_> {
    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    fn is_on(&self) -> bool {
        self.conditions.last().is_none_or(|(on, _)| *on)
    }

    fn report(&mut self, kind: Kind, start: usize, message: impl Into<String>) {
        if self.findings.len() < crate::FINDING_LIMIT {
            self.findings.push(Finding::new(kind, Span::new(self.file, start..self.at), message));
        }
    }

    fn error(&mut self, start: usize, message: impl Into<String>) {
        self.report(Kind::CompileError, start, message);
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        // Most text is ASCII, which needs no decoding.
        while self.text.as_bytes().get(self.at).is_some_and(|it| it.is_ascii() && wanted(char::from(*it))) {
            self.at += 1;
        }
        if self.text.as_bytes().get(self.at).is_some_and(|it| !it.is_ascii()) {
            self.at += self.rest().find(|it| !wanted(it)).unwrap_or(self.rest().len());
        }
    }

    fn skip_line(&mut self) {
        self.skip_while(|it| it != '\n' && it != '\r');
    }

    fn token(&mut self, first: char) -> Option<TokenKind> {
        let (start, rest) = (self.at, self.rest());
        let second = rest.as_bytes().get(1).copied().unwrap_or(0);
        match first {
            '/' if second == b'/' => self.skip_line(),
            '/' if second == b'*' => {
                let length = rest[2..].find("*/");
                self.at += 2;
                match length {
                    Some(length) => self.at += length + 2,
                    None => {
                        self.error(start, "this comment has no `*/`");
                        self.at = self.text.len();
                    }
                }
            }
            '#' => return self.directive(),
            '0'..='9' | '.' if first != '.' || second.is_ascii_digit() => {
                self.number();
                return Some(TokenKind::Number);
            }
            '"' | '\'' | '$' | '@' if first == '\'' || starts_string(rest.as_bytes()) => {
                let end = string_end(rest.as_bytes(), 0);
                match end {
                    Ok(length) => self.at += length,
                    Err(_) => {
                        self.skip_line();
                        self.error(start, "this text has no closing quote, or a `{` in it has no `}`");
                        return None;
                    }
                }
                return Some(if first == '\'' { TokenKind::Char } else { TokenKind::String });
            }
            _ if is_word_character(first) || (first == '@' && second.is_ascii_alphabetic()) => {
                self.at += first.len_utf8();
                self.skip_while(is_word_character);
                return Some(TokenKind::Word);
            }
            '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | ':' | '~' => {
                self.at += 1;
                return Some(TokenKind::Sign);
            }
            _ if "+-*/%&|^!=<>?.".contains(first) => {
                self.at +=
                    LONG_SIGNS.iter().find(|sign| rest.starts_with(**sign)).map_or(1, |sign| sign.len());
                return Some(TokenKind::Sign);
            }
            '\\' if matches!(second, b'\n' | b'\r') => self.at += 1,
            _ => {
                self.at += first.len_utf8();
                let advice = match first {
                    '“' | '”' | '„' => "; use a straight quote, `\"`",
                    '‘' | '’' => "; use a straight quote, `'`",
                    '−' | '–' | '—' => "; use a plain minus, `-`",
                    '×' | '·' => "; use `*`",
                    _ => "",
                };
                let (shown, code) = (first.escape_debug(), u32::from(first));
                self.error(
                    start,
                    format!("the character `{shown}` (U+{code:04X}) is not part of the language{advice}"),
                );
            }
        }
        None
    }

    fn number(&mut self) {
        let hexadecimal = self.rest().get(..2).is_some_and(|it| it.eq_ignore_ascii_case("0x"));
        let mut seen_point = hexadecimal;
        loop {
            self.skip_while(|it| it.is_ascii_alphanumeric() || it == '_');
            let after_e = !hexadecimal && self.text[..self.at].ends_with(['e', 'E']);
            match self.rest().as_bytes() {
                [b'+' | b'-', b'0'..=b'9', ..] if after_e => {}
                [b'.', b'0'..=b'9', ..] if !seen_point => seen_point = true,
                // HLSL's `1.` and `1.f`.
                [b'.', b'f', next, ..] | [b'.', next, ..]
                    if !seen_point && !next.is_ascii_alphabetic() && !matches!(next, b'.' | b'_') =>
                {
                    seen_point = true;
                }
                _ => return,
            }
            self.at += 1;
        }
    }

    fn directive(&mut self) -> Option<TokenKind> {
        let start = self.at;
        self.skip_line();
        while self.text[start..self.at].ends_with('\\') && self.at < self.text.len() {
            self.at += if self.rest().starts_with("\r\n") { 2 } else { 1 };
            self.skip_line();
        }
        let line = self.text[start + 1..self.at].split("//").next().unwrap_or("").trim();
        let (word, rest) = line.split_at(line.find(|it| !is_word_character(it)).unwrap_or(line.len()));
        let rest = rest.trim();
        match word {
            "if" => {
                let on = self.is_on() && self.holds(start, rest);
                self.conditions.push((on, on || !self.is_on()));
            }
            "elif" | "else" | "endif" => match self.conditions.pop() {
                None => self.error(start, format!("this `#{word}` has no `#if`")),
                Some(_) if word == "endif" => {}
                Some((_, done)) => {
                    let on = !done && (word == "else" || self.holds(start, rest));
                    self.conditions.push((on, on || done));
                }
            },
            _ if !self.is_on() => {}
            "region" | "endregion" | "nullable" | "line" => {}
            "define" if rest.chars().all(is_word_character) && self.symbols.len() < 1000 => {
                self.symbols.push(rest)
            }
            "define" => self.error(start, "macros are not supported; write a `const` or a method"),
            "undef" => self.symbols.retain(|it| *it != rest),
            "error" => self.error(start, rest),
            "warning" => self.report(Kind::CompileWarning, start, rest),
            "include" => self
                .error(start, "`#include` is not needed: a field's type is all it takes to link a library"),
            "pragma" => match rest.split_whitespace().next() {
                Some("acc") => return Some(TokenKind::Pragma),
                Some("warning" | "unroll" | "checksum") => {}
                _ => {
                    let message =
                        "this pragma has no effect; `#pragma acc parallel loop` moves a loop to the GPU";
                    self.report(Kind::CompileWarning, start, message);
                }
            },
            _ => self.error(start, format!("`#{word}` is not a directive")),
        }
        None
    }

    fn holds(&mut self, start: usize, condition: &str) -> bool {
        if condition.contains(['(', '=']) {
            self.error(start, "only symbols with `!`, `&&` and `||` are supported in `#if`");
        }
        let defined = |symbol: &str| matches!(symbol, "true" | "1") || self.symbols.contains(&symbol);
        let term =
            |term: &str| term.strip_prefix('!').map_or_else(|| defined(term), |it| !defined(it.trim()));
        condition.split("||").any(|all| all.split("&&").map(str::trim).all(term))
    }
}

fn starts_string(bytes: &[u8]) -> bool {
    bytes.iter().take(3).find(|it| !matches!(it, b'$' | b'@')) == Some(&b'"')
}

/// The length of the string or character that `bytes` starts with; or else where it breaks off.
fn string_end(bytes: &[u8], depth: u32) -> Result<usize, usize> {
    let mut at = bytes.iter().position(|it| matches!(it, b'"' | b'\'')).ok_or(0usize)?;
    let (quote, verbatim, holes) = (bytes[at], bytes[..at].contains(&b'@'), bytes[..at].contains(&b'$'));
    at += 1;
    loop {
        at += match bytes[at.min(bytes.len())..] {
            [] => return Err(at),
            [b'\n' | b'\r', ..] if !verbatim => return Err(at),
            [b'\\', ..] if !verbatim => 2,
            [b'"', b'"', ..] if verbatim => 2,
            [first, ..] if first == quote => return Ok(at + 1),
            [b'{', b'{', ..] => 2,
            [b'{', ..] if holes => 2 + hole_end(&bytes[at + 1..], depth).ok_or(at)?.1,
            _ => 1,
        };
    }
}

/// Where the expression of an interpolation ends, and where its `}` is. `bytes` starts after the `{`.
pub fn hole_end(bytes: &[u8], depth: u32) -> Option<(usize, usize)> {
    let (mut at, mut open, mut questions) = (0, 0u32, 0u32);
    (depth < 8).then_some(())?;
    loop {
        match *bytes.get(at)? {
            b'(' | b'[' | b'{' => open += 1,
            b'}' if open == 0 => return Some((at, at)),
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b'?' if open == 0 && bytes.get(at + 1) == Some(&b'?') => at += 1,
            b'?' if open == 0 => questions += 1,
            b':' if open == 0 && questions > 0 => questions -= 1,
            b':' if open == 0 => {
                let length = bytes[at..].iter().position(|it| matches!(it, b'}' | b'"' | b'\n' | b'\r'))?;
                return (bytes[at + length] == b'}').then_some((at, at + length));
            }
            b';' => return None,
            first if first == b'\'' || starts_string(&bytes[at..]) => {
                at += string_end(&bytes[at..], depth + 1).ok()? - 1
            }
            _ => {}
        }
        at += 1;
    }
}
