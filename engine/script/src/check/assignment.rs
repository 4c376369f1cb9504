//! Assignments, `++` and `--`, and what may be assigned to.

use warpscope_base::source::Span;

use super::Checker;
use super::calls::{Arg, Given, Methods, Receiver};
use super::expressions::needs_target;
use super::names::Operand;
use crate::ir::{BinaryOp, Block, Expr, ExprKind, GlobalId, LocalId, Stmt, StmtKind, Type};
use crate::lower::{Root, assign, statement};
use crate::syntax::ast::{self, ExprKind as Syntax, MethodKind};

/// The left side of an assignment.
pub struct Target<'a> {
    pub operand: Operand<'a>,
    pub span: Span,
}

/// The right side of an assignment.
pub enum Source<'a> {
    /// It is checked once the target's type is known.
    Written(&'a ast::Expr<'a>),
    Ready(Expr),
    /// That of `++` or `--`.
    One(Span),
}

/// Which value an assignment gives, as an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    Nothing,
    Old,
    New,
}

/// All of an assignment but its target.
struct Change<'a> {
    /// That of `+=` or `++`.
    op: Option<BinaryOp>,
    source: Source<'a>,
    gives: Gives,
    span: Span,
}

fn repeats_component(place: &Expr) -> bool {
    let ExprKind::Swizzle(_, components) = &place.kind else { return false };
    (1..components.len()).any(|index| components[..index].contains(&components[index]))
}

impl<'a> Checker<'a> {
    /// Reports a place that cannot be changed. An atomic change is no race, so a parallel loop may make one.
    pub(super) fn is_writable(&mut self, place: &Expr, atomic: bool) -> bool {
        if place.is_unknown() {
            return false;
        }
        if repeats_component(place) {
            self.error(place.span, format!("{} names a component twice", self.quote(place.span)));
            return false;
        }
        match place.root() {
            Some(Root::Local(local)) => self.is_local_writable(local, atomic, place.span),
            Some(Root::Global(id)) => self.is_global_writable(id, place),
            Some(Root::Element) => true,
            None => {
                self.refuse_non_place(place);
                false
            }
        }
    }

    fn is_local_writable(&mut self, local: LocalId, atomic: bool, span: Span) -> bool {
        if let Some(what) = self.body.read_only.get(&local) {
            self.error(
                span,
                format!("`{}` is {what}, and cannot be changed", self.body.function[local].name),
            );
            return false;
        }
        if let Some(captures) = &mut self.body.parallel
            && !captures.allow(local, atomic)
        {
            self.refuse_captured(local, span);
            return false;
        }
        true
    }

    fn is_global_writable(&mut self, id: GlobalId, place: &Expr) -> bool {
        if self.read_only.contains(&id) && !self.body.in_constructor {
            let help = "for a value that the panel only shows, write `[ReadOnly]` instead";
            self.error_with(place.span, format!("`{}` is `readonly`", self.program[id].path), help);
            return false;
        }
        if self.program[id].group_shared.is_some() && place.ty.is_array() {
            let message =
                format!("{} is group-shared memory, which is not made with `new`", self.quote(place.span));
            self.error_with(place.span, message, "its attribute gives its length");
            return false;
        }
        true
    }

    fn refuse_non_place(&mut self, value: &Expr) {
        let (problem, help) = match value.kind {
            ExprKind::Literal(_) => ("is a constant", ""),
            ExprKind::Field(..) | ExprKind::Swizzle(..) => (
                "is part of a copy, so changing it would do nothing",
                "put the value in a variable, change that, and store it back",
            ),
            _ => ("cannot be assigned to", ""),
        };
        self.error_with(value.span, format!("{} {problem}", self.quote(value.span)), help);
    }

    pub(super) fn assignment_value(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        let mut block = Vec::new();
        let value = self.assignment(expr, true, &mut block);
        value.after(block)
    }

    pub(super) fn assignment_statement(&mut self, expr: &'a ast::Expr<'a>, block: &mut Block) {
        self.assignment(expr, false, block);
    }

