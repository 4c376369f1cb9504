//! Declaring local variables, and taking a value apart into several.

use warpscope_base::source::Span;

use super::Checker;
use super::assignment::{Source, Target};
use super::body::Binding;
use super::calls::{Arg, Methods, Receiver};
use super::convert::any_value;
use super::lambdas::Callable;
use super::names::Operand;
use crate::ir::{Block, Expr, ExprKind, StmtKind, Type};
use crate::lower::statement;
use crate::syntax::ast::{self, Argument, Declaration, ExprKind as Syntax, MethodKind, Mode, Name};

impl<'a> Checker<'a> {
    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>, span: Span, block: &mut Block) {
        for (name, value) in &declaration.variables {
            if declaration.constant {
                let value = self.constant_value(&declaration.ty, value.as_ref(), name.span);
                self.declare_constant(*name, value);
                continue;
            }
            // Each of several variables is a step of its own in the debugger.
            let own_span = value.as_ref().map_or(name.span, |value| name.span.to(value.span));
            let span = if declaration.variables.len() == 1 { span } else { own_span };
            self.variable(declaration, *name, value.as_ref(), span, block);
        }
    }

    fn variable(
        &mut self,
        declaration: &'a Declaration<'a>,
        name: Name<'a>,
        written: Option<&'a ast::Expr<'a>>,
        span: Span,
        block: &mut Block,
    ) {
        // `var solver = fluid.solver;` may name a library instance, which is no value.
        let may_name_instance = declaration.ty.is("var") || self.fixed_class(&declaration.ty).is_some();
        let named = match written {
            Some(written) if may_name_instance && written.last_name().is_some() => {
                Some(self.operand(written))
            }
            _ => None,
        };
        if let Some(Operand::Instance { id, .. }) = named {
            return self.bind(name, Binding::Instance(id));
        }

        let ty = self.declared_type(&declaration.ty);
        let value = match (written, named, &ty) {
            (Some(written), Some(operand @ Operand::Methods(_)), None) => {
                self.delegate(Callable::Group(operand), None, written.span)
            }
            (Some(written), Some(operand), None) => self.whole_operand(operand, written.span),
            (Some(written), Some(operand), Some(ty)) => {
                let value = self.whole_operand(operand, written.span);
                self.convert(value, ty)
            }
            (Some(written), None, Some(ty)) if !declaration.by_reference => self.expression_as(written, ty),
            (Some(written), None, _) => self.expression(written, None),
            (None, _, Some(ty)) => Expr::zero(ty.clone(), name.span),
            (None, _, None) => self.error(name.span, "a `var` needs a value, which gives its type"),
        };
        match ty {
            _ if declaration.by_reference => self.alias_variable(name, value, block),
            // Even if its value is wrong, the variable has the type that is written.
            Some(ty) => self.let_variable(name, value.typed(ty), false, span, block),
            None => self.let_variable(name, value, true, span, block),
        }
    }

    fn let_variable(
        &mut self,
        name: Name<'a>,
        value: Expr,
        is_inferred: bool,
        span: Span,
        block: &mut Block,
    ) {
        let value = self.require_value(value);
        let is_weak = is_inferred && self.body.is_weak(&value);
        let local = self.declare(name, value.ty.clone());
        if is_weak {
            self.body.weak.insert(local);
        }
        self.note_record_copy(local, Some(&value));
        block.push(statement(StmtKind::Let(local, value), span));
    }

    /// `ref var p = ref particles[i];`
    pub(super) fn alias_variable(&mut self, name: Name<'a>, place: Expr, block: &mut Block) {
        let place = if place.root().is_some() || place.is_unknown() {
            self.body.pin(place, block)
        } else {
            self.error(place.span, "`ref` needs a variable, a field or an element")
        };
        self.bind(name, Binding::Alias(place));
    }

    /// `_`, unless a variable has that name.
    pub(super) fn is_discard(&self, expr: &ast::Expr) -> bool {
        expr.is_named("_") && self.body.find("_").is_none()
    }

    /// `(a, b) = ...`, `var (a, b) = ...`, or the variable of a `foreach`.
    pub(super) fn deconstruct(&mut self, target: &'a ast::Expr<'a>, value: Expr, block: &mut Block) {
        match &*target.kind {
            _ if self.is_discard(target) => block.push(value.evaluate()),
            Syntax::Declare(ty, name) => {
                // C# casts here: `foreach (int n in doubles)` compiles.
                let value = match self.declared_type(ty) {
                    Some(ty) => self.cast(value, &ty),
                    None => value,
                };
                self.let_variable(*name, value, ty.is("var"), target.span, block);
            }
            Syntax::Tuple(targets) => self.deconstruct_tuple(targets, value, target.span, block),
            Syntax::Error => {}
            _ => {
                self.error_with(
                    target.span,
                    "a variable must be declared here",
                    "write `var` before its name",
                );
            }
        }
    }

    /// Every part and every place is evaluated before any is stored, so that `(a[i], i) = (i, a[i])` works.
    fn deconstruct_tuple(&mut self, targets: &'a [Argument<'a>], value: Expr, span: Span, block: &mut Block) {
        let parts = self.parts(value, targets.len(), block);
        let mut stores = Vec::new();
        for (Argument { value: target, .. }, part) in targets.iter().zip(parts) {
            if matches!(*target.kind, Syntax::Declare(..) | Syntax::Tuple(_)) || self.is_discard(target) {
                self.deconstruct(target, part, block);
                continue;
            }
            let operand = match self.operand(target) {
                Operand::Value(place) if place.root().is_some() => {
                    Operand::Value(self.body.pin(place, block).at(target.span))
                }
                other => other,
            };
            stores.push((Target { operand, span: target.span }, part));
        }
        for (target, part) in stores {
            self.store(target, Source::Ready(part), span, block);
        }
    }

    /// The parts that a value's `Deconstruct` gives, or that an object's primary constructor names.
    fn deconstructed(&mut self, value: &Expr, count: usize, block: &mut Block) -> Option<Vec<Expr>> {
        let span = value.span;
        if let Some(&method) = self.own_methods(&value.ty, "Deconstruct", count).first() {
            let types = self.signature(method, &[]).parameters.clone();
            let parts: Vec<Expr> =
                types.into_iter().map(|ty| self.body.hold("part", any_value(ty, span), block)).collect();
            let arguments =
                parts.iter().map(|part| Arg { mode: Mode::Out, ..Arg::of(part.clone()) }).collect();
            let methods = Methods::new(
                Name::generated("Deconstruct", span),
                Receiver::Value(value.clone()),
                vec![method],
            );
            block.push(self.call_methods(methods, arguments, span).evaluate());
            return Some(parts);
        }
        let constructors = self.constructors(self.class_of_type(&value.ty)?);
        let primary = constructors.into_iter().find(|owned| {
            owned.member.is_method(MethodKind::PrimaryConstructor) && owned.member.parameters().len() == count
        })?;
        let whole = self.body.hold("parts", value.clone(), block);
        Some(
            primary
                .member
                .parameters()
                .iter()
                .map(|parameter| self.read_member(whole.clone(), Name::generated(parameter.name.text, span)))
                .collect(),
        )
    }

    /// The `count` parts of a tuple, a struct or a vector, each evaluated now.
    pub(super) fn parts(&mut self, value: Expr, count: usize, block: &mut Block) -> Vec<Expr> {
        let span = value.span;
        let ty = value.ty.clone();
        if let Some(parts) = self.deconstructed(&value, count, block) {
            return parts;
        }
        let fields = self.struct_fields(&ty);
        let parts: Vec<Expr> = match value.kind {
            // `(a, b) = (b, a)` needs no tuple.
            ExprKind::Construct(parts) if matches!(ty, Type::Struct(_)) => {
                parts.into_iter().map(|part| self.body.hold_unless_literal("part", part, block)).collect()
            }
            _ => {
                let whole = self.body.hold("parts", value, block);
                match ty.shape() {
                    Some((_, size)) => (0..size).map(|index| whole.clone().swizzle(&[index])).collect(),
                    None => fields
                        .into_iter()
                        .enumerate()
                        .map(|(index, (_, ty))| whole.clone().field(index, ty))
                        .collect(),
                }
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
}
