//! The tokens as the parser needs them: every character checked, and template lists found.

use crate::tokens::{Piece, TokenKind, first_piece, is_blankspace};
use crate::words::stray_character;
use crate::{Diagnostic, TextRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Token(TokenKind),
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub class: Class,
    pub text: &'a str,
    pub range: TextRange,
}

impl Lexeme<'_> {
    pub fn is_word(&self) -> bool {
        self.class == Class::Token(TokenKind::Word)
    }
}

/// The last one is of [`Class::End`].
pub fn lex<'a>(text: &'a str, refusals: &mut Vec<Diagnostic>) -> Result<Vec<Lexeme<'a>>, Diagnostic> {
    let mut lexer = Lexer::default();
    let mut first_stray = None;
    let mut start = 0;
    while let Some((piece, mut length)) = first_piece(&text[start..]) {
        let own = &text[start..start + length];
        match piece {
            Piece::Token(_) if own.starts_with('>') && lexer.close_template() => {
                length = 1;
                let range = (start..start + 1).into();
                lexer.lexemes.push(Lexeme { class: Class::TemplateEnd, text: ">", range });
            }
            Piece::Token(kind) => {
                check_characters(kind, own, start)?;
                let range = (start..start + length).into();
                lexer.push(Lexeme { class: Class::Token(kind), text: own, range });
            }
            Piece::Blank if first_stray.is_none() => {
                first_stray = own.chars().find(|blank| !is_blankspace(*blank)).map(|blank| (start, blank));
            }
            Piece::Comment if first_stray.is_none() => {
                first_stray = own.find('\0').map(|at| (start + at, '\0'));
            }
            Piece::Blank | Piece::Comment => {}
            Piece::UnclosedComment => {
                return Err(Diagnostic::error((start..start + 2).into(), "this comment is never closed")
                    .with_help("comments nest in WGSL, so each `/*` needs its own `*/`"));
            }
        }
        start += length;
    }
    refusals.extend(first_stray.map(|(at, character)| refuse_invisible(at, character)));

    // At the last token, since the text's end may be no place in a user's file.
    let range = lexer.lexemes.last().map(|last| last.range).unwrap_or_default();
    lexer.lexemes.push(Lexeme { class: Class::End, text: "", range });
    Ok(lexer.lexemes)
}

fn check_characters(kind: TokenKind, token: &str, start: usize) -> Result<(), Diagnostic> {
    let stray = match kind {
        TokenKind::Word => stray_character(token),
        TokenKind::Symbol => token.char_indices().find(|(_, character)| character.is_control()),
        TokenKind::Number | TokenKind::Text => None,
    };
    let Some((at, character)) = stray else { return Ok(()) };
    let code = format!("U+{:04X}", u32::from(character));
    let shown = if character.is_control() { code } else { format!("`{character}` ({code})") };
    let range = start + at..start + at + character.len_utf8();
    Err(Diagnostic::error(range.into(), format!("the character {shown} cannot stand here")))
}

fn refuse_invisible(at: usize, character: char) -> Diagnostic {
    let what = match character {
        '\0' => "a null character".to_owned(),
        '\u{feff}' => "a byte order mark".to_owned(),
        _ => format!("the blank U+{:04X}", u32::from(character)),
    };
    Diagnostic::refused((at..at + character.len_utf8()).into(), format!("WGSL does not allow {what}"))
        .with_help("replace it with an ordinary space")
}

/// The specification's template list discovery, a token at a time.
#[derive(Default)]
struct Lexer<'a> {
    lexemes: Vec<Lexeme<'a>>,
    candidates: Vec<Candidate>,
    /// Of round and square brackets.
    depth: usize,
}

/// A `<` that may start a template list.
struct Candidate {
    lexeme: usize,
    depth: usize,
}

impl<'a> Lexer<'a> {
    /// Whether a `>` here ends a template list.
    fn close_template(&mut self) -> bool {
        let Some(open) = self.candidates.pop_if(|open| open.depth == self.depth) else { return false };
        self.lexemes[open.lexeme].class = Class::TemplateStart;
        true
    }

    fn push(&mut self, lexeme: Lexeme<'a>) {
        match lexeme.text {
            "<" if self.follows_name() => {
                self.candidates.push(Candidate { lexeme: self.lexemes.len(), depth: self.depth });
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" => {
                self.drop_innermost_candidates();
                self.depth = self.depth.saturating_sub(1);
            }
            "&&" | "||" => self.drop_innermost_candidates(),
            ";" | "{" | ":" | "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" => {
                self.candidates.clear();
                self.depth = 0;
            }
            _ => {}
        }
        self.lexemes.push(lexeme);
    }

    fn follows_name(&self) -> bool {
        self.lexemes.last().is_some_and(|last| last.is_word() && !matches!(last.text, "true" | "false" | "_"))
    }

    fn drop_innermost_candidates(&mut self) {
        while self.candidates.pop_if(|open| open.depth >= self.depth).is_some() {}
    }
}
