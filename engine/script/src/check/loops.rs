//! `for`, `while`, `do` and `foreach`. Each becomes a [`StmtKind::Loop`].

use warpscope_base::source::Span;

use super::Checker;
use super::calls::Arg;
use super::members::units;
use super::names::{Operand, Use};
use super::statements::head_span;
use crate::ir::{BinaryOp, Block, Expr, LocalId, StmtKind, Type};
use crate::lower::{counted_loop, statement};
use crate::syntax::ast::{self, MethodKind, Name};

/// How a `foreach` goes through a collection.
struct Iteration {
    /// It is evaluated before each round.
    count: Expr,
    /// The item at the loop's index.
    item: Expr,
}

/// An array is gone through in the order of its memory: an image row by row, and otherwise with the last index fastest.
fn array_iteration(array: Expr, rank: u8, index: &Expr) -> Iteration {
    let is_image = array.ty == Type::Image;
    let fastest_first: Vec<u8> = if is_image { vec![0, 1] } else { (0..rank).rev().collect() };
    let mut indices = Vec::new();
    let mut rest = index.clone();
    for dimension in &fastest_first[..usize::from(rank) - 1] {
        let length = array.clone().length(Some(*dimension));
        indices.push(rest.clone().binary(BinaryOp::Remainder, length.clone()));
        rest = rest.binary(BinaryOp::Divide, length);
    }
    indices.push(rest);
    if !is_image {
        indices.reverse();
    }
    Iteration { count: array.clone().length(None), item: array.index(indices) }
}

impl<'a> Checker<'a> {
    pub(super) fn loop_body(&mut self, body: &'a ast::Stmt<'a>) -> Block {
        let was_in_loop = std::mem::replace(&mut self.body.in_loop, true);
        let block = self.body_after_head(body);
        self.body.in_loop = was_in_loop;
        block
    }

    pub(super) fn do_statement(
        &mut self,
        body: &'a ast::Stmt<'a>,
        condition: &'a ast::Expr<'a>,
        block: &mut Block,
    ) {
        let body = self.loop_body(body);
        let condition = self.condition(condition);
        let span = condition.span;
        let kind = StmtKind::Loop { condition: Some(condition), test_first: false, body, step: Vec::new() };
        block.push(statement(kind, span));
    }

    pub(super) fn for_statement(&mut self, written: &'a ast::For<'a>, span: Span, block: &mut Block) {
        let mut inner = Vec::new();
        self.scoped(span, |checker| match &written.directive {
            // Within a loop that is on the GPU already, each thread runs this one by itself.
            Some(directive) if checker.body.parallel.is_none() => {
                checker.parallel_loop(written, directive, span, &mut inner);
            }
            _ => checker.serial_loop(written, &mut inner),
        });
        if inner.len() == 1 {
            block.append(&mut inner);
        } else {
            block.push(statement(StmtKind::Block(inner), written.head));
        }
    }

    fn serial_loop(&mut self, written: &'a ast::For<'a>, block: &mut Block) {
        for stmt in &written.start {
            self.statement(stmt, block);
        }
        self.with_hoisted(block, |checker, block| {
            let condition = written.condition.as_ref().map(|condition| checker.condition(condition));
            let mut step = Vec::new();
            for expr in &written.step {
                checker.expression_statement(expr, &mut step);
            }
            let body = checker.loop_body(&written.body);
            block.push(statement(StmtKind::Loop { condition, test_first: true, body, step }, written.head));
        });
    }

    /// `{ var items = collection; for (int index = 0; index < count; index++) { variable = item; body } }`
    pub(super) fn foreach(&mut self, written: &'a ast::Foreach<'a>, span: Span, block: &mut Block) {
        let head = head_span(span, written.collection.span.end);
        let collection = self.expression(&written.collection, None);
        let is_text = collection.ty == Type::String;

        let mut outer = Vec::new();
        let items = self.body.hold("items", if is_text { units(collection) } else { collection }, &mut outer);
        let index = self.body.hold("index", Expr::int(0, head), &mut outer);
        let Iteration { count, item } = self.iteration(items, &index);
        let item = if is_text { item.convert(&self.char_type()) } else { item };

        let mut body = self.foreach_variables(&written.variable, item, head);
        body.extend(self.loop_body(&written.body));
        let condition = index.clone().binary(BinaryOp::Less, count).at(head);
        outer.push(counted_loop(index, condition, BinaryOp::Add, Expr::int(1, head), body, head));
        block.push(statement(StmtKind::Block(outer), head));
    }

    fn foreach_variables(&mut self, variable: &'a ast::Expr<'a>, item: Expr, head: Span) -> Block {
        let first = self.body.function.next_local();
        let mut block = Vec::new();
        self.deconstruct(variable, item, &mut block);
        for stmt in &mut block {
            stmt.span = head;
        }
        for local in first.0..self.body.function.next_local().0 {
            self.body.read_only.insert(LocalId(local), "the variable of a `foreach`, a copy of the element");
        }
        block
    }

    fn iteration(&mut self, items: Expr, index: &Expr) -> Iteration {
        if let Some((_, rank)) = self.element(&items.ty) {
            return array_iteration(items, rank, index);
        }
        if let Some(getter) = self.item_getter(&items.ty) {
            return self.collection_iteration(items, getter, index);
        }
        if !items.is_unknown() {
            let found = self.type_name(&items.ty);
            let message =
                format!("`foreach` needs an array, a string or a collection, and this is `{found}`");
            self.error(items.span, message);
        }
        Iteration { count: Expr::int(0, items.span), item: Expr::unknown(items.span) }
    }

    /// A collection has a `Count`, and an `ElementAt` or an indexer. A dictionary has both, and its indexer takes keys.
    fn item_getter(&self, ty: &Type) -> Option<&'static str> {
        let class = self.class(self.class_of_type(ty)?);
        if class.named("Count").is_empty() {
            return None;
        }
        ["ElementAt", "this"].into_iter().find(|getter| !class.named(getter).is_empty())
    }

    fn collection_iteration(&mut self, items: Expr, getter: &'static str, index: &Expr) -> Iteration {
        let span = items.span;
        let count = self.member_of_value(items.clone(), Name::generated("Count", span), &[], Use::Any);
        let count = self.value(count, span);
        let arguments = vec![Arg::of(index.clone())];
        let item = match self.member_of_value(items, Name::generated(getter, span), &[], Use::Any) {
            Operand::Property(methods, _) => self.call_accessor(methods, MethodKind::Getter, arguments, span),
            Operand::Methods(methods) => self.call_methods(methods, arguments, span),
            other => self.value(other, span),
        };
        Iteration { count: self.convert(count, &Type::INT), item }
    }
}
