//! Finds the conditions that a group agrees on, although WGSL's analysis cannot see it.
//!
//! Browsers refuse a barrier under a condition that reads writable memory, as in `while (!done) { ... Group.Sync(); }`.
//! Where nothing else about such a condition differs between threads, it is passed through `workgroupUniformLoad`.
//! One that depends on the thread is left alone, for the checks to report.
//!
//! This is not the `wgsl` crate's uniformity analysis. That one follows the specification over finished WGSL, to say
//! what a browser will refuse. This one decides what WGSL to write, so it has only the typed tree; and it must tell
//! memory from the thread, which the specification lumps together as "not uniform".

use std::collections::{BTreeMap, BTreeSet};

use warpscope_script::ir::{
    Expr, ExprKind, FunctionId, GlobalId, Intrinsic, LocalId, Node, Passing, Program, Stmt, StmtKind, Wave,
};

use crate::{Memory, Source};

/// Expressions have no ids, so these are known by their addresses in the program, which outlives the writing.
#[derive(Default)]
pub struct AgreedConditions(BTreeSet<*const Expr>);

impl AgreedConditions {
    /// `is_writable` is about the bindings as the kernel declares them, since that is what a browser looks at.
    pub fn find(program: &Program, kernel: FunctionId, is_writable: &dyn Fn(Memory) -> bool) -> Self {
        let mut analysis = Analysis {
            program,
            is_writable,
            functions: [kernel].into(),
            facts: BTreeMap::new(),
            function: kernel,
            has_grown: false,
            agreed: Self::default(),
        };
        analysis.raise(kernel, Subject::Local(LocalId(0)), Dependence::Thread);
        for index in 1..program[kernel].parameters.len() as u32 {
            if is_writable(Memory::Array(Source::Argument(index))) {
                analysis.raise(kernel, Subject::Local(LocalId(index)), Dependence::Memory);
            }
        }

        // A dependence only ever rises, and has three levels, so this reaches a fixed point.
        while std::mem::take(&mut analysis.has_grown) {
            for function in analysis.functions.clone() {
                analysis.function = function;
                analysis.block(&program[function].body, Dependence::None);
            }
        }

        for function in analysis.functions.clone() {
            if program[function].syncs {
                analysis.function = function;
                analysis.mark(&program[function].body, Skips::default());
            }
        }
        analysis.agreed
    }

    pub fn contains(&self, condition: &Expr) -> bool {
        self.0.contains(&std::ptr::from_ref(condition))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Why a value might differ between the threads of a group, from the weakest reason.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    #[default]
    None,
    /// It reads writable memory. Every thread reads the same there, unless the program has a race.
    Memory,
    Thread,
}

/// What has a dependence, within one function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Local(LocalId),
    Result,
    /// Whether the loop that starts at this byte of the source goes round again. A jump late in its body decides
    /// that for the statements above it too.
    Iterations(u32),
}

/// For each kind of jump, whether it could pass a barrier by.
#[derive(Clone, Copy, Default)]
struct Skips {
    by_return: bool,
    by_break: bool,
    by_continue: bool,
}

pub fn reaches_barrier(program: &Program, statement: &Stmt) -> bool {
    let mut found = false;
    Node::Stmt(statement).walk(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Intrinsic(Intrinsic::GroupSync, _), .. }) => found = true,
        Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) => found |= program[*callee].syncs,
        _ => {}
    });
    found
}

fn may_return(statement: &Stmt) -> bool {
    let mut found = false;
    Node::Stmt(statement).walk(&mut |node| {
        found |= matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. }));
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

/// Throughout, `control` is the dependence of whether the code at hand runs.
struct Analysis<'a> {
    program: &'a Program,
    is_writable: &'a dyn Fn(Memory) -> bool,
    /// Those that the kernel has been seen to reach.
    functions: BTreeSet<FunctionId>,
    /// The most that each ever depends on, at any statement and for any caller.
    facts: BTreeMap<(FunctionId, Subject), Dependence>,
    /// The one being walked.
    function: FunctionId,
    has_grown: bool,
    agreed: AgreedConditions,
}

