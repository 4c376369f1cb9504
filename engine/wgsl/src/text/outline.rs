//! The declarations and statements of a module, from its tokens alone.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::text::tokens::{Token, TokenKind};

#[derive(Debug, Default)]
pub struct Outline {
    /// Module-scope declarations by name.
    pub items: BTreeMap<String, Item>,
    /// Those of all functions. Blocks, `const`s and assertions are left out.
    pub statements: Vec<Statement>,
}

#[derive(Debug)]
pub struct Item {
    /// `fn`, `var`, `struct` and so on.
    pub keyword: String,
    pub name: Range<usize>,
    /// The token at which its attributes start, if it has any.
    pub attributes: usize,
    /// From its keyword on.
    pub tokens: Range<usize>,
    /// A function's: where each name starts.
    pub parameters: Vec<usize>,
}

/// A simple statement, or a header such as `if x > 0`, or one of the three clauses of a `for`.
#[derive(Debug, Default)]
pub struct Statement {
    /// Bytes, without a semicolon.
    pub range: Range<usize>,
    pub tokens: Range<usize>,
    /// False for a loop's keyword.
    pub takes_step: bool,
    /// Where another statement may be put to run just before it.
    pub before: Option<usize>,
    /// Likewise after it, if it is a simple statement that stands by itself.
    pub after: Option<usize>,
    pub declares: Option<Declaration>,
    /// Of a loop, its condition. Of an `if`, its `else if`.
    pub test: Option<usize>,
    /// A `for` loop's.
    pub update: Option<usize>,
}

#[derive(Debug)]
pub struct Declaration {
    pub name: Range<usize>,
    pub is_variable: bool,
    /// The byte at which its scope ends.
    pub scope_end: usize,
}

/// Nesting must have been bounded.
pub fn outline(tokens: &[Token]) -> Outline {
    let mut scanner = Scanner { tokens, closers: closers(tokens), found: Vec::new() };
    let mut items = BTreeMap::new();
    let (mut at, mut attributes) = (0, 0);
    while at < tokens.len() {
        let keyword = tokens[at].text;
        if !matches!(keyword, "fn" | "struct" | "var" | "const" | "override" | "alias") {
            at += 1;
            attributes = if keyword == ";" { at } else { attributes };
            continue;
        }
        let has_body = matches!(keyword, "fn" | "struct");
        let stop = scanner.find(at, tokens.len(), if has_body { "{" } else { ";" });
        let end = if has_body { scanner.closer(stop) } else { stop };
        let mut parameters = Vec::new();
        if keyword == "fn" {
            let names = tokens[at..stop].windows(2).filter(|pair| pair[1].text == ":");
            parameters = names.map(|pair| pair[0].start).collect();
            scanner.block(stop);
        }
        if let Some(name) = scanner.declared_name(at, stop) {
            let (keyword, tokens) = (keyword.into(), at..tokens.len().min(end + 1));
            items.insert(
                name.text.into(),
                Item { keyword, name: name.range(), attributes, tokens, parameters },
            );
        }
        (at, attributes) = (end + 1, end + 1);
    }
    Outline { items, statements: scanner.found }
}

/// For each token that opens a bracket, the one that closes it; past the end if none does.
pub fn closers(tokens: &[Token]) -> Vec<usize> {
    let (mut closers, mut open) = (vec![tokens.len(); tokens.len()], Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|opener| closers[opener] = at),
            _ => {}
        }
    }
    closers
}

struct Scanner<'a> {
    tokens: &'a [Token<'a>],
    closers: Vec<usize>,
    found: Vec<Statement>,
}

impl<'a> Scanner<'a> {
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn offset(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(usize::MAX, |token| token.start)
    }

    fn closer(&self, opener: usize) -> usize {
        self.closers.get(opener).copied().unwrap_or(self.tokens.len())
    }

    fn find(&self, from: usize, end: usize, text: &str) -> usize {
        (from..end).find(|&at| self.text(at) == text).unwrap_or(end)
    }

    fn declared_name(&self, keyword: usize, end: usize) -> Option<&'a Token<'a>> {
        let before = if self.text(keyword + 1) == "<" { self.find(keyword, end, ">") } else { keyword };
        self.tokens[..end].get(before + 1).filter(|token| token.kind == TokenKind::Word)
    }

    /// Notes the statement that these tokens make, if there are any.
    fn add(&mut self, tokens: Range<usize>, scope_end: usize) -> Option<usize> {
        let all = self.tokens.get(tokens.clone())?;
        let (first, last) = (all.first()?, all.last()?);
        let name =
            self.declared_name(tokens.start, tokens.end).filter(|_| matches!(first.text, "let" | "var"));
        let (is_variable, scope_end) = (first.text == "var", self.offset(scope_end));
        self.found.push(Statement {
            range: first.start..last.end(),
            tokens,
            takes_step: true,
            declares: name.map(|name| Declaration { name: name.range(), is_variable, scope_end }),
            ..Statement::default()
        });
        Some(self.found.len() - 1)
    }

    /// Gives the token after the block.
    fn block(&mut self, opener: usize) -> usize {
        let (mut at, end) = (opener + 1, self.closer(opener));
        while at < end {
            at = self.statement(at, end);
        }
        end + 1
    }

    fn statement(&mut self, at: usize, end: usize) -> usize {
        let (index, keyword) = (self.found.len(), self.text(at));
        let next = match keyword {
            ";" | "else" | "continuing" => return at + 1,
            "@" => return if self.text(at + 2) == "(" { self.closer(at + 2) + 1 } else { at + 2 },
            "{" => return self.block(at),
            "case" | "default" => return self.find(at, end, "{"),
            "const" | "const_assert" => return self.find(at, end, ";"),
            "if" => self.conditions(at, end),
            "switch" => {
                let body = self.find(at, end, "{");
                self.add(at..body, end);
                body
            }
            "for" | "while" | "loop" => self.loop_header(at, end),
            _ => {
                let semicolon = self.find(at, end, ";");
                self.add(at..semicolon, end);
                let stands_alone = semicolon < end && self.text(at + 1) != "if";
                self.found[index].after = stands_alone.then(|| self.offset(semicolon) + 1);
                semicolon
            }
        };
        self.found[index].before = Some(self.offset(at));
        next
    }

    fn conditions(&mut self, mut at: usize, end: usize) -> usize {
        let mut previous: Option<usize> = None;
        loop {
            let body = self.find(at, end, "{");
            let header = self.add(at..body, end);
            previous.into_iter().for_each(|previous| self.found[previous].test = header);
            let next = if body < end { self.block(body) } else { end };
            if next + 1 >= end || (self.text(next), self.text(next + 1)) != ("else", "if") {
                return next;
            }
            (previous, at) = (header, next + 1);
        }
    }

    /// Gives the start of the body.
    fn loop_header(&mut self, at: usize, end: usize) -> usize {
        let (index, body) = (self.found.len(), self.find(at, end, "{"));
        let (mut test, mut update) = (at..body, 0..0);
        match self.text(at) {
            "for" => {
                let close = self.closer(at + 1).min(body);
                let first = self.find(at, close, ";");
                let second = self.find(first + 1, close, ";");
                if self.text(at + 2) != "const" {
                    self.add(at + 2..first, self.closer(body));
                }
                (test, update) = (first + 1..second, second + 1..close);
            }
            "loop" => test = 0..0,
            _ => {}
        }
        if self.found.len() == index {
            self.add(at..at + 1, end);
            self.found[index].takes_step = false;
        }
        self.found[index].test = self.add(test, end);
        self.found[index].update = self.add(update, end);
        body
    }
}
