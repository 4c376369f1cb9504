//! The parser's position among the tokens, its errors and its limits.

use std::ops::Range;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::{FileId, Span};

use super::ast::{File, Name};
use super::lexer::{self, Token, TokenKind};

/// Bounds the height of a tree. A bracket or a block costs [`LEVEL`]; a link in a chain (`+`, `.`, `else if`) costs 1.
pub const NESTING_LIMIT: u32 = 256;
pub(super) const LEVEL: u32 = 4;

pub fn too_deep(span: Span) -> Finding {
    let levels = NESTING_LIMIT / LEVEL;
    let message = format!(
        "this code is nested too deeply: the limit is about {levels} levels, or a chain of {NESTING_LIMIT} operators"
    );
    Finding::new(Kind::Limit, span, message).with_help("move a part of it into a variable or a method")
}

#[rustfmt::skip]
pub(super) fn is_type_keyword(word: &str) -> bool {
    matches!(word.as_bytes(),
        b"bool" | b"int" | b"uint" | b"long" | b"ulong" | b"float" | b"double" | b"string" | b"void" | b"char"
        | b"byte" | b"sbyte" | b"short" | b"ushort" | b"decimal" | b"object")
}

/// It matches bytes because those compile to a decision tree, while strings are compared one after another.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    is_type_keyword(word) || matches!(word.as_bytes(),
        b"abstract" | b"as" | b"base" | b"break" | b"case" | b"catch" | b"checked" | b"class" | b"const"
        | b"continue" | b"default" | b"delegate" | b"do" | b"else" | b"enum" | b"event" | b"explicit" | b"extern"
        | b"false" | b"finally" | b"fixed" | b"for" | b"foreach" | b"goto" | b"if" | b"implicit" | b"in"
        | b"interface" | b"internal" | b"is" | b"lock" | b"namespace" | b"new" | b"null" | b"operator" | b"out"
        | b"override" | b"params" | b"private" | b"protected" | b"public" | b"readonly" | b"ref" | b"return"
        | b"sealed" | b"sizeof" | b"stackalloc" | b"static" | b"struct" | b"switch" | b"this" | b"throw" | b"true"
        | b"try" | b"typeof" | b"unchecked" | b"unsafe" | b"using" | b"virtual" | b"volatile" | b"while")
}

pub(super) struct Parser<'s> {
    pub file: FileId,
    pub text: &'s str,
    tokens: Vec<Token<'s>>,
    /// The index of the next token.
    pub at: usize,
    pub tree: File<'s>,
    pub findings: Vec<Finding>,
    /// The token at which the last error was seen. Errors that follow from it are not reported.
    failed_at: Option<usize>,
    /// The cost of all that the next token stands in.
    depth: u32,
    /// The greatest depth within the chain being read. In `a + b + c` each link pushes all before it one deeper.
    peak: u32,
    /// The method being read has a `yield`.
    pub has_yield: bool,
}

pub fn parse(file: FileId, text: &str) -> (File<'_>, Vec<Finding>) {
    let mut findings = Vec::new();
    let tokens = lexer::tokens(file, text, 0..text.len(), &mut findings);
    let tree = File::default();
    let mut parser = Parser {
        file,
        text,
        tokens,
        at: 0,
        tree,
        findings,
        failed_at: None,
        depth: 0,
        peak: 0,
        has_yield: false,
    };
    parser.tree.members = parser.members(None);
    (parser.tree, parser.findings)
}

impl<'s> Parser<'s> {
    /// Past the end it is the `End` token, whose text is empty.
    pub fn token_at(&self, index: usize) -> Token<'s> {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub fn token(&self) -> Token<'s> {
        self.token_at(self.at)
    }

