//! Finds the conditions that a group agrees on, although WGSL's analysis cannot see it.
//!
//! Browsers refuse a barrier under a condition that reads writable memory, as in `while (!done) { ... Group.Sync(); }`.
//! Where nothing else about such a condition differs between threads, it is passed through `workgroupUniformLoad`.
//! One that depends on the thread is left alone, for the checks to report.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_script::ir::{
    self, Expr, ExprKind, FunctionId, Intrinsic, LocalId, Node, Passing, Program, Stmt, StmtKind, Wave,
};

use super::call::root_local;
use super::{Memory, Source};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    #[default]
    None,
    Memory,
    Thread,
}

pub fn reaches_barrier(program: &Program, node: Node) -> bool {
    let mut found = false;
    node.walk(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::GroupSync, _), .. }) => found = true,
        Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) => found |= program[*callee].syncs,
        _ => {}
    });
    found
}

fn condition(statement: &Stmt) -> Option<&Expr> {
    match &statement.kind {
        StmtKind::If { condition, .. } | StmtKind::Switch { value: condition, .. } => Some(condition),
        StmtKind::Loop { condition, .. } => condition.as_ref(),
        _ => None,
    }
}

fn blocks(statement: &Stmt) -> Vec<&[Stmt]> {
    match &statement.kind {
        StmtKind::Block(block) => vec![block],
        StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
        StmtKind::Loop { body, step, .. } => vec![body, step],
        StmtKind::Switch { cases, .. } => cases.iter().map(|it| &it.body[..]).collect(),
        _ => Vec::new(),
    }
}

/// For each kind of jump, whether it could pass a barrier by.
#[derive(Clone, Copy, Default)]
struct Skips {
    by_return: bool,
    by_break: bool,
    by_continue: bool,
}

/// The most that each variable (or, with `None`, each method's result) ever depends on, wherever it is.
struct Analysis<'a> {
    program: &'a Program,
    is_writable: &'a dyn Fn(Memory) -> bool,
    functions: BTreeSet<FunctionId>,
    variables: BTreeMap<(FunctionId, Option<LocalId>), Dependence>,
    function: FunctionId,
    has_grown: bool,
    agreed: BTreeSet<*const Expr>,
}

