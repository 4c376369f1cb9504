//! Statements.

use super::ast::*;
use super::lexer::TokenKind;
use super::parser::{LEVEL, Parser};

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

    fn statements(&mut self, in_switch: bool) -> Vec<Stmt<'s>> {
        let mut statements = Vec::new();
        while !(self.ended() || self.is("}") || self.at_member() || (in_switch && self.at_label())) {
            let before = self.at;
            statements.push(self.statement());
            if self.at == before {
                self.bump();
            }
        }
        statements
    }

    pub(super) fn statement(&mut self) -> Stmt<'s> {
        let start = self.span();
        let kind = self.nested(if self.is("{") { 1 } else { LEVEL - 1 }, Self::statement_kind);
        Stmt { kind, span: self.since(start) }
    }

    /// The body of an `if` or a loop.
    fn embedded(&mut self) -> Stmt<'s> {
        if self.is("}") || self.ended() {
            self.expected("a statement");
            return Stmt { kind: StmtKind::Error, span: self.span() };
        }
        self.statement()
    }

    fn statement_kind(&mut self) -> StmtKind<'s> {
        match self.peek(0) {
            _ if self.token().kind == TokenKind::Pragma => self.directive(),
            "{" => StmtKind::Block(self.block()),
            "if" => self.if_statement(),
            "for" | "while" => self.for_statement(),
            "foreach" => self.foreach(),
            "switch" => self.switch(),
            "do" => self.do_statement(),
            _ => self.other_statement(),
        }
    }

    fn other_statement(&mut self) -> StmtKind<'s> {
        let kind = match self.peek(0) {
            ";" => StmtKind::Block(Vec::new()),
            "break" | "continue" => {
                [StmtKind::Continue, StmtKind::Break][usize::from(self.bump().text == "break")].clone()
            }
            "return" => {
                self.bump();
                StmtKind::Return((!self.is(";") && !self.is("}")).then(|| self.expression()))
            }
            "unchecked" if self.peek(1) == "{" => {
                self.bump();
                return StmtKind::Block(self.block());
            }
            "[" if matches!(self.peek(1), "unroll" | "loop" | "branch" | "flatten" | "Unroll") => {
                self.attributes();
                return self.statement().kind;
            }
            _ if self.refuse_statement() => return StmtKind::Error,
            _ if self.at_function() => {
                let (head, result, name) = (self.head(), self.type_ref(), self.name());
                return StmtKind::Function(Box::new(self.method(
                    head,
                    MethodKind::Ordinary,
                    Some(result),
                    name,
                )));
            }
            _ => self.simple_statement(),
        };
        self.end_statement();
        kind
    }

    fn refuse_statement(&mut self) -> bool {
        let (what, help) = match self.peek(0) {
            "try" | "catch" | "finally" => {
                ("exceptions (`try` and `catch`) are", "test first, and use `Assert`")
            }
            "goto" => ("`goto` is", "use a loop, `break` or `return`"),
            "lock" => ("`lock` is", "use `Interlocked`"),
            "using" => ("the `using` statement is", "arrays are freed by themselves"),
            "unsafe" | "fixed" => ("`unsafe` code and pointers are", "use arrays and `ref`"),
            "checked" if self.peek(1) == "{" => ("`checked` is", "integers wrap round"),
            "yield" if matches!(self.peek(1), "return" | "break") => ("`yield` is", "fill an array"),
            word @ ("else" | "case") => {
                let owner = if word == "else" { "if" } else { "switch" };
                self.error_at(self.span(), format!("this `{word}` belongs to no `{owner}`"));
                self.bump();
                return true;
            }
            _ if self.is_name_at(self.at) && self.peek(1) == ":" => {
                self.unsupported(self.span(), "labels and `goto` are", "use a loop, `break` or `return`");
                self.at += 2;
                return true;
            }
            _ => return false,
        };
        self.unsupported(self.span(), what, help);
        self.recover();
        while matches!(self.peek(0), "catch" | "finally") {
            self.recover();
        }
        true
    }

    /// The token after `Type name`, if those start at `index`.
    pub(super) fn skip_declared(&self, index: usize) -> Option<usize> {
        let name = self.skip_type(index, 0).filter(|_| self.token_at(index).text != "await")?;
        let token = self.token_at(name);
        let misnamed = token.kind == TokenKind::Word && self.token_at(name + 1).text == "=";
        let pattern_word =
            matches!(token.text, "with" | "and" | "or" | "when") && self.token_at(name + 1).text != "=";
        // A half-typed line must not swallow the start of the next one.
        ((self.is_name_at(name) || misnamed) && !token.starts_line && !pattern_word).then_some(name + 1)
    }

    fn at_function(&self) -> bool {
        let after = self.skip_declared(self.at + usize::from(self.is("static")));
        after.is_some_and(|index| {
            matches!(self.token_at(index).text, "(" | "<") && self.token_at(index - 2).text != "?"
        })
    }

    fn simple_statement(&mut self) -> StmtKind<'s> {
        let (constant, by_reference) = (self.eat("const"), self.eat("ref"));
        self.eat("readonly");
        if self.skip_type(self.at, 0).is_some_and(|index| self.token_at(index).text == "*")
            && super::parser::is_type_keyword(self.peek(0))
        {
            self.unsupported(self.span(), "pointers are", "use arrays and `ref`");
            return StmtKind::Error;
        }
        if !constant && !by_reference && self.skip_declared(self.at).is_none() {
            return StmtKind::Expr(self.expression());
        }
        let (ty, mut variables) = (self.type_ref(), Vec::new());
        while variables.is_empty() || self.eat(",") {
            let name = self.name();
            self.refuse_length_after_name();
            let value = self.eat("=").then(|| {
                if by_reference {
                    self.expect("ref");
                }
                self.initialiser()
            });
            variables.push((name, value));
        }
        StmtKind::Declare(Box::new(Declaration { constant, by_reference, ty, variables }))
    }

    fn condition(&mut self) -> Expr<'s> {
        self.bump();
        let open = self.expect("(");
        let condition = self.expression();
        if open {
            self.expect(")");
        }
        condition
    }

    fn if_statement(&mut self) -> StmtKind<'s> {
        let (condition, then) = (self.condition(), Box::new(self.embedded()));
        let otherwise = self.eat("else").then(|| {
            if !self.is("if") {
                return self.embedded();
            }
            let start = self.span();
            Stmt { kind: self.nested(1, Self::if_statement), span: self.since(start) }
        });
        StmtKind::If(condition, then, otherwise.map(Box::new))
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

    fn for_statement(&mut self) -> StmtKind<'s> {
        let (first, mut start, mut step) = (self.span(), Vec::new(), Vec::new());
        let condition = if self.is("while") {
            Some(self.condition())
        } else {
            self.bump();
            self.expect("(");
            while !self.is(";") && (start.is_empty() || self.eat(",")) {
                let from = self.span();
                start.push(Stmt { kind: self.simple_statement(), span: self.since(from) });
            }
            self.expect(";");
            let condition = (!self.is(";")).then(|| self.expression());
            self.expect(";");
            step = self.list(")", Self::expression);
            condition
        };
        let head = self.since(first);
        StmtKind::For(Box::new(For { start, condition, step, head, body: self.embedded(), directive: None }))
    }

    fn foreach(&mut self) -> StmtKind<'s> {
        self.bump();
        self.expect("(");
        let variable = self.declaration_or_expression();
        self.expect("in");
        let items = self.expression();
        self.expect(")");
        StmtKind::Foreach(Box::new(Foreach { variable, collection: items, body: self.embedded() }))
    }

    fn switch(&mut self) -> StmtKind<'s> {
        self.bump();
        if !self.is("(") {
            self.expected("`(`");
        }
        let (value, mut sections) = (self.expression(), Vec::new());
        self.expect("{");
        while self.at_label() {
            let (start, mut labels) = (self.span(), Vec::new());
            while self.at_label() {
                let span = self.span();
                let is_default = self.bump().text == "default";
                labels.push(if is_default {
                    Label { pattern: Pattern::Any, guard: None, span }
                } else {
                    self.label()
                });
                self.expect(":");
            }
            sections.push(Section { labels, body: self.statements(true), span: self.since(start) });
        }
        if !self.eat("}") {
            self.expected("`case`, `default` or `}`");
            self.statements(false);
            self.eat("}");
        }
        StmtKind::Switch(value, sections)
    }
}