    /// Adds the statements to `block`. What it gives means something only if `is_read`.
    fn assignment(&mut self, expr: &'a ast::Expr<'a>, is_read: bool, block: &mut Block) -> Expr {
        let span = expr.span;
        let (target, mut change) = match &*expr.kind {
            Syntax::Assign(target, None, value)
                if matches!(*target.kind, Syntax::Tuple(_)) || self.is_discard(target) =>
            {
                let has_untyped_part = matches!(&*value.kind, Syntax::Tuple(parts) if parts.iter().any(|part| needs_target(&part.value)));
                let wanted = if has_untyped_part { self.type_of_targets(target) } else { None };
                let value = self.expression(value, wanted.as_ref());
                self.deconstruct(target, value, block);
                return if is_read {
                    self.error(span, "this assignment has no value")
                } else {
                    Expr::unknown(span)
                };
            }
            Syntax::Assign(target, op, value) => {
                (target, Change { op: *op, source: Source::Written(value), gives: Gives::New, span })
            }
            Syntax::Step { target, op, postfix } => {
                let one = Source::One(Span { start: span.end, ..span });
                let gives = if *postfix { Gives::Old } else { Gives::New };
                (target, Change { op: Some(*op), source: one, gives, span })
            }
            _ => return Expr::unknown(span),
        };
        if !is_read {
            change.gives = Gives::Nothing;
        }
        let target = Target { operand: self.operand(target), span: target.span };
        self.change(target, change, block)
    }

    /// The tuple that `(a, b) = ...` wants, if its targets are plain variables and fields: it may be given `null` or `new()`.
    fn type_of_targets(&mut self, targets: &'a ast::Expr<'a>) -> Option<Type> {
        let Syntax::Tuple(parts) = &*targets.kind else { return None };
        let mut types = Vec::new();
        for part in parts {
            if part.value.last_name().is_none() || self.is_discard(&part.value) {
                return None;
            }
            let Operand::Value(place) = self.operand(&part.value) else { return None };
            types.push((None, Some(place.ty).filter(|ty| *ty != Type::Unknown)?));
        }
        (types.len() > 1).then(|| self.tuple_type(types, targets.span))
    }

    /// `target = source`, as a statement.
    pub(super) fn store(&mut self, target: Target<'a>, source: Source<'a>, span: Span, block: &mut Block) {
        self.change(target, Change { op: None, source, gives: Gives::Nothing, span }, block);
    }

    fn change(&mut self, target: Target<'a>, change: Change<'a>, block: &mut Block) -> Expr {
        // `solver = new(...)` runs the constructor of the instance that the field always is.
        if let Operand::Instance { id, as_base: None } = target.operand
            && let Change { op: None, source: Source::Written(value), gives: Gives::Nothing, span } = change
            && let Some(new) = value.as_new()
        {
            self.make_instance(id, Some(new), span, block);
            return Expr::unknown(span);
        }
        match target.operand {
            Operand::Property(methods, indices) => {
                self.change_property(methods, indices, target.span, change, block)
            }
            operand => {
                let place = self.value(operand, target.span);
                self.change_place(place, change, block)
            }
        }
    }

    fn source(&mut self, source: Source<'a>, wanted: &Type) -> Expr {
        match source {
            Source::Written(value) => self.expression(value, Some(wanted)),
            Source::Ready(value) => value,
            Source::One(span) => Expr::int(1, span),
        }
    }

    /// `old op source`, in the type of `old`.
    fn combined(&mut self, old: Expr, op: BinaryOp, source: Source<'a>, span: Span) -> Expr {
        let ty = old.ty.clone();
        if matches!(source, Source::One(_))
            && let Some(methods) =
                self.user_operator(if op == BinaryOp::Add { "++" } else { "--" }, &[&old], span)
        {
            let result = self.call_methods(methods, vec![Arg::of(old)], span);
            return self.convert(result, &ty);
        }
        let right = self.source(source, &ty);
        let result = self.binary(op, old, right, span);
        // `letter + 1` is an `int`, and yet `letter += 1` compiles.
        if self.is_promoted(&ty) { self.cast(result, &ty) } else { self.convert(result, &ty) }
    }

