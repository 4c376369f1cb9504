//! `Array.Copy`, `Fill` and `Sort` in GPU code, where they are loops of one thread. The CPU keeps its own.

use super::{assign, counted_loop, hidden, rewrite};
use crate::ir::BinaryOp::{Add, AndAlso, Greater, Less, OrElse, Subtract};
use crate::ir::*;

/// Gives each such call on arrays of one dimension a loop to go with it.
pub fn add_to(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    rewrite(&mut body, &mut |call| {
        let ExprKind::Intrinsic(intrinsic, arguments) = &call.kind else { return };
        let write = match (intrinsic, arguments.first().map(|array| &array.ty)) {
            (Intrinsic::ArrayCopy, Some(Type::Array(_, 1))) if arguments[2].ty == arguments[0].ty => copy,
            (Intrinsic::ArrayFill, Some(Type::Array(_, 1))) => fill,
            (Intrinsic::ArraySort, Some(Type::Array(element, 1))) if **element != Type::BOOL => sort,
            _ => return,
        };
        let span = call.span;
        let mut block = Vec::new();
        let held: Vec<Expr> =
            arguments.iter().map(|argument| function.hold("operand", argument.clone(), &mut block)).collect();
        let on_cpu = Expr::intrinsic(*intrinsic, held.clone(), Type::Void, span).evaluate();
        let then = write(function, &held);
        block.push(hidden(StmtKind::If { condition: Expr::is_on_gpu(span), then, otherwise: vec![on_cpu] }));
        *call = Expr::nothing(span).after(block);
    });
    function.body = body;
}

/// `for (int step = first; step < end; step++) body`
fn each_step(
    function: &mut Function,
    first: i32,
    end: Expr,
    body: impl FnOnce(&mut Function, Expr) -> Block,
) -> Block {
    let mut block = Vec::new();
    let step = function.hold("step", Expr::int(first, end.span), &mut block);
    let body = body(function, step.clone());
    let goes_on = step.clone().binary(Less, end).at(Stmt::HIDDEN);
    block.push(counted_loop(step, goes_on, Add, Expr::int(1, Stmt::HIDDEN), body, Stmt::HIDDEN));
    block
}

fn element(array: &Expr, start: &Expr, offset: &Expr) -> Expr {
    array.clone().index(vec![start.clone().binary(Add, offset.clone())])
}

fn copy(function: &mut Function, operands: &[Expr]) -> Block {
    let [from, from_start, to, to_start, count] = operands else { return Vec::new() };
    each_step(function, 0, count.clone(), |_, step| {
        // The two may overlap, so a move upwards starts at the top.
        let from_top = count.clone().binary(Subtract, step.clone()).with(Subtract, 1.0);
        let offset =
            step.math(Math::Select, [from_top, to_start.clone().binary(Greater, from_start.clone())]);
        vec![assign(element(to, to_start, &offset), element(from, from_start, &offset), Stmt::HIDDEN)]
    })
}

fn fill(function: &mut Function, operands: &[Expr]) -> Block {
    let [array, value, start, count] = operands else { return Vec::new() };
    each_step(function, 0, count.clone(), |_, step| {
        vec![assign(element(array, start, &step), value.clone(), Stmt::HIDDEN)]
    })
}

/// By insertion: a thread's arrays are short.
fn sort(function: &mut Function, operands: &[Expr]) -> Block {
    let [array] = operands else { return Vec::new() };
    let span = array.span;
    each_step(function, 1, array.clone().length(None), |function, step| {
        let mut block = Vec::new();
        let item = function.hold("item", array.clone().index(vec![step.clone()]), &mut block);
        let gap = function.hold("gap", step, &mut block);
        let [below, at_gap] = [-1, 0].map(|offset| element(array, &gap, &Expr::int(offset, span)));
        let goes_on =
            gap.clone().with(Greater, 0.0).binary(AndAlso, comes_before(item.clone(), below.clone()));
        let shift = vec![assign(at_gap.clone(), below, Stmt::HIDDEN)];
        block.push(counted_loop(
            gap,
            goes_on.at(Stmt::HIDDEN),
            Subtract,
            Expr::int(1, span),
            shift,
            Stmt::HIDDEN,
        ));
        block.push(assign(at_gap, item, Stmt::HIDDEN));
        block
    })
}

/// As in .NET, NaN comes first.
fn comes_before(one: Expr, other: Expr) -> Expr {
    let [one, other] = [one, other].map(|value| {
        let carrier = value.ty.carrier();
        value.convert(&carrier)
    });
    let is_less = one.clone().binary(Less, other);
    if matches!(one.ty, Type::FLOAT | Type::DOUBLE) {
        is_less.binary(OrElse, one.math(Math::IsNan, []).typed(Type::BOOL))
    } else {
        is_less
    }
}
