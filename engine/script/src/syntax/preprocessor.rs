//! Lines that start with `#`. There are conditions and symbols, as in C#, and no macros.

use warpscope_base::finding::Kind;

use super::lexer::{Lexer, TokenKind, is_word_character};

const SYMBOL_LIMIT: usize = 1000;

#[derive(Default)]
pub(super) struct Preprocessor<'s> {
    symbols: Vec<&'s str>,
    open: Vec<OpenIf>,
}

struct OpenIf {
    /// The present branch is compiled.
    is_active: bool,
    /// No later branch can be: one was taken already, or the whole `#if` stands in a branch that is skipped.
    is_decided: bool,
}

impl Preprocessor<'_> {
    pub fn is_active(&self) -> bool {
        self.open.last().is_none_or(|innermost| innermost.is_active)
    }

    pub fn has_open_if(&self) -> bool {
        !self.open.is_empty()
    }

    /// `NAME` or `!NAME`.
    fn term_holds(&self, term: &str) -> bool {
        let is_defined = |symbol: &str| matches!(symbol, "true" | "1") || self.symbols.contains(&symbol);
        match term.strip_prefix('!') {
            Some(symbol) => !is_defined(symbol.trim()),
            None => is_defined(term),
        }
    }
}

impl<'s> Lexer<'s, '_> {
    /// Reads a line that starts with `#`. Only `#pragma acc` is a token, for the parser to take apart.
    pub(super) fn directive(&mut self) -> Option<TokenKind> {
        let start = self.at;
        let line = self.directive_line();
        let word_length = line.find(|character| !is_word_character(character)).unwrap_or(line.len());
        let (word, rest) = line.split_at(word_length);
        let rest = rest.trim();

        match word {
            "if" => {
                let is_skipped = !self.preprocessor.is_active();
                let is_active = !is_skipped && self.condition_holds(start, rest);
                self.preprocessor.open.push(OpenIf { is_active, is_decided: is_active || is_skipped });
            }
            "elif" | "else" | "endif" => self.end_branch(start, word, rest),
            _ if !self.preprocessor.is_active() => {}
            "region" | "endregion" | "nullable" | "line" => {}
            "define" => self.define(start, rest),
            "undef" => self.preprocessor.symbols.retain(|symbol| *symbol != rest),
            "error" => self.error(start, rest),
            "warning" => self.report(Kind::CompileWarning, start, rest),
            "include" => self
                .error(start, "`#include` is not needed: a field's type is all it takes to link a library"),
            "pragma" => return self.pragma(start, rest),
            _ => self.error(start, format!("`#{word}` is not a directive")),
        }
        None
    }

    /// The line with those that a final backslash joins to it, less its `#` and any comment.
    fn directive_line(&mut self) -> &'s str {
        let start = self.at;
        self.skip_line();
        while self.text[start..self.at].ends_with('\\') && self.at < self.text.len() {
            self.at += if self.rest().starts_with("\r\n") { 2 } else { 1 };
            self.skip_line();
        }
        let line = &self.text[start + 1..self.at];
        line.split_once("//").map_or(line, |(code, _)| code).trim()
    }

    fn end_branch(&mut self, start: usize, word: &str, condition: &str) {
        let Some(OpenIf { is_decided, .. }) = self.preprocessor.open.pop() else {
            return self.error(start, format!("this `#{word}` has no `#if`"));
        };
        if word != "endif" {
            let is_active = !is_decided && (word == "else" || self.condition_holds(start, condition));
            self.preprocessor.open.push(OpenIf { is_active, is_decided: is_active || is_decided });
        }
    }

    fn condition_holds(&mut self, start: usize, condition: &str) -> bool {
        if condition.contains(['(', '=']) {
            self.error(start, "only symbols with `!`, `&&` and `||` are supported in `#if`");
        }
        let all_hold = |terms: &str| terms.split("&&").all(|term| self.preprocessor.term_holds(term.trim()));
        condition.split("||").any(all_hold)
    }

    fn define(&mut self, start: usize, symbol: &'s str) {
        if symbol.chars().all(is_word_character) && self.preprocessor.symbols.len() < SYMBOL_LIMIT {
            self.preprocessor.symbols.push(symbol);
        } else {
            self.error(start, "macros are not supported; write a `const` or a method");
        }
    }

    fn pragma(&mut self, start: usize, rest: &str) -> Option<TokenKind> {
        match rest.split_whitespace().next() {
            Some("acc") => return Some(TokenKind::Pragma),
            Some("warning" | "unroll" | "checksum") => {}
            _ => {
                let message =
                    "this pragma has no effect; `#pragma acc parallel loop` moves a loop to the GPU";
                self.report(Kind::CompileWarning, start, message);
            }
        }
        None
    }
}
