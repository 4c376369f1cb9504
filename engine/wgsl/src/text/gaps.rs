//! The places in a module's functions where a statement can be put.

use warpscope_base::insertion::Gap;
use warpscope_base::source::{FileId, Span};

use crate::text::outline::closers;
use crate::text::tokens::{Token, tokens};

/// The module must have compiled, which bounds its nesting.
pub fn gaps(file: FileId, text: &str) -> Vec<Gap> {
    let tokens = tokens(text);
    let mut scanner = Scanner { file, closers: closers(&tokens), tokens: &tokens, found: Vec::new() };
    for keyword in (0..tokens.len()).filter(|&at| tokens[at].text == "fn") {
        if let Some(body) = (keyword..tokens.len()).find(|&at| tokens[at].text == "{") {
            scanner.block(body, 0, None);
        }
    }
    scanner.found
}

struct Scanner<'a> {
    file: FileId,
    tokens: &'a [Token<'a>],
    closers: Vec<usize>,
    found: Vec<Gap>,
}

impl Scanner<'_> {
    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn block(&mut self, opener: usize, depth: u32, in_loop: Option<Span>) {
        let end = self.closers[opener];
        let mut first = opener + 1;
        while first < end {
            let (last, bodies) = self.statement(first, end);
            let Some(last_token) = self.tokens.get(last) else { return };
            let span = Span::new(self.file, self.tokens[first].start..last_token.end());

            let is_loop = matches!(self.text(first), "for" | "while" | "loop");
            for body in bodies {
                self.block(body, depth + 1, is_loop.then_some(span));
            }

            // Only another clause may follow a clause, and nothing a `continuing`.
            if !matches!(self.text(first), "case" | "default" | "continuing") {
                let is_last = last + 1 >= end || self.text(last + 1) == "continuing";
                self.found.push(Gap { after: span, depth, in_loop, is_last, needs_braces: false });
            }
            first = last + 1;
        }
    }

    /// A statement's last token, and those that open its bodies.
    fn statement(&self, first: usize, end: usize) -> (usize, Vec<usize>) {
        let mut bodies = Vec::new();
        let mut at = first;
        while at < end && self.text(at) != ";" {
            match self.text(at) {
                "{" => {
                    bodies.push(at);
                    at = self.closers[at];
                    if self.text(at + 1) != "else" {
                        break;
                    }
                }
                // The header of a `for` holds semicolons.
                "(" => at = self.closers[at],
                _ => {}
            }
            at += 1;
        }
        (at, bodies)
    }
}
