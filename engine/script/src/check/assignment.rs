//! Assignments, `++` and `--`, and what may be assigned to.

use warpscope_base::source::Span;

use super::Checker;
use super::body::Binding;
use super::calls::{Arg, Given, Receiver};
use super::instances::creation;
use super::names::Operand;
use crate::ir::{BinaryOp, Block, Expr, ExprKind, StmtKind, Type};
use crate::lower::{Root, assign, statement};
use crate::syntax::ast::{self, ExprKind as Syntax, MethodKind};

/// What an assignment stores.
#[derive(Clone)]
pub enum Source<'a> {
    Written(&'a ast::Expr<'a>),
    Ready(Expr),
}

/// Which value an assignment gives, as an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Nothing,
    Old,
    New,
}

impl<'a> Checker<'a> {
    /// Reports a place that cannot be changed. An atomic change is no race, so a parallel loop may make one.
    pub(super) fn is_writable(&mut self, place: &Expr, atomic: bool) -> bool {
        let quoted = self.quote(place.span);
        let repeats = matches!(&place.kind, ExprKind::Swizzle(_, parts) if (1..parts.len()).any(|at| parts[..at].contains(&parts[at])));
        let (problem, help) = match place.root() {
            _ if place.is_unknown() => return false,
            _ if repeats => (format!("{quoted} names a component twice"), ""),
            None if place.as_literal().is_some() => (format!("{quoted} is a constant"), ""),
            None if matches!(place.kind, ExprKind::Field(..) | ExprKind::Swizzle(..)) => (
                format!("{quoted} is part of a copy, so changing it would do nothing"),
                "put the value in a variable, change that, and store it back",
            ),
            None => (format!("{quoted} cannot be assigned to"), ""),
            Some(Root::Local(local)) => match self.body.read_only.get(&local) {
                Some(what) => {
                    (format!("`{}` is {what}, and cannot be changed", self.body.function[local].name), "")
                }
                None if self.body.parallel.as_mut().is_some_and(|it| !it.allow(local, atomic)) => {
                    self.refuse_captured(local, place.span);
                    return false;
                }
                None => return true,
            },
            Some(Root::Global(id)) if self.read_only.contains(&id) && !self.body.in_constructor => (
                format!("`{}` is `readonly`", self.program[id].path),
                "for a value that the panel only shows, write `[ReadOnly]` instead",
            ),
            Some(Root::Global(id)) if self.program[id].group_shared.is_some() && place.ty.is_array() => (
                format!("{quoted} is group-shared memory, which is not made with `new`"),
                "its attribute gives its length",
            ),
            Some(_) => return true,
        };
        self.error_with(place.span, problem, help);
        false
    }

    pub(super) fn assignment_value(&mut self, expr: &'a ast::Expr<'a>) -> Expr {
        let mut block = Vec::new();
        let value = self.assignment(expr, true, &mut block);
        value.after(block)
    }

    pub(super) fn assignment(&mut self, expr: &'a ast::Expr<'a>, is_read: bool, block: &mut Block) -> Expr {
        let (target, op, source, gives) = match &*expr.kind {
            Syntax::Step { target, op, postfix } => {
                let one = Expr::int(1, Span { start: expr.span.end, ..expr.span });
                (target, Some(*op), Source::Ready(one), if *postfix { Gives::Old } else { Gives::New })
            }
            Syntax::Assign(target, op, value) => (target, *op, Source::Written(value), Gives::New),
            _ => return Expr::unknown(expr.span),
        };
        let is_pattern = matches!(*target.kind, Syntax::Tuple(_)) || self.is_discard(target);
        if let (true, None, Source::Written(value)) = (is_pattern, op, &source) {
            let value = self.expression(value, None);
            self.deconstruct(target, value, block);
            return if is_read {
                self.error(expr.span, "this assignment has no value")
            } else {
                Expr::unknown(expr.span)
            };
        }
        let target = (self.operand(target), target.span);
        self.store(target, op, source, if is_read { gives } else { Gives::Nothing }, expr.span, block)
    }

    pub(super) fn is_discard(&self, expr: &ast::Expr) -> bool {
        expr.name().is_some_and(|it| it.text == "_" && self.body.find("_").is_none())
    }

