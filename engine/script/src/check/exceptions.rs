//! `throw`, `try` and `using`.
//!
//! A program that has no `try` makes no exception objects: there a `throw` is an assertion that fails, as it is on the GPU.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Returns;
use super::dispatch::Origin;
use super::names::Use;
use crate::ir::{self, BinaryOp, Block, Expr, Intrinsic, Node, Stmt, StmtKind, Type, UnaryOp};
use crate::lower::{assign, failure, flow, hidden, statement, when};
use crate::syntax::ast::{self, ExprKind as Syntax, Name, Pattern};

fn throwing(exception: Expr, message_on_gpu: Expr, span: Span) -> Stmt {
    Expr::intrinsic(Intrinsic::Throw, vec![exception, message_on_gpu], Type::Void, span).evaluate()
}

impl<'a> Checker<'a> {
    fn can_catch(&self) -> bool {
        self.trees[..self.own_files].iter().any(|tree| tree.has_catch)
    }

    fn exception_type(&mut self, span: Span) -> Type {
        self.system_type("Exception", Vec::new(), span)
    }

    /// Makes the classes that the machine throws for its own faults.
    fn prepare_to_catch(&mut self) {
        let mut made = |name: &str| {
            let class = self.system_class(name, Vec::new())?;
            let id = self.program.class_of(&self.type_of_class(class)?)?;
            self.fill_struct(id);
            self.note_made(id, Origin::Declared(class));
            Some(id)
        };
        let classes =
            ["IndexOutOfRangeException", "NullReferenceException", "DivideByZeroException"].map(&mut made);
        if let [Some(index_out_of_range), Some(null_reference), Some(divide_by_zero)] = classes {
            self.program.exceptions =
                Some(ir::Exceptions { index_out_of_range, null_reference, divide_by_zero });
        }
    }

    /// Throws one of .NET's exceptions.
    pub(super) fn raise(&mut self, class: &str, message: Expr, span: Span) -> Stmt {
        if !self.can_catch() {
            return failure(message, span);
        }
        let ty = self.system_type(class, Vec::new(), span);
        throwing(self.new_system_object(&ty, vec![message.clone()], span), message, span)
    }

    /// A failed assertion does not stop a thread on the GPU, so a `return` follows it. That also ends the path.
    pub(super) fn throw_statement(
        &mut self,
        thrown: Option<&'a ast::Expr<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        block.push(self.throw(thrown, span));
        // A parallel loop cannot be left.
        if self.body.parallel.is_none() {
            block.push(self.unreached_return(span));
        }
    }

    /// The CPU never gets to it. It is hidden, which tells it from a way out.
    fn unreached_return(&self, span: Span) -> Stmt {
        let result = match (&self.body.returns, &self.body.function.result) {
            (Returns::Items(_), _) => Some(Expr::bool(false, span)),
            (_, Type::Void) => None,
            (_, ty) => Some(Expr::zero(ty.clone(), span)),
        };
        hidden(StmtKind::Return(result))
    }

    pub(super) fn throw(&mut self, thrown: Option<&'a ast::Expr<'a>>, span: Span) -> Stmt {
        let Some(thrown) = thrown else {
            let caught = self.body.caught.clone();
            let caught = caught.unwrap_or_else(|| self.error(span, "`throw;` belongs in a `catch`"));
            return throwing(caught, Expr::text("", span), span);
        };
        let new = thrown.as_new();
        let name = new.and_then(|new| new.ty.as_ref()?.last_name());
        let is_own_class = name
            .and_then(|name| self.find_type(name.text))
            .is_some_and(|owned| self.is_own(owned.member.span));
        if new.is_some() && !is_own_class && !self.can_catch() {
            return failure(self.message_argument(thrown, span), span);
        }
        let ty = self.exception_type(span);
        let exception = self.expression_as(thrown, &ty);
        throwing(exception, self.message_argument(thrown, span), span)
    }

    /// What stands for an exception that is not made: its text, or else the name of its class.
    fn message_argument(&mut self, thrown: &'a ast::Expr<'a>, span: Span) -> Expr {
        let Some(new) = thrown.as_new() else { return Expr::text("an exception was thrown", span) };
        let is_text = |argument: &&ast::Argument| matches!(*argument.value.kind, Syntax::Text(_));
        let name = new.ty.as_ref().and_then(ast::TypeRef::last_name).map_or("", |name| name.text);
        let Some(argument) = new.arguments.iter().rfind(is_text).or(new.arguments.last()) else {
            return Expr::text(name, span);
        };
        let value = self.expression(&argument.value, None);
        if value.ty == Type::String { value } else { Expr::text(name, span) }
    }

    pub(super) fn try_statement(&mut self, written: &'a ast::Try<'a>, block: &mut Block) {
        let mut guarded = self.embedded(&written.body);
        if !written.catches.is_empty() {
            guarded = self.with_catches(guarded, &written.catches, written.body.span);
        }
        if let Some(finally) = &written.finally {
            let last = self.embedded(finally);
            let jumps = [flow::Jump::Break, flow::Jump::Continue, flow::Jump::Return];
            let leaves = |jump| flow::find_jump(&last, jump).filter(|found| !found.is_hidden());
            if let Some(jump) = jumps.into_iter().find_map(leaves) {
                self.error(jump.span, "a `finally` cannot be left by a jump");
            }
            guarded = self.with_finally(guarded, last, finally.span);
        }
        block.push(hidden(StmtKind::Block(guarded)));
    }

