//! Statements.

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser, is_type_keyword};

impl<'s> Parser<'s> {
    pub(super) fn end_statement(&mut self) {
        if !self.expect(";") && !self.token().starts_line {
            self.recover();
        }
    }

    /// What can only start a member, and so shows that a `}` is missing.
    fn at_member(&self) -> bool {
        matches!(self.peek(0), "public" | "private" | "protected" | "override" | "class" | "struct")
            || (self.is("[") && matches!(self.peek(1), "Kernel" | "Draw"))
    }

    pub(super) fn block(&mut self) -> Vec<Stmt<'s>> {
        let open = self.span();
        self.expect("{");
        let statements = self.statements(false);
        if !self.eat("}") {
            self.error_at(open, "this `{` has no `}`");
        }
        statements
    }

    fn at_label(&self) -> bool {
        self.is("case") || (self.is("default") && self.peek(1) == ":")
    }

    pub(super) fn statements(&mut self, in_switch: bool) -> Vec<Stmt<'s>> {
        let mut statements = Vec::new();
        while !(self.ended() || self.is("}") || self.at_member() || (in_switch && self.at_label())) {
            let before = self.at;
            if self.is("using") && self.peek(1) != "(" {
                statements.push(self.using_declaration(in_switch));
                break;
            }
            statements.push(self.statement());
            // Whatever no rule has read is skipped, so that the loop ends.
            if self.at == before {
                self.bump();
            }
        }
        statements
    }

    pub(super) fn statement(&mut self) -> Stmt<'s> {
        let start = self.span();
        // An `if` and its block together cost one level.
        let cost = if self.is("{") { 1 } else { LEVEL - 1 };
        let kind = self.nested(cost, Self::statement_kind);
        Stmt { kind, span: self.since(start) }
    }

    /// The body of an `if` or a loop.
    pub(super) fn embedded(&mut self) -> Stmt<'s> {
        if self.is("}") || self.ended() {
            self.expected("a statement");
            return Stmt { kind: StmtKind::Error, span: self.span() };
        }
        self.statement()
    }

    /// The statements that nest. The others stay out of this function's stack frame.
    fn statement_kind(&mut self) -> StmtKind<'s> {
        match self.peek(0) {
            _ if self.token().kind == TokenKind::Pragma => self.directive(),
            "{" => StmtKind::Block(self.block()),
            "if" => self.if_statement(),
            "for" => self.for_statement(),
            "while" => self.while_statement(),
            "foreach" => self.foreach(),
            "switch" => self.switch(),
            "do" => self.do_statement(),
            "try" => self.try_statement(),
            "using" => self.using_statement(),
            _ => self.other_statement(),
        }
    }

    fn other_statement(&mut self) -> StmtKind<'s> {
        let kind = match self.peek(0) {
            ";" => StmtKind::Block(Vec::new()),
            "break" => {
                self.bump();
                StmtKind::Break
            }
            "continue" => {
                self.bump();
                StmtKind::Continue
            }
            "return" => {
                self.bump();
                StmtKind::Return(if self.is(";") || self.is("}") { None } else { Some(self.expression()) })
            }
            "yield" if matches!(self.peek(1), "return" | "break") => {
                self.bump();
                self.has_yield = true;
                StmtKind::Yield(if self.bump().text == "return" { Some(self.expression()) } else { None })
            }
            "unchecked" if self.peek(1) == "{" => {
                self.bump();
                return StmtKind::Block(self.block());
            }
            // HLSL's hints to its compiler.
            "[" if matches!(self.peek(1), "unroll" | "loop" | "branch" | "flatten" | "Unroll") => {
                self.attributes();
                return self.statement().kind;
            }
            _ if self.refuse_statement() => return StmtKind::Error,
            _ if self.at_local_function() => return self.local_function(),
            _ => self.simple_statement(),
        };
        self.end_statement();
        kind
    }

    /// Reports and skips a statement that the language lacks. False if the next is none of them.
    fn refuse_statement(&mut self) -> bool {
        let (what, help) = match self.peek(0) {
            "goto" => ("`goto` is", "use a loop, `break` or `return`"),
            "lock" => ("`lock` is", "use `Interlocked`"),
            "unsafe" | "fixed" => ("`unsafe` code and pointers are", "use arrays and `ref`"),
            "checked" if self.peek(1) == "{" => ("`checked` is", "integers wrap round"),
            word @ ("else" | "case" | "catch" | "finally") => {
                let owner = match word {
                    "else" => "if",
                    "case" => "switch",
                    _ => "try",
                };
                self.error_at(self.span(), format!("this `{word}` belongs to no `{owner}`"));
                self.bump();
                return true;
            }
            _ if self.at_name() && self.peek(1) == ":" => {
                self.unsupported(self.span(), "labels and `goto` are", "use a loop, `break` or `return`");
                self.at += 2;
                return true;
            }
            _ => return false,
        };
        self.unsupported(self.span(), what, help);
        self.recover();

        true
    }

    fn at_local_function(&self) -> bool {
        let result_type = if self.is("static") { self.at + 1 } else { self.at };
        let Some(after_name) = self.skip_declared(result_type) else { return false };
        // `ready? Next(1) : 0` has the shape of a function with a nullable result.
        let may_be_choice = self.text_at(after_name - 2) == "?" && !self.has_body_after(after_name);
        matches!(self.text_at(after_name), "(" | "<") && !may_be_choice
    }

    /// Whether the bracket at `open` is followed by `{` or `=>`.
    fn has_body_after(&self, open: usize) -> bool {
        self.skip_brackets(open).is_some_and(|after| matches!(self.text_at(after), "{" | "=>"))
    }

    fn local_function(&mut self) -> StmtKind<'s> {
        let head = self.head();
        let result = self.type_ref();
        let name = self.name();
        StmtKind::Function(Box::new(self.method(head, MethodKind::Ordinary, Some(result), name)))
    }

    /// A declaration or an expression, without its `;`.
    pub(super) fn simple_statement(&mut self) -> StmtKind<'s> {
        let constant = self.eat("const");
        let by_reference = self.eat("ref");
        self.eat("readonly");
        let is_pointer = is_type_keyword(self.peek(0))
            && self.skip_type(self.at).is_some_and(|after| self.text_at(after) == "*");
        if is_pointer {
            self.unsupported(self.span(), "pointers are", "use arrays and `ref`");
            return StmtKind::Error;
        }
        if !constant && !by_reference && self.skip_declared(self.at).is_none() {
            return StmtKind::Expr(self.expression());
        }

        let ty = self.type_ref();
        let mut variables = Vec::new();
        while variables.is_empty() || self.eat(",") {
            let name = self.name();
            self.refuse_length_after_name();
            let value = self.optional("=", |parser| {
                if by_reference {
                    parser.expect("ref");
                }
                parser.initialiser()
            });
            variables.push((name, value));
        }
        StmtKind::Declare(Box::new(Declaration { constant, by_reference, ty, variables }))
    }

    /// `if` or `while`, and the condition in its brackets.
    fn condition(&mut self) -> Expr<'s> {
        self.bump();
        let has_bracket = self.expect("(");
        let condition = self.expression();
        if has_bracket {
            self.expect(")");
        }
        condition
    }

    fn if_statement(&mut self) -> StmtKind<'s> {
        let condition = self.condition();
        let then = Box::new(self.embedded());
        let otherwise = self.optional("else", Self::else_branch);
        StmtKind::If(condition, then, otherwise)
    }

    /// An `else if` costs as little as a link in a chain, since that is how it reads.
    fn else_branch(&mut self) -> Box<Stmt<'s>> {
        if !self.is("if") {
            return Box::new(self.embedded());
        }
        let start = self.span();
        Box::new(Stmt { kind: self.nested(1, Self::if_statement), span: self.since(start) })
    }

    fn do_statement(&mut self) -> StmtKind<'s> {
        self.bump();
        let body = Box::new(self.embedded());
        if !self.is("while") {
            self.expected("`while`");
            return body.kind;
        }
        let condition = self.condition();
        self.end_statement();
        StmtKind::Do(body, condition)
    }

    fn while_statement(&mut self) -> StmtKind<'s> {
        let keyword = self.span();
        let condition = Some(self.condition());
        let head = self.since(keyword);
        let body = self.embedded();
        StmtKind::For(Box::new(For {
            start: Vec::new(),
            condition,
            step: Vec::new(),
            head,
            body,
            directive: None,
            is_sequential: false,
        }))
    }

    fn for_statement(&mut self) -> StmtKind<'s> {
        let keyword = self.span();
        self.bump();
        self.expect("(");
        let mut start = Vec::new();
        while !self.is(";") && (start.is_empty() || self.eat(",")) {
            let from = self.span();
            start.push(Stmt { kind: self.simple_statement(), span: self.since(from) });
        }
        self.expect(";");
        let condition = if self.is(";") { None } else { Some(self.expression()) };
        self.expect(";");
        let step = self.list(")", Self::expression);

        let head = self.since(keyword);
        StmtKind::For(Box::new(For {
            start,
            condition,
            step,
            head,
            body: self.embedded(),
            directive: None,
            is_sequential: false,
        }))
    }

    fn foreach(&mut self) -> StmtKind<'s> {
        self.bump();
        self.expect("(");
        let is_ref = self.eat("ref");
        if is_ref {
            self.eat("readonly");
        }
        let variable = self.declaration_or_expression();
        self.expect("in");
        let collection = self.expression();
        self.expect(")");
        StmtKind::Foreach(Box::new(Foreach { is_ref, variable, collection, body: self.embedded() }))
    }

    fn switch(&mut self) -> StmtKind<'s> {
        self.bump();
        // The bracket is read with the value, since in `switch (a, b)` it belongs to a tuple.
        if !self.is("(") {
            self.expected("`(`");
        }
        let value = self.expression();
        self.expect("{");
        let mut sections = Vec::new();
        while self.at_label() {
            sections.push(self.section());
        }
        if !self.eat("}") {
            self.expected("`case`, `default` or `}`");
            self.statements(false);
            self.eat("}");
        }
        StmtKind::Switch(value, sections)
    }

    fn section(&mut self) -> Section<'s> {
        let start = self.span();
        let mut labels = Vec::new();
        while self.at_label() {
            let word = self.bump_name();
            labels.push(match word.text {
                "default" => Label { pattern: Pattern::Any, guard: None, span: word.span },
                _ => self.label(),
            });
            self.expect(":");
        }
        Section { labels, body: self.statements(true), span: self.since(start) }
    }
}
