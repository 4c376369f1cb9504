//! `for`, `while`, `do` and `foreach`. Each becomes a [`StmtKind::Loop`].

use warpscope_base::source::Span;

use super::Checker;

use super::members::units;

use super::statements::head_span;
use crate::ir::{BinaryOp, Block, Expr, LocalId, StmtKind, Type};
use crate::lower::{counted_loop, statement};
use crate::syntax::ast::{self, Name};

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
            Some(directive)
                if checker.body.parallel.is_none()
                    && (!directive.is_tentative || checker.can_move(written, directive, span)) =>
            {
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

    pub(super) fn serial_loop(&mut self, written: &'a ast::For<'a>, block: &mut Block) {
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
        if self.needs_enumerator(&collection.ty) {
            return self.foreach_by_enumerator(written, collection, head, block);
        }
        let is_text = collection.ty == Type::String;
        let collection = self.inline_elements(&collection).unwrap_or(collection);
        let mut outer = Vec::new();
        let items = self.body.hold("items", if is_text { units(collection) } else { collection }, &mut outer);
        let index = self.body.hold("index", Expr::int(0, head), &mut outer);
        let Iteration { count, item } = self.iteration(items, &index);
        let item = if is_text { item.convert(&self.char_type()) } else { item };

        let mut body = self.foreach_variables(written, item, head);
        body.extend(self.loop_body(&written.body));
        let condition = index.clone().binary(BinaryOp::Less, count).at(head);
        outer.push(counted_loop(index, condition, BinaryOp::Add, Expr::int(1, head), body, head));
        block.push(statement(StmtKind::Block(outer), head));
    }

    /// .NET's own lists are gone through by their indices, which makes no object and so costs a kernel nothing.
    fn needs_enumerator(&self, ty: &Type) -> bool {
        let is_system_list = self.class_of_type(ty).is_some_and(|class| {
            let name = self.class(class).name;
            self.is_system(name.span) && matches!(name.text, "List" | "IList" | "IReadOnlyList")
        });
        !is_system_list && !self.members_of_value(ty, "GetEnumerator").is_empty()
    }

    /// `{ var items = collection.GetEnumerator(); while (items.MoveNext()) { variable = items.Current; body } }`
    fn foreach_by_enumerator(
        &mut self,
        written: &'a ast::Foreach<'a>,
        collection: Expr,
        head: Span,
        block: &mut Block,
    ) {
        let mut outer = Vec::new();
        let enumerator = self.call_member(collection, "GetEnumerator", Vec::new(), head);
        let enumerator = self.body.hold("items", enumerator, &mut outer);
        let has_more = self.call_member(enumerator.clone(), "MoveNext", Vec::new(), head);
        let condition = Some(self.convert(has_more, &Type::BOOL).at(head));
        let item = self.read_member(enumerator, Name::generated("Current", head));
        let mut body = self.foreach_variables(written, item, head);
        body.extend(self.loop_body(&written.body));
        outer.push(statement(StmtKind::Loop { condition, test_first: true, body, step: Vec::new() }, head));
        block.push(statement(StmtKind::Block(outer), head));
    }

    fn foreach_variables(&mut self, written: &'a ast::Foreach<'a>, item: Expr, head: Span) -> Block {
        let first = self.body.function.next_local();
        let mut block = Vec::new();
        if written.is_ref
            && let ast::ExprKind::Declare(_, name) = *written.variable.kind
        {
            self.alias_variable(name, item, &mut block);
            return block;
        }
        self.deconstruct(&written.variable, item, &mut block);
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
        if let Type::Inline(_, length) = items.ty {
            return Iteration {
                count: Expr::int(length as i32, items.span),
                item: items.index(vec![index.clone()]),
            };
        }
        let has = |name| !self.members_of_value(&items.ty, name).is_empty();
        if has("Count") && has("ElementAt") {
            let item = self.call_member(items.clone(), "ElementAt", vec![index.clone()], items.span);
            return Iteration { count: self.length_of(items), item };
        }
        if (has("Count") && has("this")) || self.slice_element(&items.ty).is_some() {
            return Iteration {
                count: self.length_of(items.clone()),
                item: self.item_at(items, index.clone()),
            };
        }
        if !items.is_unknown() {
            let found = self.type_name(&items.ty);
            let message =
                format!("`foreach` needs an array, a string or a collection, and this is `{found}`");
            self.error(items.span, message);
        }
        Iteration { count: Expr::int(0, items.span), item: Expr::unknown(items.span) }
    }
}
