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
    let mut at = 0;
    // The first token after the last declaration or directive.
    let mut attributes = 0;
    while at < tokens.len() {
        let keyword = tokens[at].text;
        if !matches!(keyword, "fn" | "struct" | "var" | "const" | "override" | "alias") {
            at += 1;
            if keyword == ";" {
                attributes = at;
            }
            continue;
        }

        let has_body = matches!(keyword, "fn" | "struct");
        let head_end = scanner.find(at, tokens.len(), if has_body { "{" } else { ";" });
        let end = if has_body { scanner.closer(head_end) } else { head_end };
        let mut parameters = Vec::new();
        if keyword == "fn" {
            let names = tokens[at..head_end].windows(2).filter(|pair| pair[1].text == ":");
            parameters = names.map(|pair| pair[0].start).collect();
            scanner.block(head_end);
        }
        if let Some(name) = scanner.declared_name(at, head_end) {
            let keyword = keyword.into();
            let tokens = at..tokens.len().min(end + 1);
            items.insert(
                name.text.into(),
                Item { keyword, name: name.range(), attributes, tokens, parameters },
            );
        }
        at = end + 1;
        attributes = at;
    }
    Outline { items, statements: scanner.found }
}

/// For each token that opens a bracket, the one that closes it; past the end if none does.
pub fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = vec![tokens.len(); tokens.len()];
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => {
                if let Some(opener) = open.pop() {
                    closers[opener] = at;
                }
            }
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

    /// Gives `end` if there is no such token before it.
    fn find(&self, from: usize, end: usize, text: &str) -> usize {
        (from..end).find(|&at| self.text(at) == text).unwrap_or(end)
    }

    fn declared_name(&self, keyword: usize, end: usize) -> Option<&'a Token<'a>> {
        let before = if self.text(keyword + 1) == "<" { self.find(keyword, end, ">") } else { keyword };
        self.tokens[..end].get(before + 1).filter(|token| token.kind == TokenKind::Word)
    }

    /// Notes the statement that these tokens make, if there are any, and gives its index. `scope_end` is a token.
    fn add(&mut self, tokens: Range<usize>, scope_end: usize) -> Option<usize> {
        let all = self.tokens.get(tokens.clone())?;
        let (first, last) = (all.first()?, all.last()?);
        let name = match first.text {
            "let" | "var" => self.declared_name(tokens.start, tokens.end),
            _ => None,
        };
        let is_variable = first.text == "var";
        let scope_end = self.offset(scope_end);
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
        let end = self.closer(opener);
        let mut at = opener + 1;
        while at < end {
            at = self.statement(at, end);
        }
        end + 1
    }

    /// Gives the token from which to go on, which after a header is the start of its body.
    fn statement(&mut self, at: usize, end: usize) -> usize {
        let index = self.found.len();
        let next = match self.text(at) {
            ";" | "else" | "continuing" => return at + 1,
            "@" => return if self.text(at + 2) == "(" { self.closer(at + 2) + 1 } else { at + 2 },
            "{" => return self.block(at),
            "case" | "default" => return self.find(at, end, "{"),
            "const" | "const_assert" => return self.find(at, end, ";"),
            "if" => self.if_chain(at, end),
            "switch" => {
                let body = self.find(at, end, "{");
                self.add(at..body, end);
                body
            }
            "for" | "while" | "loop" => self.loop_header(at, end),
            _ => {
                let semicolon = self.find(at, end, ";");
                self.add(at..semicolon, end);
                // Nothing may follow a `break if`.
                let stands_alone = semicolon < end && self.text(at + 1) != "if";
                self.found[index].after = stands_alone.then(|| self.offset(semicolon) + 1);
                semicolon
            }
        };
        self.found[index].before = Some(self.offset(at));
        next
    }

    /// An `if` and its `else if`s. Gives the token after the last one's body.
    fn if_chain(&mut self, mut at: usize, end: usize) -> usize {
        let mut previous: Option<usize> = None;
        loop {
            let body = self.find(at, end, "{");
            let header = self.add(at..body, end);
            if let Some(previous) = previous {
                self.found[previous].test = header;
            }

            let next = if body < end { self.block(body) } else { end };
            if next + 1 >= end || (self.text(next), self.text(next + 1)) != ("else", "if") {
                return next;
            }
            previous = header;
            at = next + 1;
        }
    }

    /// Gives the start of the body.
    fn loop_header(&mut self, at: usize, end: usize) -> usize {
        let index = self.found.len();
        let body = self.find(at, end, "{");
        let (test, update) = match self.text(at) {
            "for" => {
                let close = self.closer(at + 1).min(body);
                let first_semicolon = self.find(at, close, ";");
                let second_semicolon = self.find(first_semicolon + 1, close, ";");
                if self.text(at + 2) != "const" {
                    self.add(at + 2..first_semicolon, self.closer(body));
                }
                (first_semicolon + 1..second_semicolon, second_semicolon + 1..close)
            }
            "while" => (at..body, 0..0),
            _ => (0..0, 0..0),
        };

        // The initialiser of a `for` stands for the loop. Without one, the keyword does.
        if self.found.len() == index {
            self.add(at..at + 1, end);
            self.found[index].takes_step = false;
        }
        self.found[index].test = self.add(test, end);
        self.found[index].update = self.add(update, end);
        body
    }
}
