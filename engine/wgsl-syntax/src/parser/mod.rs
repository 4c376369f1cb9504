//! A recursive-descent parser that stops at the first error. This file has its moves from token to token.

mod blocks;
mod declarations;
mod depth;
mod expressions;
mod hints;
mod operators;
mod statements;

use crate::ast::{Module, Name};
use crate::lexer::{Class, Lexeme, lex};
use crate::parser::depth::Depth;
use crate::words::{is_keyword, why_not_a_name};
use crate::{Diagnostic, TextRange, Verdict};

#[derive(Debug)]
pub struct Parsed<'a> {
    pub module: Module<'a>,
    /// What browsers refuse although its meaning is plain, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Blocks and expressions in the tree are of bounded depth, so it is safe to recurse on it.
pub fn parse(text: &str) -> Result<Parsed<'_>> {
    if u32::try_from(text.len()).is_err() {
        return Err(Diagnostic::new(Verdict::Limit, TextRange::default(), "the shader has more than 4 GiB"));
    }
    let mut refusals = Vec::new();
    let lexemes = lex(text, &mut refusals)?;
    let mut parser =
        Parser { text, lexemes, next: 0, previous: TextRange::default(), depth: Depth::default(), refusals };
    let module = parser.module()?;
    parser.refusals.sort_by_key(|refusal| refusal.range);
    Ok(Parsed { module, diagnostics: parser.refusals })
}

type Result<T> = std::result::Result<T, Diagnostic>;

struct Parser<'a> {
    text: &'a str,
    lexemes: Vec<Lexeme<'a>>,
    /// Never passes the last lexeme, which marks the end.
    next: usize,
    /// Of what was read last.
    previous: TextRange,
    depth: Depth,
    refusals: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Lexeme<'a> {
        self.lexemes[self.next]
    }

    fn peek_ahead(&self, count: usize) -> Lexeme<'a> {
        self.lexemes[(self.next + count).min(self.lexemes.len() - 1)]
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn advance(&mut self) -> Lexeme<'a> {
        let lexeme = self.peek();
        if lexeme.class != Class::End {
            self.next += 1;
            self.previous = lexeme.range;
        }
        lexeme
    }

    /// Reads one character of an operator, and leaves the rest: `a--b` is `a - -b`.
    fn advance_one_character(&mut self) -> TextRange {
        let lexeme = &mut self.lexemes[self.next];
        if lexeme.text.len() == 1 {
            return self.advance().range;
        }
        self.previous = TextRange { start: lexeme.range.start, end: lexeme.range.start + 1 };
        lexeme.text = &lexeme.text[1..];
        lexeme.range.start += 1;
        self.previous
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// From `start` to what was read last.
    fn since(&self, start: TextRange) -> TextRange {
        start.to(self.previous)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        let message = match found.class {
            Class::End => format!("expected {what}, found the end of the text"),
            _ => format!("expected {what}, found `{}`", found.text),
        };
        let error = Diagnostic::error(found.range, message);
        match self.hint() {
            Some(hint) => error.with_help(hint),
            None => error,
        }
    }

    /// With a help for when nothing more particular is known.
    fn expected_or_help(&self, what: &str, help: &str) -> Diagnostic {
        let error = self.expected(what);
        if error.help.is_some() { error } else { error.with_help(help) }
    }

    /// Any word, as for an attribute or an extension.
    fn word(&mut self, what: &str) -> Result<Name<'a>> {
        if !self.peek().is_word() {
            return Err(self.expected(what));
        }
        let Lexeme { text, range, .. } = self.advance();
        Ok(Name { text, range })
    }

    /// Where only a name can stand.
    fn name(&mut self) -> Result<Name<'a>> {
        let found = self.peek();
        if found.is_word()
            && let Some(reason) = why_not_a_name(found.text)
        {
            let help = self.hint().unwrap_or_else(|| "choose another name".into());
            return Err(Diagnostic::error(found.range, reason).with_help(help));
        }
        self.word("a name")
    }

    fn at_name(&self) -> bool {
        self.peek().is_word() && !is_keyword(self.peek().text)
    }

    /// Items with commas between and perhaps after them, and then `closer`.
    fn list<T>(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(closer) {
                return Err(self.expected_comma_or(closer));
            }
        }
        Ok(items)
    }

    fn expected_comma_or(&self, closer: &str) -> Diagnostic {
        let what = format!("`,` or `{closer}`");
        if closer == "}" && self.at(";") {
            return self.expected_or_help(&what, "commas separate the members of a struct");
        }
        self.expected(&what)
    }
}
