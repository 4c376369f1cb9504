//! Which recursion a kernel may have. A thread's stack is small and fixed, so the depth must not be left to its numbers:
//! either a parameter counts it from a start that all threads share, or it follows objects, as in a tree.

use std::collections::BTreeSet;

use warpscope_base::source::Span;

use super::each_expression;
use crate::ir::*;

/// A call within a cycle of GPU functions, and the function that makes it, unless the cycle's depth has a limit.
/// Only the functions from `first` on can call the cycle.
pub fn unlimited_call(
    program: &Program,
    cycle: &[FunctionId],
    first: FunctionId,
) -> Option<(FunctionId, Span)> {
    let has_reference = |id: &FunctionId| {
        let parameters = &program[*id].locals[..program[*id].parameters.len()];
        parameters.iter().any(|parameter| parameter.is_handle || program.holds_references(&parameter.ty))
    };
    let mut inner = Vec::new();
    let mut counters = BTreeSet::new();
    let mut outer = Vec::new();
    for caller in program.function_ids().filter(|id| *id >= first) {
        each_expression(&program[caller].body, |call| match &call.kind {
            ExprKind::Call(callee, arguments) if cycle.contains(callee) && cycle.contains(&caller) => {
                inner.push((caller, call.span));
                counters.extend(arguments.iter().filter_map(|argument| counted(&program[caller], argument)));
            }
            ExprKind::Call(callee, arguments) if cycle.contains(callee) => outer.push((caller, arguments)),
            _ => {}
        });
    }
    // The methods of a longer cycle need not count in the same position.
    let has_shared_start = |(caller, arguments): &(FunctionId, &Vec<Expr>)| {
        let is_counter = |position: &usize| cycle.len() > 1 || counters.contains(position);
        (0..arguments.len())
            .filter(is_counter)
            .any(|position| is_shared_count(&program[*caller], &arguments[position]))
    };
    let is_counted = !counters.is_empty() && outer.iter().all(has_shared_start);
    let has_limit = is_counted || cycle.iter().any(has_reference);
    if has_limit { None } else { inner.first().copied() }
}

/// The position of the parameter, for `depth + 1` or `depth - 1`.
fn counted(function: &Function, argument: &Expr) -> Option<usize> {
    let ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, count, step) = &argument.kind else {
        return None;
    };
    let ExprKind::Local(LocalId(position)) = count.kind else { return None };
    (step.as_whole().is_some() && (position as usize) < function.parameters.len())
        .then_some(position as usize)
}

/// Whether a value is a whole number that is not plainly the thread's own. One that is too large fails when it runs.
fn is_shared_count(function: &Function, value: &Expr) -> bool {
    let mut is_shared = matches!(value.ty, Type::Scalar(scalar) if scalar.is_integer());
    Node::Expr(value).walk(&mut |node| {
        let Node::Expr(part) = node else { return };
        is_shared &= function.role == Role::Method || !matches!(part.kind, ExprKind::Local(LocalId(0)));
    });
    is_shared
}
