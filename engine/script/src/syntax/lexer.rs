//! Splits text into tokens, and applies `#if`.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Span};

use super::preprocessor::Preprocessor;
use super::quotes;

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

/// The first that fits is taken, so one that starts with another comes before it.
const LONG_SIGNS: [&str; 23] = [
    "<<=", "??=", "=>", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "<<", "??", "..", "->",
];

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// Also what editors leave behind unseen: a byte order mark, a zero-width space, and the end-of-file mark of DOS.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

pub(super) struct Lexer<'s, 'f> {
    file: FileId,
    pub text: &'s str,
    /// In bytes.
    pub at: usize,
    findings: &'f mut Vec<Finding>,
    pub preprocessor: Preprocessor<'s>,
}

/// The tokens of `range`, closed by an `End`.
pub fn tokens<'s>(
    file: FileId,
    text: &'s str,
    range: Range<usize>,
    findings: &mut Vec<Finding>,
) -> Vec<Token<'s>> {
    let text = &text[..range.end];
    let mut lexer = Lexer { file, text, at: range.start, findings, preprocessor: Preprocessor::default() };
    let mut tokens = Vec::with_capacity(range.len() / 4 + 1);
    let mut starts_line = range.start == 0;
    while let Some(first) = lexer.rest().chars().next() {
        let mut start = lexer.at;
        if first == ' ' {
            lexer.skip_while(|character| character == ' ');
        } else if is_blank(first) {
            starts_line |= matches!(first, '\n' | '\r');
            lexer.at += first.len_utf8();
        } else if first != '#' && !lexer.preprocessor.is_active() {
            lexer.skip_line();
        } else if let Some(kind) = lexer.token(first) {
            // `@in` is the name `in`.
            if kind == TokenKind::Word && first == '@' {
                start += 1;
            }
            tokens.push(Token { kind, text: &text[start..lexer.at], start: start as u32, starts_line });
            starts_line = false;
        }
    }

    if lexer.preprocessor.has_open_if() {
        lexer.error(text.len(), "an `#if` has no `#endif`");
    }
    tokens.push(Token { kind: TokenKind::End, text: "", start: text.len() as u32, starts_line: true });
    tokens
}

impl<'s> Lexer<'s, '_> {
    pub fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    pub fn report(&mut self, kind: Kind, start: usize, message: impl Into<String>) {
        if self.findings.len() < crate::FINDING_LIMIT {
            self.findings.push(Finding::new(kind, Span::new(self.file, start..self.at), message));
        }
    }

    pub fn error(&mut self, start: usize, message: impl Into<String>) {
        self.report(Kind::CompileError, start, message);
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        // Most text is ASCII, which needs no decoding.
        let bytes = self.text.as_bytes();
        while bytes.get(self.at).is_some_and(|byte| byte.is_ascii() && wanted(char::from(*byte))) {
            self.at += 1;
        }
        if bytes.get(self.at).is_some_and(|byte| !byte.is_ascii()) {
            self.at += self.rest().find(|character| !wanted(character)).unwrap_or(self.rest().len());
        }
    }

    pub fn skip_line(&mut self) {
        self.skip_while(|character| character != '\n' && character != '\r');
    }

    /// Reads what starts with `first`. `None` if that makes no token: a comment, a directive or an error.
    fn token(&mut self, first: char) -> Option<TokenKind> {
        let rest = self.rest().as_bytes();
        let second = rest.get(1).copied().unwrap_or(0);
        match first {
            '/' if second == b'/' => self.skip_line(),
            '/' if second == b'*' => self.skip_block_comment(),
            '\\' if matches!(second, b'\n' | b'\r') => self.at += 1,
            '#' => return self.directive(),
            '0'..='9' => return Some(self.number()),
            '.' if second.is_ascii_digit() => return Some(self.number()),
            '\'' => return self.quoted(TokenKind::Char),
            '"' | '$' | '@' if quotes::starts_string(rest) => return self.quoted(TokenKind::String),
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
                let long = LONG_SIGNS.iter().find(|sign| rest.starts_with(sign.as_bytes()));
                self.at += long.map_or(1, |sign| sign.len());
                return Some(TokenKind::Sign);
            }
            _ => self.refuse_character(first),
        }
        None
    }

    fn skip_block_comment(&mut self) {
        let start = self.at;
        self.at += "/*".len();
        match self.rest().find("*/") {
            Some(length) => self.at += length + "*/".len(),
            None => {
                self.error(start, "this comment has no `*/`");
                self.at = self.text.len();
            }
        }
    }

    fn quoted(&mut self, kind: TokenKind) -> Option<TokenKind> {
        let start = self.at;
        let Some(length) = quotes::string_length(self.rest().as_bytes(), 0) else {
            self.skip_line();
            self.error(start, "this text has no closing quote, or a `{` in it has no `}`");
            return None;
        };
        self.at += length;
        Some(kind)
    }

    /// Takes all that could belong to a number, so that `1.5x` is one wrong number and not two tokens.
    fn number(&mut self) -> TokenKind {
        let is_hexadecimal = self.rest().get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case("0x"));
        let mut may_have_point = !is_hexadecimal;
        loop {
            self.skip_while(|character| character.is_ascii_alphanumeric() || character == '_');
            let is_after_e = !is_hexadecimal && self.text[..self.at].ends_with(['e', 'E']);
            match self.rest().as_bytes() {
                [b'+' | b'-', b'0'..=b'9', ..] if is_after_e => {}
                [b'.', b'0'..=b'9', ..] if may_have_point => may_have_point = false,
                // HLSL's `1.` and `1.f`, but neither `1.ToString()` nor `1..2`.
                [b'.', b'f', next, ..] | [b'.', next, ..]
                    if may_have_point && !next.is_ascii_alphabetic() && !matches!(next, b'.' | b'_') =>
                {
                    may_have_point = false;
                }
                _ => return TokenKind::Number,
            }
            self.at += 1;
        }
    }

    fn refuse_character(&mut self, character: char) {
        let start = self.at;
        self.at += character.len_utf8();
        // What a word processor or a web page makes of code.
        let advice = match character {
            '“' | '”' | '„' => "; use a straight quote, `\"`",
            '‘' | '’' => "; use a straight quote, `'`",
            '−' | '–' | '—' => "; use a plain minus, `-`",
            '×' | '·' => "; use `*`",
            _ => "",
        };
        let shown = character.escape_debug();
        let code = u32::from(character);
        self.error(
            start,
            format!("the character `{shown}` (U+{code:04X}) is not part of the language{advice}"),
        );
    }
}