    fn source(&mut self, source: Source<'a>, wanted: &Type) -> Expr {
        match source {
            Source::Written(value) => self.expression(value, Some(wanted)),
            Source::Ready(value) => value,
        }
    }

    /// `old op source`, in the type of `old`.
    fn combined(&mut self, old: Expr, op: BinaryOp, source: Source<'a>, span: Span) -> Expr {
        let ty = old.ty.clone();
        let right = self.source(source, &ty);
        let result = self.binary(op, old, right, span);
        if self.is_char(&ty) { self.cast(result, &ty) } else { self.convert(result, &ty) }
    }

    pub(super) fn store(
        &mut self,
        target: (Operand<'a>, Span),
        op: Option<BinaryOp>,
        source: Source<'a>,
        gives: Gives,
        span: Span,
        block: &mut Block,
    ) -> Expr {
        match (target.0, &source) {
            (Operand::Property(mut methods, mut indices), _) => {
                if let Receiver::Value(receiver) = &mut methods.receiver {
                    if !receiver.ty.is_array() && !self.is_writable(receiver, false) {
                        return Expr::unknown(span);
                    }
                    *receiver = self.body.pin(receiver.take(), block);
                }
                for index in indices.iter_mut().filter(|_| op.is_some()) {
                    if let Given::Value(value) = &mut index.value {
                        *value = self.body.hold("index", value.take(), block);
                    }
                }
                let setter = methods.candidates.iter().find(|it| it.member.is_method(MethodKind::Setter));
                let ty = setter
                    .and_then(|it| self.signature(*it, &[]).parameters.last().cloned())
                    .unwrap_or(Type::Unknown);
                let mut old = op.map(|_| {
                    self.call_accessor(methods.clone(), MethodKind::Getter, indices.clone(), target.1)
                });
                if gives == Gives::Old {
                    old = old.map(|it| self.body.hold("old", it, block));
                }
                let mut value = match op.zip(old.clone()) {
                    Some((op, old)) => self.combined(old, op, source, span),
                    None => self.source(source, &ty),
                };
                if gives == Gives::New {
                    value = self.convert(value, &ty);
                    value = self.body.hold("value", value, block);
                }
                indices.push(Arg::of(value.clone()));
                block.push(self.call_accessor(methods, MethodKind::Setter, indices, span).evaluate());
                old.filter(|_| gives == Gives::Old).unwrap_or(value)
            }
            (Operand::Instance(id, None), Source::Written(value))
                if op.is_none() && gives == Gives::Nothing && creation(Some(value)).is_some() =>
            {
                self.make_instance(id, creation(Some(value)), span, block);
                Expr::unknown(span)
            }
            (operand, _) => {
                let place = self.value(operand, target.1);
                self.store_in(place, op, source, gives, span, block)
            }
        }
    }

    fn store_in(
        &mut self,
        mut place: Expr,
        op: Option<BinaryOp>,
        source: Source<'a>,
        gives: Gives,
        span: Span,
        block: &mut Block,
    ) -> Expr {
        if !self.is_writable(&place, false) {
            self.source(source, &Type::Unknown);
            return Expr::unknown(span);
        }
        if (op.is_some() || gives != Gives::Nothing) && place.has_effects()
            || gives != Gives::Nothing && place.size() > 1
        {
            place = self.body.pin(place, block);
        }
        let old = (gives == Gives::Old).then(|| self.body.hold("old", place.clone(), block));
        let mut value = match op {
            Some(op) => self.combined(old.clone().unwrap_or_else(|| place.clone()), op, source, span),
            None => {
                let value = self.source(source, &place.ty);
                self.convert(value, &place.ty)
            }
        };
        let is_variable = matches!(place.kind, ExprKind::Local(_));
        if gives == Gives::New && !is_variable {
            value = self.body.reusable(value, block);
        }
        let result = match gives {
            Gives::New => {
                if is_variable {
                    place.clone()
                } else {
                    value.clone()
                }
            }
            _ => old.unwrap_or(Expr::unknown(span)),
        };
        let is_place = |left: &Expr| {
            gives != Gives::Old && left.span == place.span && left.ty == place.ty && left.root().is_some()
        };
        block.push(match value.kind {
            ExprKind::Binary(done, left, right) if Some(done) == op && is_place(&left) => {
                statement(StmtKind::Assign { target: place, op, value: *right }, span)
            }
            _ => assign(place, value, span),
        });
        result
    }

    /// `(a, b) = ...`, `var (a, b) = ...`, or one variable of a `foreach`.
    pub(super) fn deconstruct(&mut self, target: &'a ast::Expr<'a>, value: Expr, block: &mut Block) {
        let span = target.span;
        match &*target.kind {
            _ if self.is_discard(target) => block.push(value.evaluate()),
            Syntax::Declare(ty, name) => {
                let value = match self.declared_type(ty) {
                    Some(ty) => self.cast(value, &ty),
                    None => value,
                };
                self.let_variable(*name, value, ty.is("var"), span, block);
            }
            Syntax::Tuple(targets) => {
                let parts = self.parts(value, targets.len(), block);
                let mut places = Vec::new();
                for (target, part) in targets.iter().map(|it| &it.value).zip(parts) {
                    if matches!(*target.kind, Syntax::Declare(..) | Syntax::Tuple(_))
                        || self.is_discard(target)
                    {
                        self.deconstruct(target, part, block);
                        continue;
                    }
                    places.push((
                        target.span,
                        part,
                        match self.operand(target) {
                            Operand::Value(place) if place.root().is_some() => {
                                Operand::Value(self.body.pin(place, block).at(target.span))
                            }
                            other => other,
                        },
                    ));
                }
                for (at, part, place) in places {
                    self.store((place, at), None, Source::Ready(part), Gives::Nothing, span, block);
                }
            }
            Syntax::Error => {}
            _ => {
                drop(self.error_with(span, "a variable must be declared here", "write `var` before its name"))
            }
        }
    }

    /// The `count` parts of a tuple, a struct or a vector, each evaluated now.
    pub(super) fn parts(&mut self, value: Expr, count: usize, block: &mut Block) -> Vec<Expr> {
        let (span, ty, fields) = (value.span, value.ty.clone(), self.struct_fields(&value.ty));
        let parts: Vec<Expr> = match (value.kind, &ty) {
            (ExprKind::Construct(parts), Type::Struct(_)) => parts
                .into_iter()
                .map(|it| if it.as_literal().is_some() { it } else { self.body.hold("part", it, block) })
                .collect(),
            (kind, _) => {
                let whole = self.body.hold("parts", Expr::new(kind, ty.clone(), span), block);
                let components =
                    (0..ty.shape().map_or(0, |(_, size)| size)).map(|at| whole.clone().swizzle(&[at]));
                components
                    .chain(fields.into_iter().enumerate().map(|(at, (_, ty))| whole.clone().field(at, ty)))
                    .collect()
            }
        };
        if parts.len() == count {
            return parts;
        }
        if ty != Type::Unknown {
            self.error(span, format!("`{}` does not have {count} parts", self.type_name(&ty)));
        }
        vec![Expr::unknown(span); count]
    }

    /// `None` for `var`.
    pub(super) fn declared_type(&mut self, ty: &'a ast::TypeRef<'a>) -> Option<Type> {
        (!ty.is("var") || self.find_type("var").is_some()).then(|| self.value_type(ty))
    }

    pub(super) fn let_variable(
        &mut self,
        name: ast::Name<'a>,
        mut value: Expr,
        inferred: bool,
        span: Span,
        block: &mut Block,
    ) {
        if value.ty == Type::Void {
            value = self.error(value.span, format!("{} gives no value", self.quote(value.span)));
        }
        let is_weak = inferred && self.body.is_weak(&value);
        let local = self.declare(name, value.ty.clone());
        self.body.weak.extend(is_weak.then_some(local));
        block.push(statement(StmtKind::Let(local, value), span));
    }

    /// `ref var p = ref particles[i];`
    pub(super) fn alias_variable(&mut self, name: ast::Name<'a>, place: Expr, block: &mut Block) {
        let place = if place.root().is_some() || place.is_unknown() {
            self.body.pin(place, block)
        } else {
            self.error(place.span, "`ref` needs a variable, a field or an element")
        };
        self.bind(name, Binding::Alias(place));
    }
}
