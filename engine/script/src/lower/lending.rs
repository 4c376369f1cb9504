//! Decides how `this` and `in` parameters are passed.
//!
//! They start as references. One that its function never changes becomes a value, except where GPU code passes
//! memory that threads share: a copy would read fields that the method does not, and so invent races.

use std::collections::{HashMap, HashSet};

use super::{Facts, Root, rewrite};
use crate::ir::*;

type Parameter = (FunctionId, LocalId);

/// The parameters that a function changes, itself or through its calls.
pub fn changed_parameters(program: &Program) -> HashSet<Parameter> {
    let (mut pending, mut passed_from) = (Vec::new(), HashMap::<Parameter, Vec<Parameter>>::new());
    for id in program.function_ids().filter(|id| program[*id].parameters.contains(&Passing::Reference)) {
        let own =
            |place: &Expr| if let Some(Root::Local(local)) = place.root() { Some((id, local)) } else { None };
        walk(&program[id].body, &mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. }) => pending.extend(own(target)),
            Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments), .. }) => {
                pending.extend(own(&arguments[0]));
            }
            Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => {
                for (index, (argument, passing)) in
                    arguments.iter().zip(&program[*callee].parameters).enumerate()
                {
                    let from = own(argument).filter(|_| *passing == Passing::Reference);
                    passed_from.entry((*callee, LocalId(index as u32))).or_default().extend(from);
                }
            }
            _ => {}
        });
    }
    let mut changed = HashSet::new();
    while let Some(parameter) = pending.pop() {
        if changed.insert(parameter) {
            pending.extend(passed_from.remove(&parameter).unwrap_or_default());
        }
    }
    changed
}

/// Runs once it is known which functions the GPU runs.
pub fn settle(program: &mut Program, facts: &[Facts]) {
    let changed = &changed_parameters(program);
    let unchanged =
        |id: FunctionId| facts[id.0 as usize].lent.iter().filter(move |it| !changed.contains(&(id, **it)));
    let by_value: Vec<Vec<usize>> =
        program.function_ids().map(|id| unchanged(id).map(|it| it.0 as usize).collect()).collect();
    let originals: HashMap<FunctionId, Function> = program
        .function_ids()
        .filter(|id| program[*id].gpu && !by_value[id.0 as usize].is_empty())
        .map(|id| (id, program[id].clone()))
        .collect();
    for (function, indices) in program.functions.iter_mut().zip(&by_value) {
        indices.iter().for_each(|index| function.parameters[*index] = Passing::Value);
    }
    let (mut twins, mut next) = (HashMap::new(), 0);
    while next < program.functions.len() {
        let mut function = std::mem::take(&mut program.functions[next].body);
        let caller = FunctionId(next as u32);
        rewrite(&mut function, &mut |expr| {
            let ExprKind::Call(callee, arguments) = &mut expr.kind else { return };
            let is_shared = |index: &usize| match arguments[*index].root() {
                Some(Root::Local(local)) => {
                    program[caller].parameters.get(local.0 as usize) == Some(&Passing::Reference)
                }
                root => root.is_some(),
            };
            if let Some(original) = originals.get(callee).filter(|_| program[caller].gpu)
                && by_value[callee.0 as usize].iter().any(is_shared)
            {
                *callee = *twins.entry(*callee).or_insert_with(|| {
                    program.functions.push(original.clone());
                    FunctionId(program.functions.len() as u32 - 1)
                });
                program[*callee].cpu |= program[caller].cpu;
            }
            // A reference to a passing value needs a variable; what comes before it keeps its turn.
            let passing = program[*callee].parameters.clone();
            let lacks_place =
                |(it, passing): (&Expr, &Passing)| *passing == Passing::Reference && !is_referable(it);
            let last = arguments.iter().zip(&passing).rposition(lacks_place);
            let mut before = Vec::new();
            for (argument, passing) in
                arguments.iter_mut().zip(&passing).take(last.map_or(0, |last| last + 1))
            {
                if *passing == Passing::Value || !is_referable(argument) {
                    *argument = program[caller].hold("value", argument.take(), &mut before);
                }
            }
            *expr = expr.take().after(before);
        });
        program.functions[next].body = function;
        next += 1;
    }
}

fn is_referable(expr: &Expr) -> bool {
    expr.root().is_some() && !matches!(&expr.kind, ExprKind::Swizzle(_, components) if components.len() > 1)
}