    pub fn text_at(&self, index: usize) -> &'s str {
        self.token_at(index).text
    }

    pub fn peek(&self, ahead: usize) -> &'s str {
        self.text_at(self.at + ahead)
    }

    pub fn is(&self, text: &str) -> bool {
        self.peek(0) == text
    }

    pub fn ended(&self) -> bool {
        self.token().kind == TokenKind::End
    }

    pub fn is_name_at(&self, index: usize) -> bool {
        let token = self.token_at(index);
        token.kind == TokenKind::Word
            && (!is_keyword(token.text) || self.text[..token.start as usize].ends_with('@'))
    }

    pub fn at_name(&self) -> bool {
        self.is_name_at(self.at)
    }

    /// Words such as `record` and `partial` are keywords only before another word.
    pub fn is_before_word(&self) -> bool {
        self.token_at(self.at + 1).kind == TokenKind::Word
    }

    /// Whether no space lies between a token and the one before it.
    pub fn touches_previous(&self, index: usize) -> bool {
        self.token_at(index - 1).end() == self.token_at(index).start
    }

    fn span_of(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end() }
    }

    pub fn span(&self) -> Span {
        self.span_of(self.token())
    }

    fn last_end(&self) -> u32 {
        if self.at == 0 { self.token().start } else { self.token_at(self.at - 1).end() }
    }

    /// From `start` to the last token that was read.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.last_end().max(start.start), ..start }
    }

    pub fn skip_token(&mut self) {
        if !self.ended() {
            self.at += 1;
        }
    }

    pub fn bump(&mut self) -> Token<'s> {
        let token = self.token();
        self.skip_token();
        token
    }

    /// Any token, as a name.
    pub fn bump_name(&mut self) -> Name<'s> {
        Name { span: self.span(), text: self.bump().text }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        if found {
            self.at += 1;
        }
        found
    }

    /// What follows `text`, if that is next.
    pub fn optional<T>(&mut self, text: &str, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.eat(text) { Some(read(self)) } else { None }
    }

    /// An error at the same token as the last one, or at the next on its line, is taken to follow from it.
    fn follows_last_error(&self) -> bool {
        let Some(failed_at) = self.failed_at else { return false };
        self.at <= failed_at || (self.at == failed_at + 1 && !self.token().starts_line)
    }

    pub fn report(&mut self, finding: Finding) {
        if !self.follows_last_error() && !self.tree.abandoned && self.findings.len() < crate::FINDING_LIMIT {
            self.findings.push(finding);
        }
        self.failed_at = Some(self.at);
    }

    pub fn error_at(&mut self, span: Span, message: impl Into<String>) {
        self.report(Finding::new(Kind::CompileError, span, message));
    }

    /// `what` ends in "is" or "are".
    pub fn unsupported(&mut self, span: Span, what: &str, help: &str) {
        self.report(Finding::new(Kind::CompileError, span, format!("{what} not supported")).with_help(help));
    }

    pub fn expected(&mut self, what: &str) {
        let shown = |token: Token| token.text.chars().take(30).collect::<String>();
        let next = self.token();
        if self.at > 0 && next.starts_line {
            // What is missing belongs at the end of the line before.
            let last = self.token_at(self.at - 1);
            self.error_at(self.span_of(last), format!("expected {what} after `{}`", shown(last)));
        } else if self.ended() {
            self.error_at(self.span(), format!("expected {what}"));
        } else {
            self.error_at(self.span(), format!("expected {what}, found `{}`", shown(next)));
        }
    }

    pub fn expect(&mut self, text: &str) -> bool {
        let found = self.eat(text);
        if !found {
            self.expected(&format!("`{text}`"));
        }
        found
    }

    pub fn name(&mut self) -> Name<'s> {
        if self.at_name() {
            return self.bump_name();
        }
        if self.token().kind == TokenKind::Word && matches!(self.peek(1), "=" | ";" | "," | ")") {
            let word = self.peek(0);
            self.error_at(
                self.span(),
                format!("`{word}` is a keyword; choose another name, or write `@{word}`"),
            );
            return self.bump_name();
        }
        self.expected("a name");
        Name { text: "", span: Span { file: self.file, start: self.last_end(), end: self.last_end() } }
    }

    /// Skips a token, or a whole bracket with what is in it.
    pub fn skip_group(&mut self) {
        let mut open = 0;
        while !self.ended() {
            match self.bump().text {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
            if open <= 0 {
                break;
            }
        }
        // Far enough back that an error in what comes next is reported.
        if self.failed_at.is_some() {
            self.failed_at = Some(self.at.saturating_sub(2));
        }
    }

    /// Skips to the end of a statement or a member that cannot be read.
    pub fn recover(&mut self) {
        while !self.ended() && !self.is("}") {
            let is_last = matches!(self.peek(0), ";" | "{");
            self.skip_group();
            if is_last || (self.token().starts_line && !self.is("{")) {
                break;
            }
        }
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.is(close) && !self.ended() {
            items.push(item(self));
            if !self.eat(",") {
                break;
            }
            // Only braces and square brackets allow a final comma.
            if close == ")" && self.is(close) {
                self.expected("one more item");
            }
        }
        if !self.eat(close) {
            self.recover_list(close);
        }
        items
    }

    /// Skips to the end of a list, or to what is more likely to follow it.
    fn recover_list(&mut self, close: &str) {
        self.expected(&format!("`,` or `{close}`"));
        while !matches!(self.peek(0), ";" | "{" | "}" | ")" | "]")
            && !self.token().starts_line
            && !self.is(close)
        {
            self.skip_group();
        }
        self.eat(close);
        self.failed_at = Some(self.at.saturating_sub(1));
    }

    fn check_depth(&mut self) {
        if self.peak > NESTING_LIMIT && !self.tree.abandoned {
            self.findings.push(too_deep(self.span()));
            self.tree.abandoned = true;
        }
        if self.tree.abandoned {
            self.at = self.tokens.len() - 1;
        }
    }

    /// Reads something inside something else. Past the limit the text seems to end, so every rule returns.
    pub fn nested<T>(&mut self, cost: u32, read: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += cost;
        self.peak = self.peak.max(self.depth);
        self.check_depth();
        let result = read(self);
        self.depth -= cost;
        result
    }

    /// Reads a chain that grows to the left; `read` calls [`Self::link`] for each link.
    pub fn chain<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.peak, self.depth);
        let result = read(self);
        self.peak = self.peak.max(outer);
        result
    }

    pub fn link(&mut self) {
        self.peak += 1;
        self.check_depth();
    }

    /// Reads all of a part of one token: an interpolation, or a pragma.
    pub fn within<T>(&mut self, range: Range<usize>, read: impl FnOnce(&mut Self) -> T) -> T {
        let inner_tokens = lexer::tokens(self.file, self.text, range, &mut self.findings);
        let outer_tokens = std::mem::replace(&mut self.tokens, inner_tokens);
        let outer_at = std::mem::take(&mut self.at);
        let outer_failed_at = self.failed_at.take();

        let result = self.nested(LEVEL, read);
        if !self.ended() {
            self.expected("nothing more");
        }

        self.tokens = outer_tokens;
        self.at = outer_at;
        self.failed_at = outer_failed_at;
        self.check_depth();
        result
    }
}