impl Analysis<'_> {
    fn known(&self, function: FunctionId, subject: Subject) -> Dependence {
        self.facts.get(&(function, subject)).copied().unwrap_or_default()
    }

    fn raise(&mut self, function: FunctionId, subject: Subject, dependence: Dependence) {
        if dependence > self.known(function, subject) {
            self.facts.insert((function, subject), dependence);
            self.has_grown = true;
        }
    }

    fn value(&mut self, expr: &Expr, control: Dependence) -> Dependence {
        let mut most = match &expr.kind {
            // A length comes from the uniform, even that of a writable array.
            ExprKind::Length(..) | ExprKind::Intrinsic(Intrinsic::Wave(Wave::LaneCount), _) => {
                return Dependence::None;
            }
            ExprKind::Call(callee, arguments) => return self.call(*callee, arguments, control),
            ExprKind::Local(local) => self.known(self.function, Subject::Local(*local)),
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Intrinsic(
                Intrinsic::LocalId | Intrinsic::LocalIndex | Intrinsic::Wave(_) | Intrinsic::Atomic(_),
                _,
            ) => Dependence::Thread,
            _ => Dependence::None,
        };
        Node::Expr(expr).children(&mut |child| match child {
            // An earlier operand may decide whether a later one is evaluated, as in `a && b`.
            Node::Expr(operand) => most = most.max(self.value(operand, control.max(most))),
            // The statements inside an expression never jump out of it.
            Node::Stmt(statement) => {
                self.statement(statement, control);
            }
        });
        most
    }

    fn global(&self, id: GlobalId) -> Dependence {
        let global = &self.program[id];
        let memory = if global.ty.is_array() { Memory::Array(Source::Field(id)) } else { Memory::Field(id) };
        match Memory::on_device(self.program, id) {
            Some(Memory::Thread(_)) => Dependence::Thread,
            Some(_) => Dependence::Memory,
            None if (self.is_writable)(memory) => Dependence::Memory,
            None => Dependence::None,
        }
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Expr], control: Dependence) -> Dependence {
        self.has_grown |= self.functions.insert(callee);
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = Subject::Local(LocalId(index as u32));
            let given = self.value(argument, control);
            self.raise(callee, parameter, given);
            // What the callee stores through a reference comes back.
            if self.program[callee].parameters[index] == Passing::Reference
                && let Some(local) = argument.root_local()
            {
                self.raise(self.function, Subject::Local(local), self.known(callee, parameter).max(control));
            }
        }
        self.known(callee, Subject::Result)
    }

    /// Gives what its jumps depend on, and so whatever follows them.
    fn block(&mut self, block: &[Stmt], control: Dependence) -> Dependence {
        let mut jumps = Dependence::None;
        for statement in block {
            jumps = jumps.max(self.statement(statement, control.max(jumps)));
        }
        jumps
    }

    /// Gives what its jumps depend on.
    fn statement(&mut self, statement: &Stmt, control: Dependence) -> Dependence {
        match &statement.kind {
            // No `control` here: every thread that can name the local has run its `Let`.
            StmtKind::Let(local, value) => {
                let value = self.value(value, control);
                self.raise(self.function, Subject::Local(*local), value);
                Dependence::None
            }
            StmtKind::Assign { target, value, .. } => {
                let value = self.value(value, control).max(self.value(target, control)).max(control);
                // A store through an array's name changes memory, and not the name.
                if let Some(local) = target.root_local()
                    && self.holds_its_values(local)
                {
                    self.raise(self.function, Subject::Local(local), value);
                }
                Dependence::None
            }
            StmtKind::Eval(value) => {
                self.value(value, control);
                Dependence::None
            }
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Dependence::None, |value| self.value(value, control));
                self.raise(self.function, Subject::Result, value.max(control));
                control
            }
            StmtKind::Break | StmtKind::Continue => control,
            StmtKind::Loop { .. } => {
                let iterations = Subject::Iterations(statement.span.start);
                let jumps = self.inside(statement, control.max(self.known(self.function, iterations)));
                self.raise(self.function, iterations, jumps);
                // Threads that break or continue meet again after the loop.
                if may_return(statement) { jumps } else { Dependence::None }
            }
            StmtKind::Block(_) | StmtKind::If { .. } | StmtKind::Switch { .. } | StmtKind::Try { .. } => {
                self.inside(statement, control)
            }
        }
    }

    /// Walks the blocks of a statement under its condition, and gives what their jumps depend on.
    fn inside(&mut self, statement: &Stmt, mut control: Dependence) -> Dependence {
        if let Some(condition) = condition(statement) {
            control = control.max(self.value(condition, control));
        }
        let mut jumps = Dependence::None;
        for block in statement.kind.blocks() {
            jumps = jumps.max(self.block(block, control));
        }
        jumps
    }

    /// A thread's own array does; an array that is a parameter does not.
    fn holds_its_values(&self, local: LocalId) -> bool {
        let function = &self.program[self.function];
        !function[local].ty.is_array() || local.0 as usize >= function.parameters.len()
    }

    /// Notes the conditions that decide whether a barrier is reached. Says whether the block may jump past one.
    /// It goes backwards, so that at each jump `skips` tells of the barriers after it.
    fn mark(&mut self, block: &[Stmt], mut skips: Skips) -> bool {
        let mut block_jumps_past = false;
        for statement in block.iter().rev() {
            let syncs = reaches_barrier(self.program, statement);
            let jumps_past = match statement.kind {
                StmtKind::Return(_) => skips.by_return,
                StmtKind::Break => skips.by_break,
                StmtKind::Continue => skips.by_continue,
                // A barrier anywhere in a loop comes after every jump in it: in the next iteration, if not in this.
                StmtKind::Loop { .. } => {
                    let skips =
                        Skips { by_return: skips.by_return || syncs, by_break: syncs, by_continue: syncs };
                    self.mark_inside(statement, skips)
                }
                // A `break` leaves only the switch.
                StmtKind::Switch { .. } => self.mark_inside(statement, Skips { by_break: false, ..skips }),
                _ => self.mark_inside(statement, skips),
            };
            if (syncs || jumps_past)
                && let Some(condition) = condition(statement)
                && self.value(condition, Dependence::None) == Dependence::Memory
            {
                self.agreed.0.insert(condition);
            }
            block_jumps_past |= jumps_past;
            if syncs {
                skips = Skips { by_return: true, by_break: true, by_continue: true };
            }
        }
        block_jumps_past
    }

    fn mark_inside(&mut self, statement: &Stmt, skips: Skips) -> bool {
        let mut jumps_past = false;
        for block in statement.kind.blocks() {
            jumps_past |= self.mark(block, skips);
        }
        jumps_past
    }
}
