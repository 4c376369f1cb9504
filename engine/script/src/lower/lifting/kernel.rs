//! The kernel's body: the loop's own, with the kernel's variables, within the code that shares out the iterations.

use std::collections::BTreeMap;

use warpscope_base::source::Span;

use super::launch::{KernelLevel, KernelReduction, Parameters, REDUCING_GROUP, Reducing};
use super::source::Loop;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::lower::narrow::is_wide;
use crate::lower::{Root, assign, counted_loop, flow, rewrite, rewrite_statements, statement, when};

/// Adds `loop_locals` and any other variables to `kernel`, and gives its statements.
pub fn body(kernel: &mut Function, parameters: Parameters, source: Loop, loop_locals: Vec<Local>) -> Block {
    let Parameters { thread, captured, levels, reducing } = parameters;
    let span = source.head;
    let mut renaming = Renaming {
        first_in_host: source.first_local,
        first_in_kernel: kernel.next_local(),
        captured,
        reduced: Vec::new(),
    };
    kernel.locals.extend(loop_locals);

    let Some(Reducing { reductions, iterations }) = reducing else {
        // One thread an iteration.
        let mut body = one_iteration(&levels, &renaming, thread, source.body, span);
        flow::continue_to_return(&mut body);
        return body;
    };

    let mut body = Vec::new();
    let mut results = Vec::new();
    for reduction in reductions {
        let own = declare_own_result(kernel, &reduction, &mut body);
        renaming.reduced.push((reduction.target, own.clone()));
        results.push((reduction, own));
    }
    // Each thread strides through the iterations.
    let iteration = kernel.hold("iteration", thread, &mut body);
    let each = one_iteration(&levels, &renaming, iteration.clone(), source.body, span);
    let stride = first_of(Intrinsic::GroupCount, span).with(Multiply, REDUCING_GROUP.into());
    body.push(counted_loop(iteration.clone(), iteration.binary(Less, iterations), Add, stride, each, span));
    join_group(kernel, &results, &mut body, span);
    body
}

fn one_iteration(
    levels: &[KernelLevel],
    renaming: &Renaming,
    number: Expr,
    mut written: Block,
    span: Span,
) -> Block {
    renaming.apply(&mut written);
    let mut statements = declare_loop_variables(levels, renaming, number, span);
    statements.append(&mut written);
    statements
}

/// The `x` of `Group.Id` or `Group.Count`.
fn first_of(vector: Intrinsic, span: Span) -> Expr {
    Expr::intrinsic(vector, Vec::new(), Type::UINT3, span).swizzle(&[0])
}

/// From the variables that a loop's body names in the host, to those of the kernel.
struct Renaming {
    /// The loop's own variables keep their order, from this one on.
    first_in_host: LocalId,
    first_in_kernel: LocalId,
    captured: BTreeMap<LocalId, Expr>,
    /// The variable of each reduction, and the thread's own result for it.
    reduced: Vec<(Option<Root>, Expr)>,
}

impl Renaming {
    fn moved(&self, local: LocalId) -> LocalId {
        LocalId(local.0 - self.first_in_host.0 + self.first_in_kernel.0)
    }

    fn own_result(&self, variable: Root) -> Option<&Expr> {
        let (_, own) = self.reduced.iter().find(|(target, _)| *target == Some(variable))?;
        Some(own)
    }

    fn apply(&self, body: &mut Block) {
        rewrite_statements(body, &mut |stmt| {
            if let StmtKind::Let(local, _) = &mut stmt.kind {
                *local = self.moved(*local);
            }
        });
        rewrite(body, &mut |expr| self.rename(expr));
    }

    fn rename(&self, expr: &mut Expr) {
        let replacement = match expr.kind {
            ExprKind::Local(local) if local >= self.first_in_host => {
                expr.kind = ExprKind::Local(self.moved(local));
                return;
            }
            ExprKind::Local(local) => {
                self.captured.get(&local).or_else(|| self.own_result(Root::Local(local)))
            }
            ExprKind::Global(global) => self.own_result(Root::Global(global)),
            _ => None,
        };
        if let Some(replacement) = replacement {
            // A weak variable keeps its wide type until the whole kernel is narrowed.
            let ty = if is_wide(&expr.ty) { expr.ty.clone() } else { replacement.ty.clone() };
            *expr = replacement.clone().at(expr.span).typed(ty);
        }
    }
}

/// The debugger shows it under the name of the reduction's variable.
fn declare_own_result(kernel: &mut Function, reduction: &KernelReduction, block: &mut Block) -> Expr {
    let local = kernel.next_local();
    let own = kernel.hold(&reduction.name, reduction.start.clone(), block);
    kernel[local].generated = false;
    kernel[local].scope = kernel.extent;
    own
}

/// Takes the number of an iteration apart into the variables of the nest. The innermost changes fastest.
fn declare_loop_variables(levels: &[KernelLevel], renaming: &Renaming, iteration: Expr, span: Span) -> Block {
    let mut declarations = Vec::new();
    let mut rest = iteration;
    for KernelLevel { variable, from, step, count } in levels.iter().rev() {
        let mut index = rest.clone();
        if let Some(count) = count {
            index = index.binary(Remainder, count.clone());
            rest = rest.binary(Divide, count.clone());
        }
        // `from + index * step`, less what would only clutter the WGSL.
        let mut value = index.convert(&from.ty);
        if step.as_whole() != Some(1) {
            value = value.binary(Multiply, step.clone());
        }
        if from.as_whole() != Some(0) {
            value = from.clone().binary(Add, value);
        }
        declarations.push(statement(StmtKind::Let(renaming.moved(*variable), value), span));
    }
    declarations.reverse();
    declarations
}

/// Joins the threads' own results as a tree, halving the active threads in each round, and stores the group's.
fn join_group(kernel: &mut Function, results: &[(KernelReduction, Expr)], body: &mut Block, span: Span) {
    let element = |array: &Expr, index: &Expr| array.clone().index(vec![index.clone()]);
    let sync = || Expr::intrinsic(Intrinsic::GroupSync, Vec::new(), Type::Void, span).evaluate();

    let lane =
        kernel.hold("lane", Expr::intrinsic(Intrinsic::LocalIndex, Vec::new(), Type::UINT, span), body);
    for (reduction, own) in results {
        body.push(assign(element(&reduction.tile, &lane), own.clone(), span));
    }
    body.push(sync());

    let half = kernel.hold("half", Expr::uint(REDUCING_GROUP / 2, span), body);
    let partner = lane.clone().binary(Add, half.clone());
    let mut joins = Vec::new();
    for (KernelReduction { tile, join, .. }, _) in results {
        joins.push(assign(
            element(tile, &lane),
            join.apply(element(tile, &lane), element(tile, &partner)),
            span,
        ));
    }
    let round = vec![when(lane.clone().binary(Less, half.clone()), joins, span), sync()];
    body.push(counted_loop(half.clone(), half.with(Greater, 0.0), Divide, Expr::uint(2, span), round, span));

    let group = first_of(Intrinsic::GroupId, span);
    let mut stores = Vec::new();
    for (KernelReduction { tile, group_results, .. }, _) in results {
        stores.push(assign(element(group_results, &group), element(tile, &Expr::uint(0, span)), span));
    }
    body.push(when(lane.with(Equal, 0.0), stores, span));
}
