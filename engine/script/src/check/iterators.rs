//! Methods with `yield`. The body is checked as the `MoveNext` that it will become: see [`crate::lower::iterators`].

use warpscope_base::source::Span;

use super::Checker;
use super::body::Returns;
use super::dispatch::Origin;
use crate::ir::{Block, Expr, Stmt, StmtKind, Type};
use crate::lower::iterators::Iterator;
use crate::lower::{assign, statement, when};
use crate::syntax::ast::{self, Member};

impl<'a> Checker<'a> {
    /// Makes the class of the present method's results, before its body is checked.
    pub(super) fn begin_iterator(&mut self, member: &Member) {
        let span = member.name.span;
        let item = self.yielded_type(span);
        if let Some(parameter) = member.parameters().iter().find(|parameter| parameter.mode.is_ref_or_out()) {
            self.error(parameter.name.span, "a method with `yield` cannot take `ref` or `out` parameters");
        }
        let Some(base) = self.system_class("_Iterator", vec![item]) else {
            self.body.returns = Returns::Items(Expr::unknown(span));
            return;
        };
        let path = self.body.function.path.clone();
        let class = self.derived_struct(base, member.name.text, span);
        let [move_next, copy] =
            [path.clone(), format!("{path}.GetEnumerator")].map(|path| self.add_function(path, span));
        self.note_made(
            class,
            Origin::Generated(base, vec![("MoveNext", move_next), ("GetEnumerator", copy)]),
        );
        let state = self.body.function.add_local("iterator", Type::object(class), span);
        self.notes.iterators.push(Iterator { method: self.body.id, class, state, move_next, copy });
        let current = self.field_of(self.body.function.read(state, span), "Current");
        self.body.returns = Returns::Items(current.unwrap_or(Expr::unknown(span)));
    }

    fn yielded_type(&mut self, span: Span) -> Type {
        let result = self.body.function.result.clone();
        let class = self.class_of_type(&result).map(|class| self.class(class));
        match class
            .filter(|class| matches!(class.name.text, "IEnumerable" | "IEnumerator"))
            .and_then(|class| class.argument_types().pop())
        {
            Some(item) => item,
            None if result == Type::Unknown => result,
            None => self.error(span, "a method with `yield` returns `IEnumerable<T>` or `IEnumerator<T>`").ty,
        }
    }

    /// It returns whether there is an item.
    pub(super) fn yield_statement(&mut self, item: Option<&'a ast::Expr<'a>>, span: Span, block: &mut Block) {
        let (Returns::Items(current), None) = (&self.body.returns, &self.body.parallel) else {
            self.error(span, "`yield` cannot stand in a lambda, a constructor or a parallel loop");
            return;
        };
        let current = current.clone().wholly_at(span);
        let Some(item) = item else {
            return block.push(statement(StmtKind::Return(Some(Expr::bool(false, span))), span));
        };
        let item = self.expression_as(item, &current.ty);
        block.push(assign(current, item, span));
        // The method goes on after it, which the `if` tells those who ask where control can go.
        let pause = statement(StmtKind::Return(Some(Expr::bool(true, span))), Stmt::HIDDEN);
        block.push(when(Expr::bool(true, span), vec![pause], Stmt::HIDDEN));
    }
}
