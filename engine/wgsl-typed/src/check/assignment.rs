//! Assignments, `++` and `--`, and `_ = value`.

use warpscope_wgsl_syntax::ast;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::access::{components, part_at, seen_type};
use super::expressions::{at_runtime, folded, through_pointer};
use super::{Checker, Result, globals};
use crate::ir::{
    Access, AddressSpace, Assignment, BinaryOperator, Constant, Expression, ExpressionKind, Length, Number,
    Phase, Scalar, StatementKind, Type,
};

/// What stands left of an `=`.
struct Target {
    /// For a swizzle, the whole vector.
    reference: Expression,
    swizzle: Option<Swizzle>,
}

struct Swizzle {
    scalar: Scalar,
    components: Vec<u8>,
}

impl From<Expression> for Target {
    fn from(reference: Expression) -> Self {
        Self { reference, swizzle: None }
    }
}

impl Target {
    fn of_components(vector: Expression, swizzle: Swizzle, range: TextRange) -> Self {
        match swizzle.components[..] {
            [only] => part_at(vector, only.into(), Type::Scalar(swizzle.scalar), range).into(),
            _ => Self { reference: vector, swizzle: Some(swizzle) },
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn assignment(
        &mut self,
        target_text: &ast::Expression<'a>,
        operator: Option<BinaryOperator>,
        value: &ast::Expression<'a>,
        range: TextRange,
    ) -> Result<StatementKind> {
        let target = self.target(target_text)?;
        let ty = self.assignable_type(&target, target_text.range)?;
        let value = if ty.is_constructible() { self.value(value)? } else { self.whole_array(value)? };
        let value = match operator {
            Some(operator) => self.operations.compound_operand(operator, &ty, value, range)?,
            None => {
                let target = self.quoted(target_text.range, "the target");
                self.operations.convert_for(value, &ty, || format!("a value for {target}"))?
            }
        };
        Ok(self.assign(target, operator, value))
    }

    /// Native wgpu copies one array that an override sizes to another.
    fn whole_array(&mut self, text: &ast::Expression<'a>) -> Result<Expression> {
        let source = self.expression(text)?;
        let Type::Reference(view) = &source.ty else { return Ok(source) };
        let ty = view.ty.clone();
        self.report(self.cannot_load(&ty, text.range).with_verdict(Verdict::Refused));
        self.note_read(&source);
        Ok(at_runtime(ExpressionKind::Load(Box::new(source)), ty, text.range))
    }

    pub(super) fn increment(
        &mut self,
        text: &ast::Expression<'a>,
        operator: BinaryOperator,
    ) -> Result<StatementKind> {
        let target = self.target(text)?;
        let ty = self.assignable_type(&target, text.range)?;
        match ty {
            Type::Scalar(scalar) if scalar.is_integer() => {
                let one = folded(Constant::Number(globals::one(scalar)), ty, Phase::Const, text.range);
                Ok(self.assign(target, Some(operator), one))
            }
            _ => {
                let symbol = operator.symbol();
                let what = self.quoted(text.range, "this");
                Err(Diagnostic::error(
                    text.range,
                    format!("`{symbol}{symbol}` takes an integer, but {what} is `{ty}`"),
                )
                .with_help(format!("write `{symbol}= 1`")))
            }
        }
    }

    fn assign(
        &mut self,
        target: Target,
        operator: Option<BinaryOperator>,
        value: Expression,
    ) -> StatementKind {
        self.note_write(&target.reference);
        let components = target.swizzle.map(|swizzle| swizzle.components);
        StatementKind::Assign(Box::new(Assignment { target: target.reference, components, operator, value }))
    }

    /// `_ = value`.
    pub(super) fn ignored(&mut self, text: &ast::Expression<'a>) -> Result<StatementKind> {
        let expression = self.expression(text)?;
        // Native wgpu takes it, and people write it to keep a buffer in an automatic layout.
        if let Type::Reference(view) = &expression.ty
            && !view.ty.is_constructible()
        {
            self.report(self.cannot_load(&view.ty, text.range).with_verdict(Verdict::Refused));
            let ty = Type::Pointer(view.clone());
            return Ok(StatementKind::Evaluate(at_runtime(
                ExpressionKind::AddressOf(Box::new(expression)),
                ty,
                text.range,
            )));
        }
        let value = self.load(expression)?;
        self.check_array_lengths(&value.ty, text.range);
        // An abstract value need fit no type here, and a constant does nothing.
        if value.constant().is_some() {
            let nothing = folded(Constant::Number(Number::Bool(false)), Type::BOOL, Phase::Const, text.range);
            return Ok(StatementKind::Evaluate(nothing));
        }
        Ok(StatementKind::Evaluate(value))
    }

    /// As an expression, but a swizzle stays a view of its vector.
    fn target(&mut self, text: &ast::Expression<'a>) -> Result<Target> {
        match &text.kind {
            ast::ExpressionKind::Parenthesized(inner) => self.target(inner),
            ast::ExpressionKind::Member { base, name } => {
                let base = self.target(base)?;
                self.member_of_target(base, *name, text.range)
            }
            ast::ExpressionKind::Index { base, index } => {
                let base = self.target(base)?;
                let mut index = self.value(index)?;
                if let Some(swizzle) = base.swizzle {
                    index = self.index(component_table(&swizzle, base.reference.range), index, text.range)?;
                }
                Ok(self.index(base.reference, index, text.range)?.into())
            }
            _ => Ok(self.expression(text)?.into()),
        }
    }

    fn member_of_target(&mut self, base: Target, name: ast::Name, range: TextRange) -> Result<Target> {
        if let Some(outer) = base.swizzle {
            let inner = components(name, outer.components.len() as u32)?;
            let components = inner.iter().map(|&component| outer.components[component as usize]).collect();
            return Ok(Target::of_components(base.reference, Swizzle { components, ..outer }, range));
        }
        let base = through_pointer(base.reference);
        match (&base.ty, seen_type(&base)) {
            (Type::Reference(_), &Type::Vector { scalar, size }) => Ok(Target::of_components(
                base,
                Swizzle { scalar, components: components(name, size)? },
                range,
            )),
            _ => Ok(self.member(base, name, range)?.into()),
        }
    }

    /// The type of what a target takes.
    fn assignable_type(&self, target: &Target, range: TextRange) -> Result<Type> {
        let mistake = |reason: &str| {
            Diagnostic::error(range, format!("{} cannot be assigned: {reason}", self.quoted(range, "this")))
        };
        let view = match &target.reference.ty {
            Type::Reference(view) => view,
            Type::Pointer(_) => return Err(mistake("it is a pointer").with_help("put `*` before it")),
            _ => {
                return Err(mistake("it is a value, not a variable")
                    .with_help("a `let`, a `const` and a parameter never change: use a `var`"));
            }
        };
        match (view.space, view.access, &view.ty) {
            (AddressSpace::Storage, Access::Read, _) => {
                return Err(
                    mistake("its buffer is read-only").with_help("declare it `var<storage, read_write>`")
                );
            }
            (space, Access::Read, _) => {
                return Err(mistake(&format!("`{}` memory is read-only", space.name())));
            }
            (_, _, Type::Atomic(_)) => {
                return Err(mistake("it is an atomic")
                    .with_help("write `atomicStore(&target, value)`, or `atomicAdd`"));
            }
            (_, _, Type::Array { element, length: Length::Overridden { .. } })
                if element.is_constructible() => {}
            (_, _, whole) if !whole.is_constructible() => {
                return Err(mistake(&format!("`{whole}` cannot be copied as a whole")));
            }
            _ => {}
        }

        let Some(Swizzle { scalar, components }) = &target.swizzle else { return Ok(view.ty.clone()) };
        if (1..components.len()).any(|index| components[..index].contains(&components[index])) {
            return Err(mistake("it names a component twice"));
        }
        Ok(Type::vector(*scalar, components.len() as u32))
    }
}

/// A constant that turns an index into a swizzle into an index into its vector.
fn component_table(swizzle: &Swizzle, range: TextRange) -> Expression {
    let entries =
        swizzle.components.iter().map(|&component| Constant::Number(Number::Integer(component.into())));
    let ty = Type::vector(Scalar::U32, swizzle.components.len() as u32);
    folded(Constant::Composite(entries.collect()), ty, Phase::Const, range)
}