    /// `handle` is given the exception.
    fn guarded(&mut self, body: Block, span: Span, handle: impl FnOnce(&mut Self, &Expr) -> Block) -> Block {
        self.prepare_to_catch();
        let mut block = Vec::new();
        let exception = self.body.function.next_local();
        let null = Expr::zero(self.exception_type(span), Stmt::HIDDEN);
        let caught = self.body.hold("exception", null, &mut block).at(span);
        let handler = handle(self, &caught);
        block.push(statement(StmtKind::Try { body, exception, handler }, span));
        block
    }

    fn pass_on(&self, caught: &Expr) -> Block {
        let rethrow = throwing(caught.clone(), Expr::text("", caught.span), caught.span);
        vec![hidden(rethrow.kind), self.unreached_return(caught.span)]
    }

    fn with_catches(&mut self, body: Block, catches: &'a [ast::Catch<'a>], span: Span) -> Block {
        self.guarded(body, span, |checker, caught| {
            let outer_caught = checker.body.caught.replace(caught.clone());
            let clauses: Vec<_> = catches.iter().map(|catch| checker.catch_clause(catch, caught)).collect();
            checker.body.caught = outer_caught;
            let chain = |otherwise: Block, (mut block, condition, then): (Block, Expr, Block)| {
                block.push(statement(
                    StmtKind::If { condition: condition.clone(), then, otherwise },
                    condition.span,
                ));
                block
            };
            clauses.into_iter().rfold(checker.pass_on(caught), chain)
        })
    }

    /// The declarations of its variables, its condition and its body.
    fn catch_clause(&mut self, catch: &'a ast::Catch<'a>, caught: &Expr) -> (Block, Expr, Block) {
        let ast::Catch { label, body } = catch;
        let mut declarations = Vec::new();
        let mut condition = Expr::bool(true, label.span);
        let mut then = Vec::new();
        self.scoped(label.span.to(body.span), |checker| {
            checker.with_hoisted(&mut declarations, |checker, _| {
                if !matches!(label.pattern, Pattern::Any) {
                    condition = checker.matches(caught, &label.pattern);
                }
                if let Some(guard) = &label.guard {
                    condition = condition.take().binary(BinaryOp::AndAlso, checker.condition(guard));
                }
            });
            then = checker.embedded(body);
        });
        (declarations, condition.at(label.span), then)
    }

    /// Puts a copy of `last` on every way out of `body`.
    fn with_finally(&mut self, mut body: Block, last: Block, span: Span) -> Block {
        let mut block = Vec::new();
        // A copy before a jump lies within the `try`, and what it throws must not run it again.
        let has_run = self.body.hold("finished", Expr::bool(false, Stmt::HIDDEN), &mut block);
        let once =
            [vec![assign(has_run.clone(), Expr::bool(true, span), Stmt::HIDDEN)], last.clone()].concat();
        let mut size = 0;
        ir::walk(&once, &mut |_: Node| size += 1);
        self.work += 2 * size;
        if self.is_out_of_work() {
            return body;
        }

        flow::replace_exits(&mut body, &mut |mut exit| {
            // A hidden `return` follows a `throw`, or is the pause of an iterator.
            if exit.is_hidden() || self.is_out_of_work() {
                return exit;
            }
            self.work += size;
            let mut way_out = Vec::new();
            if let StmtKind::Return(Some(result)) = &mut exit.kind {
                *result = self.body.hold_unless_literal("result", result.take(), &mut way_out);
            }
            way_out.extend(once.iter().cloned().chain([exit]));
            hidden(StmtKind::Block(way_out))
        });
        block.extend(self.guarded(body, span, |checker, caught| {
            let mut handler = vec![when(has_run.unary(UnaryOp::Not), last.clone(), Stmt::HIDDEN)];
            handler.extend(checker.pass_on(caught));
            handler
        }));
        block.extend(last);
        block
    }

    pub(super) fn using_statement(
        &mut self,
        resource: &'a ast::Stmt<'a>,
        body: &'a ast::Stmt<'a>,
        block: &mut Block,
    ) {
        let span = resource.span;
        let mut inner = Vec::new();
        let mut resources = Vec::new();
        match &resource.kind {
            ast::StmtKind::Declare(declaration) => {
                self.statement(resource, &mut inner);
                for (name, _) in &declaration.variables {
                    let operand = self.name(Name::generated(name.text, name.span), &[], Use::Any);
                    resources.push(self.value(operand, span));
                }
            }
            ast::StmtKind::Expr(value) => {
                let value = self.expression(value, None);
                resources.push(self.body.hold("resource", value, &mut inner));
            }
            _ => {}
        }
        let mut guarded = self.embedded(body);
        for resource in resources.into_iter().rev() {
            let dispose = self.call_member(resource.clone(), "Dispose", Vec::new(), span).evaluate();
            guarded = self.with_finally(
                guarded,
                vec![when(self.has_value(resource), vec![dispose], Stmt::HIDDEN)],
                span,
            );
        }
        inner.extend(guarded);
        block.push(hidden(StmtKind::Block(inner)));
    }
}
