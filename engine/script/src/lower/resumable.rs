//! Makes a function able to stop part way and go on later, for iterators and for recursion on the GPU.
//!
//! The function returns `true` where it pauses and `false` when it is done. Its variables stay variables, so a debugger
//! shows them, and are saved in a *frame* at each pause. Its statements keep their shape too: each gets a guard, by which
//! a later call passes it over on the way to the pause.

use std::collections::{BTreeMap, BTreeSet};

use super::{assign, hidden, named_in, when};
use crate::ir::BinaryOp::{Equal, Less, LessEqual, NotEqual, OrElse};
use crate::ir::*;

/// The place in the frame of a function that is done, or that is running.
const FINISHED: i32 = -1;

pub struct Frame {
    /// A place of this struct's type.
    pub place: Expr,
    pub id: StructId,
    /// The field with the number of the pause to go on from. It is 0 at the start.
    pub position: usize,
    /// The fields of the variables that have a value at the start.
    pub fields: BTreeMap<LocalId, usize>,
}

pub fn pause() -> Stmt {
    hidden(StmtKind::Return(Some(Expr::bool(true, Stmt::HIDDEN))))
}

fn is_pause(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Return(Some(result)) if result.is_true())
}

fn count_pauses(block: &[Stmt]) -> i32 {
    block
        .iter()
        .map(|stmt| {
            i32::from(is_pause(stmt))
                + stmt.kind.blocks().into_iter().map(|inner| count_pauses(inner)).sum::<i32>()
        })
        .sum()
}

/// Adds fields to the frame for the variables that must be saved.
pub fn make_resumable(program: &mut Program, function: &mut Function, frame: Frame) {
    let span = function.span;
    let body = std::mem::take(&mut function.body);
    let position = function.add_local("resume_at", Type::INT, span);
    let given: Vec<LocalId> = frame.fields.keys().copied().collect();
    let mut splitter = Splitter {
        position: function.read(position, span),
        program,
        function,
        frame,
        hoisted: given.clone(),
        in_scope: given,
        pauses: 0,
    };
    let body = splitter.block(body, &BTreeSet::new());

    let saved_position = splitter.frame.place.clone().field(splitter.frame.position, Type::INT);
    let finish = hidden(StmtKind::Return(Some(Expr::bool(false, span))));
    let mut prologue = vec![
        hidden(StmtKind::Let(position, saved_position.clone())),
        when(splitter.position.clone().with(Less, 0.0), vec![finish.clone()], Stmt::HIDDEN),
        assign(saved_position, Expr::int(FINISHED, span), Stmt::HIDDEN),
    ];
    for &local in &splitter.hoisted {
        let ty = splitter.function[local].ty.clone();
        let value = match splitter.frame.fields.get(&local) {
            Some(&field) => splitter.frame.place.clone().field(field, ty),
            None => Expr::zero(ty, span),
        };
        prologue.push(hidden(StmtKind::Let(local, value)));
    }
    function.body = [prologue, body, vec![finish]].concat();
    function.result = Type::BOOL;
}

struct Splitter<'s> {
    program: &'s mut Program,
    function: &'s mut Function,
    frame: Frame,
    /// The variable with the number of the pause that is being made for, and 0 once it is reached.
    position: Expr,
    /// The variables that are now declared at the top.
    hoisted: Vec<LocalId>,
    in_scope: Vec<LocalId>,
    /// Those seen so far, which is the number of the last.
    pauses: i32,
}

