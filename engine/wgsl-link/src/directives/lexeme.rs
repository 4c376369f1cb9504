//! Tokens that macros move about, and may have made themselves.

use std::borrow::Cow;

use warpscope_base::source::Span;
use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};

use crate::syntax::touches_previous;

/// A token on its way through an expansion.
#[derive(Clone, Debug)]
pub(crate) struct Lexeme<'a> {
    pub text: Cow<'a, str>,
    pub kind: TokenKind,
    pub follows_space: bool,
    /// Where it stands in the use that is being expanded, if it is from there.
    pub written: Option<Span>,
    /// It is a macro's name that was met inside that macro, and so stays.
    pub is_spent: bool,
}

impl<'a> Lexeme<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, kind: TokenKind) -> Self {
        Self { text: text.into(), kind, follows_space: false, written: None, is_spent: false }
    }

    pub fn of(tokens: &[Token<'a>], index: usize) -> Self {
        Self {
            follows_space: !touches_previous(tokens, index),
            ..Self::new(tokens[index].text, tokens[index].kind)
        }
    }

    pub fn all(tokens: &[Token<'a>]) -> Vec<Self> {
        (0..tokens.len()).map(|index| Self::of(tokens, index)).collect()
    }

    /// Whether it needs a space after some text, to look as it did or to stay a token of its own.
    pub fn needs_space_after(&self, text: &str) -> bool {
        let (Some(last), Some(first)) = (text.chars().next_back(), self.text.chars().next()) else {
            return false;
        };
        let both = |is_kind: fn(char) -> bool| is_kind(last) && is_kind(first);
        let would_merge = both(|character| character.is_alphanumeric() || character == '_')
            || both(|character| "+-*/&|".contains(character));
        would_merge || (self.follows_space && !last.is_whitespace())
    }

    fn into_owned<'b>(self) -> Lexeme<'b> {
        Lexeme { follows_space: self.follows_space, ..Lexeme::new(self.text.into_owned(), self.kind) }
    }
}

pub(crate) fn spelled(lexemes: &[Lexeme]) -> String {
    let mut text = String::new();
    for lexeme in lexemes {
        if lexeme.needs_space_after(&text) {
            text.push(' ');
        }
        text += &lexeme.text;
    }
    text
}

/// The tokens of a text that no file holds.
pub(crate) fn lexed<'a>(text: &str) -> Vec<Lexeme<'a>> {
    Lexeme::all(&tokens(text)).into_iter().map(Lexeme::into_owned).collect()
}

/// What `##` makes of two.
pub(crate) fn paste<'a>(left: &Lexeme, right: &Lexeme) -> Vec<Lexeme<'a>> {
    let mut pasted = lexed(&format!("{}{}", left.text, right.text));
    if let Some(first) = pasted.first_mut() {
        first.follows_space = left.follows_space;
    }
    pasted
}
