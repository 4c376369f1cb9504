//! Decides how `this`, `in` parameters and the captures of local functions are passed.
//!
//! They start as references. One that its function never changes becomes a value, except where it is given memory that
//! other code sees. That may change during the call; and on the GPU, a copy would read fields that the method does not,
//! and so invent races.

use std::collections::{HashMap, HashSet};

use super::{Facts, Root, rewrite};
use crate::ir::*;

pub type Parameter = (FunctionId, LocalId);

/// The parameters that a function changes, itself or through its calls.
pub fn changed_parameters(program: &Program) -> HashSet<Parameter> {
    let mut pending = Vec::new();
    // For each parameter, the callers' variables that are passed to it by reference.
    let mut passed_from = HashMap::<Parameter, Vec<Parameter>>::new();
    for id in program.function_ids().filter(|id| !program[*id].parameters.is_empty()) {
        let variable_of = |place: &Expr| Some((id, place.root()?.local()?));
        walk(&program[id].body, &mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. }) => {
                pending.extend(variable_of(target))
            }
            Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments), .. }) => {
                pending.extend(variable_of(&arguments[0]));
            }
            Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => {
                for (position, (argument, passing)) in
                    (0..).zip(arguments.iter().zip(&program[*callee].parameters))
                {
                    if *passing == Passing::Reference {
                        passed_from
                            .entry((*callee, LocalId(position)))
                            .or_default()
                            .extend(variable_of(argument));
                    }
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

/// Calls `visit` for each place that a block changes. `is_changed` says whether a callee changes one of its arguments.
pub fn each_changed_place<'a>(
    block: &'a [Stmt],
    is_changed: &dyn Fn(FunctionId, usize) -> bool,
    visit: &mut dyn FnMut(&'a Expr),
) {
    walk(block, &mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Assign { target, .. }, .. }) => visit(target),
        Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::Atomic(_), arguments), .. }) => {
            visit(&arguments[0])
        }
        Node::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => {
            for (_, argument) in
                arguments.iter().enumerate().filter(|(position, _)| is_changed(*callee, *position))
            {
                visit(argument);
            }
        }
        _ => {}
    });
}

/// A `readonly` struct is passed as a copy only to a method that would change it. The others get the place itself.
pub fn settle_copies(program: &mut Program) {
    let changed = changed_parameters(program);
    for function in &mut program.functions {
        rewrite(&mut function.body, &mut |expr| {
            let ExprKind::Call(callee, arguments) = &mut expr.kind else { return };
            if let Some(Expr { kind: ExprKind::Block(marker, place), .. }) = arguments.first_mut()
                && marker.is_empty()
                && !changed.contains(&(*callee, LocalId(0)))
            {
                arguments[0] = place.take();
            }
        });
    }
}

/// A function as it was with its references, for the calls that pass it shared memory.
struct ByReference {
    function: Function,
    /// The parameters that the other copy takes by value.
    positions: Vec<usize>,
    /// It is added to the program when the first call needs it.
    id: Option<FunctionId>,
}

/// Runs once it is known which functions the GPU runs.
pub fn choose(program: &mut Program, facts: &[Facts]) {
    let mut copies = pass_unchanged_by_value(program, facts);
    // The copies that this adds have calls of their own.
    let mut caller = FunctionId(0);
    while (caller.0 as usize) < program.functions.len() {
        let mut body = std::mem::take(&mut program[caller].body);
        rewrite(&mut body, &mut |expr| {
            let ExprKind::Call(callee, arguments) = &mut expr.kind else { return };
            if let Some(copy) = copies.get_mut(callee)
                && copy
                    .positions
                    .iter()
                    .any(|position| may_be_shared(&program[caller], &arguments[*position]))
            {
                *callee = copy.add_to(program);
            }
            let passing = program[*callee].parameters.clone();
            let before = give_places(&mut program[caller], arguments, &passing);
            *expr = expr.take().after(before);
        });
        program[caller].body = body;
        caller.0 += 1;
    }
}

fn pass_unchanged_by_value(program: &mut Program, facts: &[Facts]) -> HashMap<FunctionId, ByReference> {
    let changed = changed_parameters(program);
    let mut copies = HashMap::new();
    for (id, facts) in program.function_ids().zip(facts) {
        let unchanged = facts.optional_references.iter().filter(|local| !changed.contains(&(id, **local)));
        let positions: Vec<usize> = unchanged.map(|local| local.0 as usize).collect();
        let function = &mut program[id];
        // An array is a reference already.
        let (arrays, positions): (Vec<usize>, Vec<usize>) =
            positions.into_iter().partition(|position| function.locals[*position].ty.is_array());
        for position in arrays {
            function.parameters[position] = Passing::Value;
        }
        if (function.gpu || function.cpu) && !positions.is_empty() {
            copies.insert(
                id,
                ByReference { function: function.clone(), positions: positions.clone(), id: None },
            );
        }
        for position in positions {
            function.parameters[position] = Passing::Value;
        }
    }
    copies
}

impl ByReference {
    fn add_to(&mut self, program: &mut Program) -> FunctionId {
        *self.id.get_or_insert_with(|| {
            program.functions.push(self.function.clone());
            FunctionId(program.functions.len() as u32 - 1)
        })
    }
}

/// Whether an argument is, or may refer to, memory that other code sees.
fn may_be_shared(caller: &Function, argument: &Expr) -> bool {
    let root = if argument.is_referable() { argument.root() } else { None };
    match root {
        Some(Root::Local(local)) => caller.parameters.get(local.0 as usize) == Some(&Passing::Reference),
        Some(Root::Global(_) | Root::Element) => true,
        None => false,
    }
}

/// In `Make().Advance()` the receiver is no place, so it is put in a variable, whose declaration this gives. So are the
/// values before it, which must still be evaluated first.
fn give_places(caller: &mut Function, arguments: &mut [Expr], passing: &[Passing]) -> Block {
    let lacks_place =
        |(argument, passing): (&Expr, &Passing)| *passing == Passing::Reference && !argument.is_referable();
    let mut before = Vec::new();
    if let Some(last) = arguments.iter().zip(passing).rposition(lacks_place) {
        for (argument, passing) in arguments[..=last].iter_mut().zip(passing) {
            if *passing == Passing::Value || !argument.is_referable() {
                *argument = caller.hold("value", argument.take(), &mut before);
            }
        }
    }
    before
}