impl Splitter<'_> {
    fn is_running(&self) -> Expr {
        self.position.clone().with(Equal, 0.0)
    }

    /// Whether the function is running, or is making for a pause up to this one.
    fn is_at_most(&self, pause: i32) -> Expr {
        self.position.clone().with(LessEqual, pause.into())
    }

    /// `used_after` are the variables that may be named once the block has ended.
    fn block(&mut self, mut block: Block, used_after: &BTreeSet<LocalId>) -> Block {
        let Some(last_pausing) = block.iter().rposition(|stmt| count_pauses(std::slice::from_ref(stmt)) > 0)
        else {
            return block;
        };
        let tail = block.split_off(last_pausing + 1);
        let mut used = used_after | &named_in(&tail);
        let mut used_after_each = Vec::new();
        for stmt in block.iter().rev() {
            let stmt = std::slice::from_ref(stmt);
            used_after_each.push((count_pauses(stmt) > 0).then(|| used.clone()));
            used.extend(named_in(stmt));
        }

        let outer_scope = self.in_scope.len();
        let mut result = Vec::new();
        let mut plain = Vec::new();
        for (mut stmt, used_after) in block.into_iter().zip(used_after_each.into_iter().rev()) {
            self.hoist_declaration(&mut stmt);
            let Some(used_after) = used_after else {
                plain.push(stmt);
                continue;
            };
            if !plain.is_empty() {
                result.push(when(self.is_running(), std::mem::take(&mut plain), Stmt::HIDDEN));
            }
            let split = self.pausing_statement(stmt, used_after);
            result.push(when(self.is_at_most(self.pauses), vec![split], Stmt::HIDDEN));
        }
        self.in_scope.truncate(outer_scope);
        result.extend(tail);
        result
    }

    /// The guards make scopes, which a variable must outlive.
    fn hoist_declaration(&mut self, stmt: &mut Stmt) {
        if let StmtKind::Let(local, value) = &mut stmt.kind {
            self.hoisted.push(*local);
            self.in_scope.push(*local);
            *stmt = assign(self.function.read(*local, value.span), value.take(), stmt.span);
        }
    }

    fn pausing_statement(&mut self, mut stmt: Stmt, mut used_after: BTreeSet<LocalId>) -> Stmt {
        if is_pause(&stmt) {
            return self.pause(&used_after);
        }
        if matches!(stmt.kind, StmtKind::Loop { .. } | StmtKind::Try { .. }) {
            used_after.extend(named_in(std::slice::from_ref(&stmt)));
        }
        let mut last_pauses = Vec::new();
        for inner in stmt.kind.blocks_mut() {
            let before = self.pauses;
            *inner = self.block(std::mem::take(inner), &used_after);
            last_pauses.push((self.pauses > before).then_some(self.pauses));
        }
        match &mut stmt.kind {
            StmtKind::If { condition, .. } => {
                *condition = self
                    .is_running()
                    .choose(condition.take(), self.is_at_most(last_pauses[0].unwrap_or(0)))
                    .at(stmt.span);
            }
            StmtKind::Loop { condition: Some(condition), test_first: true, .. } => {
                let span = condition.span;
                *condition =
                    self.position.clone().with(NotEqual, 0.0).binary(OrElse, condition.take()).at(span);
            }
            StmtKind::Switch { value, cases } => {
                *value = self.switch_value(value.take(), cases, &last_pauses)
            }
            _ => {}
        }
        stmt
    }

    /// On the way to a pause, it is a label of the case that has the pause.
    fn switch_value(&self, value: Expr, cases: &[Case], last_pauses: &[Option<i32>]) -> Expr {
        let labels: BTreeSet<i64> = cases.iter().flat_map(|case| case.labels.iter().copied()).collect();
        let unlabelled = (0..).find(|number| !labels.contains(number)).unwrap_or(0);
        let as_value = |label: i64| Expr::literal(Value::Long(label), value.span).convert(&value.ty);
        let mut on_the_way = as_value(unlabelled);
        for (case, last) in cases.iter().zip(last_pauses).rev() {
            if let Some(last) = last {
                on_the_way = self
                    .is_at_most(*last)
                    .choose(as_value(case.labels.first().copied().unwrap_or(unlabelled)), on_the_way);
            }
        }
        self.is_running().choose(value, on_the_way)
    }

    fn pause(&mut self, used_after: &BTreeSet<LocalId>) -> Stmt {
        self.pauses += 1;
        let span = self.function.span;
        let mut leave = Vec::new();
        for &local in self.in_scope.iter().filter(|local| used_after.contains(local)) {
            let Local { name, ty, span: declared, .. } = &self.function[local];
            let fields = &mut self.program[self.frame.id].fields;
            let field = *self.frame.fields.entry(local).or_insert_with(|| {
                fields.push(Field::new(name, ty.clone(), *declared));
                fields.len() - 1
            });
            leave.push(assign(
                self.frame.place.clone().field(field, ty.clone()),
                self.function.read(local, span),
                Stmt::HIDDEN,
            ));
        }
        leave.push(assign(
            self.frame.place.clone().field(self.frame.position, Type::INT),
            Expr::int(self.pauses, span),
            Stmt::HIDDEN,
        ));
        leave.push(pause());
        let arrive = assign(self.position.clone(), Expr::int(0, span), Stmt::HIDDEN);
        hidden(StmtKind::If { condition: self.is_running(), then: leave, otherwise: vec![arrive] })
    }
}
