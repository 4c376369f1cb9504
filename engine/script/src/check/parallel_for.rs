//! `Parallel.For(from, to, body)`

use warpscope_base::source::Span;

use super::Checker;
use super::body::{Binding, Bound};
use super::calls::{Arg, Given, Methods};
use super::operators::promote;
use super::parallel::{Bounds, Nest};
use super::statements::head_span;
use crate::ir::{BinaryOp, Block, Expr, StmtKind, Type};
use crate::lower::flow::{self, Jump};
use crate::lower::{counted_loop, statement};
use crate::syntax::ast::{self, Argument, ExprKind as Syntax, Name};

const USAGE: &str = "write `Parallel.For(0, n, i => { ... });`";

/// What runs for each index.
struct Iteration<'a> {
    index: Name<'a>,
    /// That of `(uint i) => ...`.
    written_type: Option<&'a ast::TypeRef<'a>>,
    code: Code<'a>,
}

enum Code<'a> {
    Lambda(&'a ast::Body<'a>),
    /// A method that takes the index, and where it is named.
    Method(Methods<'a>, Span),
}

impl<'a> Checker<'a> {
    pub(super) fn is_parallel_for(&self, callee: &ast::Expr) -> bool {
        let Syntax::Member(owner, Name { text: "For", .. }, _) = &*callee.kind else { return false };
        owner.last_name().is_some_and(|name| name.text == "Parallel") && self.find_type("Parallel").is_none()
    }

    pub(super) fn parallel_for(
        &mut self,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [Argument<'a>],
        span: Span,
        block: &mut Block,
    ) {
        let operand = self.operand(callee);
        let arguments = self.arguments(arguments);
        self.offer_signatures(&operand, &arguments, callee.span, span);
        let Ok([from, to, body]) = <[Arg; 3]>::try_from(arguments) else {
            self.error_with(span, "`Parallel.For` takes a start, an end and a body", USAGE);
            return;
        };
        let head = head_span(span, body.span.start);
        let [from, to] = [from, to].map(|bound| self.given(bound, Some(&Type::INT)));
        let Some(iteration) = self.parallel_iteration(body) else { return };
        let ty = match iteration.written_type {
            Some(ty) => self.value_type(ty),
            None if promote(&[&from, &to]) == Some(Type::UINT) => Type::UINT,
            None => Type::INT,
        };

        if self.body.parallel.is_some() {
            return self.scoped(span, |checker| checker.serial_for(iteration, &ty, [from, to], head, block));
        }
        let bounds = Bounds { from, to, step: Expr::int(1, head), is_inclusive: false, goes_down: false };
        let nest = Nest {
            loops: vec![(iteration.index, self.range(&ty, bounds, block))],
            reductions: Vec::new(),
            private: Vec::new(),
            stream: Expr::int(0, head),
            head,
            extent: span,
        };
        self.lift(nest, block, |checker| checker.iteration_body(iteration));
    }

    /// Reads the last argument. `None` after an error.
    fn parallel_iteration(&mut self, body: Arg<'a>) -> Option<Iteration<'a>> {
        let problem = match body.value {
            Given::Methods(methods) => {
                let code = Code::Method(methods, body.span);
                return Some(Iteration { index: Name::generated("i", body.span), written_type: None, code });
            }
            Given::Later(expr) => match &*expr.kind {
                Syntax::Lambda(parameters, code) if let [index] = parameters.as_slice() => {
                    let code = Code::Lambda(code);
                    return Some(Iteration { index: index.name, written_type: index.ty.as_ref(), code });
                }
                _ => "the body of `Parallel.For` takes the index alone",
            },
            Given::Value(_) | Given::Builtin(..) => "expected a lambda or a method",
        };
        self.error_with(body.span, problem, USAGE);
        None
    }

    /// The index is declared already. A lambda returns nothing, and no `break` or `continue` leaves it.
    fn iteration_body(&mut self, iteration: Iteration<'a>) -> Block {
        let outer_result = std::mem::take(&mut self.body.function.result);
        let was_in_loop = std::mem::take(&mut self.body.in_loop);
        let was_in_switch = std::mem::take(&mut self.body.in_switch);

        let mut block = Vec::new();
        match iteration.code {
            Code::Lambda(ast::Body::Block(statements, span)) => block = self.block(statements, *span),
            Code::Lambda(ast::Body::Expr(expr)) => {
                self.with_hoisted(&mut block, |checker, block| checker.expression_statement(expr, block));
            }
            Code::Method(methods, span) => {
                if let Some(&Bound { binding: Binding::Local(index), .. }) =
                    self.body.find(iteration.index.text)
                {
                    let index = Arg::of(self.body.function.read(index, span));
                    block.push(self.call_methods(methods, vec![index], span).evaluate());
                }
            }
        }

        self.body.function.result = outer_result;
        self.body.in_loop = was_in_loop;
        self.body.in_switch = was_in_switch;
        block
    }

    /// Inside a loop that is already on the GPU, each thread runs an inner one by itself.
    fn serial_for(
        &mut self,
        iteration: Iteration<'a>,
        ty: &Type,
        bounds: [Expr; 2],
        head: Span,
        block: &mut Block,
    ) {
        let [from, to] = bounds.map(|bound| self.convert(bound, ty));
        let local = self.declare(iteration.index, ty.clone());
        let mut outer = vec![statement(StmtKind::Let(local, from), head)];
        let to = self.body.hold("to", to, &mut outer);

        let body = self.iteration_body(iteration);
        if let Some(jump) = flow::find_jump(&body, Jump::Return) {
            let help = "make the inner one a plain `for`, with `continue`";
            self.error_with(jump.span, "`return` is not supported in an inner `Parallel.For`", help);
        }

        let index = self.body.function.read(local, head);
        let condition = index.clone().binary(BinaryOp::Less, to);
        outer.push(counted_loop(index, condition, BinaryOp::Add, Expr::number(1.0, ty, head), body, head));
        block.push(statement(StmtKind::Block(outer), head));
    }
}