    /// Calls the setter, and with an operator the getter before it.
    fn change_property(
        &mut self,
        mut methods: Methods<'a>,
        mut indices: Vec<Arg<'a>>,
        target: Span,
        change: Change<'a>,
        block: &mut Block,
    ) -> Expr {
        let Change { op, source, gives, span } = change;
        if let Receiver::Value(receiver) = &mut methods.receiver {
            // A struct's setter changes the struct; an object's changes nothing of the reference.
            if !receiver.ty.is_array() && !self.is_writable(receiver, false) {
                return Expr::unknown(span);
            }
            *receiver = self.body.pin(receiver.take(), block);
        }
        if op.is_some() {
            self.hold_indices(&mut indices, block);
        }

        let ty = self.setter_type(&methods);
        let mut held_old = None;
        let mut value = match op {
            Some(op) => {
                let mut old =
                    self.call_accessor(methods.clone(), MethodKind::Getter, indices.clone(), target);
                if gives == Gives::Old {
                    old = self.body.hold("old", old, block);
                    held_old = Some(old.clone());
                }
                self.combined(old, op, source, span)
            }
            None => self.source(source, &ty),
        };
        if gives == Gives::New {
            value = self.convert(value, &ty);
            value = self.body.hold("value", value, block);
        }

        indices.push(Arg::of(value.clone()));
        block.push(self.call_accessor(methods, MethodKind::Setter, indices, span).evaluate());
        held_old.unwrap_or(value)
    }

    /// Both accessors get them, and they are evaluated once.
    fn hold_indices(&mut self, indices: &mut [Arg<'a>], block: &mut Block) {
        for index in indices {
            if let Given::Value(value) = &mut index.value {
                *value = self.body.hold("index", value.take(), block);
            }
        }
    }

    /// Unknown if there is no setter, which the call of it reports.
    fn setter_type(&mut self, property: &Methods<'a>) -> Type {
        let setter =
            property.candidates.iter().find(|accessor| accessor.member.is_method(MethodKind::Setter));
        setter
            .and_then(|setter| self.signature(*setter, &[]).parameters.last().cloned())
            .unwrap_or(Type::Unknown)
    }

    fn change_place(&mut self, mut place: Expr, change: Change<'a>, block: &mut Block) -> Expr {
        let Change { op, source, gives, span } = change;
        if !self.is_writable(&place, false) {
            // The other side may have errors of its own.
            self.source(source, &Type::Unknown);
            return Expr::unknown(span);
        }
        self.warn_of_changed_copy(&place);
        // A place that is named twice must be the same place both times.
        let needs_pinning = match gives {
            Gives::Nothing => op.is_some() && place.has_effects(),
            Gives::Old | Gives::New => place.has_effects() || place.size() > 1,
        };
        if needs_pinning {
            place = self.body.pin(place, block);
        }

        let old =
            if gives == Gives::Old { self.body.hold("old", place.clone(), block) } else { place.clone() };
        let mut value = match op {
            Some(op) => self.combined(old.clone(), op, source, span),
            None => {
                let value = self.source(source, &place.ty);
                self.convert(value, &place.ty)
            }
        };
        let result = match gives {
            Gives::Nothing => Expr::unknown(span),
            Gives::Old => old,
            Gives::New if matches!(place.kind, ExprKind::Local(_)) => place.clone(),
            // Memory is not read back: another thread may have changed it, and the race checker would see the read.
            Gives::New => {
                value = self.body.reusable(value, block);
                value.clone()
            }
        };
        block.push(match op {
            Some(op) if gives != Gives::Old => compound_assignment(place, op, value, span),
            _ => assign(place, value, span),
        });
        result
    }
}

/// `place = value`, as `place op= right` if `value` is still `place op right` with no conversion around it.
fn compound_assignment(place: Expr, op: BinaryOp, value: Expr, span: Span) -> Stmt {
    let is_place = |left: &Expr| left.span == place.span && left.ty == place.ty && left.root().is_some();
    match value.kind {
        ExprKind::Binary(outermost, left, right) if outermost == op && is_place(&left) => {
            statement(StmtKind::Assign { target: place, op: Some(op), value: *right }, span)
        }
        _ => assign(place, value, span),
    }
}
