//! `try` and `using`.

use super::ast::*;
use super::parser::{LEVEL, Parser};

impl<'s> Parser<'s> {
    pub(super) fn try_statement(&mut self) -> StmtKind<'s> {
        self.bump();
        let body = self.braced();
        let mut catches = Vec::new();
        while self.is("catch") {
            catches.push(self.catch());
        }
        let finally = self.optional("finally", Self::braced);
        if catches.is_empty() && finally.is_none() {
            self.expected("`catch` or `finally`");
        }
        self.tree.has_catch = true;
        StmtKind::Try(Box::new(Try { body, catches, finally }))
    }

    fn braced(&mut self) -> Stmt<'s> {
        if !self.is("{") {
            self.expected("`{`");
        }
        self.embedded()
    }

    fn catch(&mut self) -> Catch<'s> {
        let start = self.span();
        self.bump();
        let mut pattern = Pattern::Any;
        if self.eat("(") {
            let ty = self.type_ref();
            pattern = Pattern::Type(ty, if self.at_name() { Some(self.bump_name()) } else { None });
            self.expect(")");
        }
        let guard = self.optional("when", Self::expression);
        Catch { label: Label { pattern, guard, span: self.since(start) }, body: self.braced() }
    }

    /// `using (resource) body`
    pub(super) fn using_statement(&mut self) -> StmtKind<'s> {
        self.bump();
        self.expect("(");
        let resource = self.resource();
        self.expect(")");
        StmtKind::Using(resource, Box::new(self.embedded()))
    }

    /// `using resource;`, with the rest of its block.
    pub(super) fn using_declaration(&mut self, in_switch: bool) -> Stmt<'s> {
        let start = self.span();
        self.bump();
        let resource = self.resource();
        self.end_statement();
        let rest = StmtKind::Block(self.nested(LEVEL, |parser| parser.statements(in_switch)));
        let span = self.since(start);
        Stmt { kind: StmtKind::Using(resource, Box::new(Stmt { kind: rest, span })), span }
    }

    fn resource(&mut self) -> Box<Stmt<'s>> {
        self.tree.has_catch = true;
        let start = self.span();
        Box::new(Stmt { kind: self.simple_statement(), span: self.since(start) })
    }
}