impl Analysis<'_> {
    fn known(&self, function: FunctionId, local: Option<LocalId>) -> Dependence {
        self.variables.get(&(function, local)).copied().unwrap_or_default()
    }

    fn raise(&mut self, function: FunctionId, local: Option<LocalId>, dependence: Dependence) {
        if dependence > self.known(function, local) {
            self.variables.insert((function, local), dependence);
            self.has_grown = true;
        }
    }

    fn assign(&mut self, place: &Expr, dependence: Dependence) {
        if let Some(local) = root_local(place) {
            self.raise(self.function, Some(local), dependence);
        }
    }

    /// `control` is what decides whether it is evaluated.
    fn value(&mut self, expr: &Expr, control: Dependence) -> Dependence {
        let own = match &expr.kind {
            ExprKind::Length(..) | ExprKind::Intrinsic(Intrinsic::Wave(Wave::LaneCount), _) => {
                return Dependence::None;
            }
            ExprKind::Local(local) => self.known(self.function, Some(*local)),
            ExprKind::Global(id) => {
                let is_shared = self.program[*id].group_shared.is_some();
                let memory =
                    if expr.ty.is_array() { Memory::Array(Source::Field(*id)) } else { Memory::Field(*id) };
                if is_shared || (self.is_writable)(memory) { Dependence::Memory } else { Dependence::None }
            }
            ExprKind::Intrinsic(
                Intrinsic::LocalId | Intrinsic::LocalIndex | Intrinsic::Wave(_) | Intrinsic::Atomic(_),
                _,
            ) => Dependence::Thread,
            ExprKind::Call(callee, arguments) => {
                self.has_grown |= self.functions.insert(*callee);
                for (parameter, argument) in (0..).map(LocalId).zip(arguments) {
                    let given = self.value(argument, control);
                    self.raise(*callee, Some(parameter), given);
                    if self.program[*callee].parameters[parameter.0 as usize] == Passing::Reference {
                        self.assign(argument, self.known(*callee, Some(parameter)).max(control));
                    }
                }
                return self.known(*callee, None);
            }
            _ => Dependence::None,
        };
        let mut most = own;
        Node::Expr(expr).children(&mut |child| match child {
            Node::Expr(child) => most = most.max(self.value(child, control.max(most))),
            Node::Stmt(child) => _ = self.block(std::slice::from_ref(child), control),
        });
        most
    }

    /// Gives what its jumps depend on, and so whatever follows them.
    fn block(&mut self, block: &[Stmt], control: Dependence) -> Dependence {
        let mut jumps = Dependence::None;
        for statement in block {
            let control = control.max(jumps);
            match &statement.kind {
                StmtKind::Let(local, value) => {
                    let value = self.value(value, control);
                    self.raise(self.function, Some(*local), value);
                }
                StmtKind::Assign { target, value, .. } => {
                    let value = self.value(value, control).max(self.value(target, control)).max(control);
                    // A store through an array's name changes memory, and not the name.
                    if root_local(target).is_some_and(|it| self.is_own(it)) {
                        self.assign(target, value);
                    }
                }
                StmtKind::Eval(value) => _ = self.value(value, control),
                StmtKind::Return(value) => {
                    let value = value.as_ref().map_or(control, |it| self.value(it, control).max(control));
                    self.raise(self.function, None, value);
                    jumps = control;
                }
                StmtKind::Break | StmtKind::Continue => jumps = control,
                kind => {
                    // A loop's jumps decide about its own next turns. It has no variable, so its place stands in.
                    let turns = Some(LocalId(!statement.span.start))
                        .filter(|_| matches!(kind, StmtKind::Loop { .. }));
                    let control = turns.map_or(control, |_| control.max(self.known(self.function, turns)));
                    let control =
                        condition(statement).map_or(control, |it| self.value(it, control).max(control));
                    let inner = blocks(statement)
                        .into_iter()
                        .map(|it| self.block(it, control))
                        .max()
                        .unwrap_or_default();
                    if turns.is_some() {
                        self.raise(self.function, turns, inner);
                    }
                    let mut returns = false;
                    ir::walk(std::slice::from_ref(statement), &mut |node| {
                        returns |= matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. }));
                    });
                    if returns || turns.is_none() {
                        jumps = jumps.max(inner);
                    }
                }
            }
        }
        jumps
    }

    /// Whether a local holds its values itself. A thread's own array does; a kernel's array argument does not.
    fn is_own(&self, local: LocalId) -> bool {
        let function = &self.program[self.function];
        !function[local].ty.is_array() || local.0 as usize >= function.parameters.len()
    }

    /// Notes the conditions that decide whether a barrier is reached. Says whether the block may jump past one.
    fn mark(&mut self, block: &[Stmt], mut skips: Skips) -> bool {
        let mut jumps_past = false;
        for statement in block.iter().rev() {
            let syncs = reaches_barrier(self.program, Node::Stmt(statement));
            let inner = match statement.kind {
                StmtKind::Loop { .. } => {
                    Skips { by_return: skips.by_return || syncs, by_break: syncs, by_continue: syncs }
                }
                StmtKind::Switch { .. } => Skips { by_break: false, ..skips },
                _ => skips,
            };
            let jumps = match statement.kind {
                StmtKind::Return(_) => skips.by_return,
                StmtKind::Break => skips.by_break,
                StmtKind::Continue => skips.by_continue,
                _ => blocks(statement).into_iter().filter(|it| self.mark(it, inner)).count() > 0,
            };
            if let Some(condition) = condition(statement).filter(|_| syncs || jumps)
                && self.value(condition, Dependence::None) == Dependence::Memory
            {
                self.agreed.insert(condition);
            }
            jumps_past |= jumps;
            if syncs {
                skips = Skips { by_return: true, by_break: true, by_continue: true };
            }
        }
        jumps_past
    }
}

/// The conditions, by their addresses. `is_writable` is about the bindings as the kernel declares them.
pub fn agreed_conditions(
    program: &Program,
    kernel: FunctionId,
    is_writable: &dyn Fn(Memory) -> bool,
) -> BTreeSet<*const Expr> {
    let mut analysis = Analysis {
        program,
        is_writable,
        functions: [kernel].into(),
        variables: BTreeMap::new(),
        function: kernel,
        has_grown: false,
        agreed: BTreeSet::new(),
    };
    analysis.raise(kernel, Some(LocalId(0)), Dependence::Thread);
    for index in (1..program[kernel].parameters.len() as u32)
        .filter(|it| is_writable(Memory::Array(Source::Argument(*it))))
    {
        analysis.raise(kernel, Some(LocalId(index)), Dependence::Memory);
    }
    while std::mem::take(&mut analysis.has_grown) {
        for function in analysis.functions.clone() {
            analysis.function = function;
            analysis.block(&program[function].body, Dependence::None);
        }
    }
    for function in analysis.functions.clone().into_iter().filter(|it| program[*it].syncs) {
        analysis.function = function;
        analysis.mark(&program[function].body, Skips::default());
    }
    analysis.agreed
}
