//! Blocks, and the statements that have no file of their own.

use warpscope_base::source::Span;

use super::Checker;
use super::body::{Binding, Returns};
use super::classes::Owned;
use super::convert::any_value;
use super::expressions::needs_target;
use super::report::Descent;
use crate::ir::{BinaryOp, Block, Expr, ExprKind, Intrinsic, StmtKind, Type};
use crate::lower::statement;
use crate::syntax::ast::{self, ExprKind as Syntax, StmtKind as Written};

/// The head of a statement with a body, which is where the debugger stops: from its start to `end`.
pub fn head_span(statement: Span, end: u32) -> Span {
    Span { end: end.max(statement.start), ..statement }
}

fn local_functions<'a>(statements: &'a [ast::Stmt<'a>]) -> impl Iterator<Item = &'a ast::Member<'a>> {
    statements
        .iter()
        .filter_map(|stmt| if let Written::Function(member) = &stmt.kind { Some(&**member) } else { None })
}

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, statements: &'a [ast::Stmt<'a>], span: Span) -> Block {
        let mut block = Vec::new();
        self.scoped(span, |checker| {
            // A local function can be called before it is declared.
            for member in local_functions(statements) {
                checker.bind(member.name, Binding::Function(member));
            }
            for stmt in statements {
                checker.statement(stmt, &mut block);
            }
            checker.queue_uncalled(statements);
        });
        block
    }

    /// A local function that nothing calls is checked all the same.
    fn queue_uncalled(&mut self, statements: &'a [ast::Stmt<'a>]) {
        for member in local_functions(statements).filter(|member| member.type_parameters().is_empty()) {
            self.local_function(Owned { class: self.body.class, member }, Vec::new(), member.name.span);
        }
    }

    /// The body of an `if`, an `else` or a loop. It is a scope even without braces.
    pub(super) fn embedded(&mut self, stmt: &'a ast::Stmt<'a>) -> Block {
        match &stmt.kind {
            Written::Block(statements) => self.block(statements, stmt.span),
            _ => self.block(std::slice::from_ref(stmt), stmt.span),
        }
    }

    /// A body that follows a `)`, where a stray `;` is a common slip.
    pub(super) fn body_after_head(&mut self, body: &'a ast::Stmt<'a>) -> Block {
        if self.sources.text(body.span) == ";" && matches!(body.kind, Written::Block(_)) {
            let message = "this `;` is the whole body, so what follows always runs once";
            self.warn(body.span, message, "remove it, or write `{ }` if that is meant");
        }
        self.embedded(body)
    }

    /// Puts the variables that `check`'s expressions declare ahead of the statements that it adds.
    pub(super) fn with_hoisted(&mut self, block: &mut Block, check: impl FnOnce(&mut Self, &mut Block)) {
        let outer = std::mem::take(&mut self.body.hoisted);
        let start = block.len();
        check(self, block);
        let hoisted = std::mem::replace(&mut self.body.hoisted, outer);
        block.splice(start..start, hoisted);
    }

    /// Adds to `block` what one statement becomes, which may be several or none.
    pub(super) fn statement(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) {
        // A chain of `else if` goes deepest, so the other statements stay out of its stack frames.
        let check = |checker: &mut Self, block: &mut Block| match &stmt.kind {
            Written::If(condition, then, otherwise) => {
                checker.if_statement(condition, then, otherwise.as_deref(), stmt.span, block)
            }
            _ => checker.other_statement(stmt, block),
        };
        self.deeper(stmt.span, Descent::Code, |checker| checker.with_hoisted(block, check));
    }

    fn if_statement(
        &mut self,
        condition: &'a ast::Expr<'a>,
        then: &'a ast::Stmt<'a>,
        otherwise: Option<&'a ast::Stmt<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let head = head_span(span, condition.span.end);
        let condition = self.condition(condition);
        let then = self.body_after_head(then);
        let otherwise = match otherwise {
            Some(otherwise) => self.embedded(otherwise),
            None => Vec::new(),
        };
        block.push(statement(StmtKind::If { condition, then, otherwise }, head));
    }

    fn other_statement(&mut self, stmt: &'a ast::Stmt<'a>, block: &mut Block) {
        let span = stmt.span;
        match &stmt.kind {
            Written::Block(statements) if statements.is_empty() => {}
            Written::Block(statements) => {
                block.push(statement(StmtKind::Block(self.block(statements, span)), span))
            }
            Written::Declare(declaration) => self.declaration(declaration, span, block),
            Written::Expr(expr) => self.expression_statement(expr, block),
            Written::For(written) => self.for_statement(written, span, block),
            Written::Do(body, condition) => self.do_statement(body, condition, block),
            Written::Foreach(written) => self.scoped(span, |checker| checker.foreach(written, span, block)),
            Written::Switch(value, sections) => self.switch_statement(value, sections, span, block),
            Written::Break if self.body.in_loop || self.body.in_switch => {
                block.push(statement(StmtKind::Break, span))
            }
            Written::Continue if self.body.in_loop => block.push(statement(StmtKind::Continue, span)),
            Written::Break | Written::Continue => {
                self.error(span, format!("{} is not inside a loop", self.quote(span)));
            }
            Written::Return(value) => self.return_statement(value.as_ref(), span, block),
            Written::Yield(item) => self.yield_statement(item.as_ref(), span, block),
            Written::Try(written) => self.try_statement(written, block),
            Written::Using(resource, body) => {
                self.scoped(span, |checker| checker.using_statement(resource, body, block))
            }
            Written::Atomic(change) => self.atomic_statement(change, block),
            // What could not be read may have been the `return`.
            Written::Error => block.push(statement(StmtKind::Return(None), span)),
            // `statement` and `block` see to these.
            Written::If(..) | Written::Function(_) => {}
        }
    }

    pub(super) fn expression_statement(&mut self, expr: &'a ast::Expr<'a>, block: &mut Block) {
        match &*expr.kind {
            Syntax::Assign(..) | Syntax::Step { .. } => self.assignment_statement(expr, block),
            Syntax::Throw(thrown) => self.throw_statement(thrown.as_ref(), expr.span, block),
            Syntax::Call(callee, arguments) if self.is_parallel_for(callee) => {
                self.parallel_for(callee, arguments, expr.span, block);
            }
            _ => self.discarded_value(expr, block),
        }
    }

    fn discarded_value(&mut self, expr: &'a ast::Expr<'a>, block: &mut Block) {
        let span = expr.span;
        self.body.discarded = span;
        let value = self.expression(expr, None);
        if !matches!(*expr.kind, Syntax::Call(..) | Syntax::New(_) | Syntax::IfNotNull(..))
            && !value.is_unknown()
        {
            let is_comparison = matches!(*expr.kind, Syntax::Binary(BinaryOp::Equal, ..));
            let help =
                if is_comparison { "to assign, write `=`" } else { "assign it, or pass it to a method" };
            self.error_with(span, format!("{} does nothing as a statement", self.quote(span)), help);
        } else if matches!(value.kind, ExprKind::Intrinsic(Intrinsic::Math(_), _)) {
            self.warn(span, "this result is not used, and the call changes nothing", "assign it");
        }

        // With no value to give, a block's statements can stand for themselves.
        let ExprKind::Block(before, last) = value.kind else { return block.push(value.evaluate()) };
        block.extend(before);
        if !matches!(last.kind, ExprKind::Zero | ExprKind::Local(_)) {
            block.push(last.at(span).evaluate());
        }
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<&'a ast::Expr<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        let wanted = if self.body.in_constructor { Type::Void } else { self.body.function.result.clone() };
        let value =
            match value {
                _ if matches!(self.body.returns, Returns::Items(_)) && self.body.parallel.is_none() => {
                    Some(self.error_with(
                        span,
                        "a method with `yield` has no `return`",
                        "write `yield return`, or `yield break`",
                    ))
                }
                Some(value) if wanted == Type::Void => {
                    self.expression(value, Some(&Type::Unknown));
                    let message = "this method is `void`, so it returns no value";
                    Some(self.error_with(value.span, message, "give the method a result type"))
                }
                // It says nothing of the result's type.
                Some(value) if self.body.is_trial && needs_target(value) => None,
                Some(value) => {
                    let is_inferred = matches!(self.body.returns, Returns::Inferred(_));
                    let value = self.expression(value, if is_inferred { None } else { Some(&wanted) });
                    Some(self.returned(value))
                }
                // A constructor returns what it has made, but not from a lambda within it.
                None if self.body.in_constructor && self.body.parallel.is_none() => self.body.this(span),
                None if matches!(wanted, Type::Void | Type::Unknown) => None,
                None => Some(self.error(
                    span,
                    format!("this `return` needs a value of type `{}`", self.type_name(&wanted)),
                )),
            };
        block.push(statement(StmtKind::Return(value), span));
    }

    /// A value as the function's result.
    pub(super) fn returned(&mut self, value: Expr) -> Expr {
        // The variables of a trial are not there once it has ended, so a stand-in says what the value converts to.
        let stand_in = match value.kind {
            ExprKind::Literal(_) => value.clone(),
            _ if self.body.is_weak(&value) => Expr::zero(value.ty.clone(), value.span),
            _ => any_value(value.ty.clone(), value.span),
        };
        if let Returns::Inferred(results) = &mut self.body.returns {
            results.push(stand_in);
        }
        self.convert(value, &self.body.function.result.clone())
    }
}
