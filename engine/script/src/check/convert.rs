//! Conversions: those that happen by themselves, and casts.

use super::Checker;
use super::builtins::is_group_vector;
use super::classes::Owned;
use crate::ir::{BinaryOp, Expr, ExprKind, Math, Scalar, Type, Value};
use crate::lower::fold;
use crate::lower::narrow::{is_wide, narrow};
use crate::syntax::ast;

/// The cost of conversions that C# lacks and HLSL has, so that they lose to C#'s own in a choice of overloads.
const LENIENT: u32 = 8;

impl<'a> Checker<'a> {
    fn scalar_conversion(&self, value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        use Scalar::*;
        let literal = value.as_literal().filter(|_| from.is_integer() && to.is_integer());
        Some(match (from, to) {
            _ if from == to => 0,
            (Int | Uint, Long) | (Float, Double) => 2,
            (Uint, Ulong) => 3,
            _ if literal.is_some() => {
                return fold::fits(literal?, to).then_some(if to == Ulong { 3 } else { 1 });
            }
            (Int | Uint | Long | Ulong, Float) => 4,
            (Int | Uint | Long | Ulong, Double) => 5,
            (Double, Float) | (Long, Int) if self.body.is_weak(value) => 1,
            (Long, Uint) if self.body.is_weak(value) => 2,
            (Int, Uint | Ulong) | (Uint, Int) => LENIENT,
            _ => return None,
        })
    }

    /// How far an implicit conversion goes, if there is one.
    pub(super) fn conversion(&mut self, value: &Expr, to: &Type) -> Option<u32> {
        self.standard_conversion(value, to).or_else(|| self.user_conversion(value, to, false).map(|_| 40))
    }

    fn standard_conversion(&self, value: &Expr, to: &Type) -> Option<u32> {
        match (&value.ty, to) {
            (from, _) if from == to => Some(0),
            (Type::Unknown, _) | (_, Type::Unknown) => Some(0),
            _ if group_vector(value).is_some()
                && to.shape().is_some_and(|(it, size)| {
                    it != Scalar::Bool && size < 4 && size != shape_size(value)
                }) =>
            {
                Some(LENIENT)
            }
            (Type::Scalar(from), Type::Scalar(to)) => self.scalar_conversion(value, *from, *to),
            (Type::Scalar(from), Type::Vector(to, _)) => {
                Some(2 * LENIENT + self.scalar_conversion(value, *from, *to)?)
            }
            (Type::Vector(from, size), Type::Vector(to, wanted)) if size == wanted => {
                self.scalar_conversion(value, *from, *to)
            }
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) => whole_comparison(value).map(|_| 1),
            (&Type::INT, Type::Enum(_)) => (value.as_literal() == Some(&Value::Int(0))).then_some(LENIENT),
            (from, Type::Scalar(to)) if self.is_char(from) && *to != Scalar::Bool => Some(*to as u32),
            (Type::Struct(_), _) => {
                let from = self.tuple_parts(&value.ty)?;
                let to = self.tuple_parts(to).filter(|it| it.len() == from.len())?;
                let part = |(index, (from, to)): (usize, (Type, Type))| match &value.kind {
                    ExprKind::Construct(parts) => self.standard_conversion(&parts[index], &to),
                    _ => self.standard_conversion(&Expr::new(ExprKind::Zero, from, value.span), &to),
                };
                from.into_iter().zip(to).enumerate().map(part).sum()
            }
            _ => None,
        }
    }

    fn user_conversion(&mut self, value: &Expr, to: &Type, explicit: bool) -> Option<Owned<'a>> {
        let classes = [&value.ty, to].into_iter().filter_map(|it| self.class_of_type(it));
        let words = &["implicit", "explicit"][..1 + usize::from(explicit)];
        let candidates: Vec<_> = classes
            .flat_map(|class| {
                words.iter().flat_map(|word| self.find_members(class, word, false)).collect::<Vec<_>>()
            })
            .collect();
        let cost = |owned: Owned<'a>| {
            let signature = self.signature(owned, &[]);
            let [from] = signature.parameters.as_slice() else { return None };
            let result = Expr::new(ExprKind::Zero, signature.result.clone(), value.span);
            Some((self.standard_conversion(value, from)? + self.standard_conversion(&result, to)?, owned))
        };
        candidates.into_iter().filter_map(cost).min_by_key(|(cost, _)| *cost).map(|(_, owned)| owned)
    }

    fn through_operator(&mut self, value: Expr, to: &Type, operator: Owned<'a>) -> Expr {
        let (signature, span) = (self.signature(operator, &[]), value.span);
        let call = ExprKind::Call(
            self.function(operator, None, Vec::new()),
            vec![self.apply(value, &signature.parameters[0])],
        );
        self.apply(Expr::new(call, signature.result.clone(), span), to)
    }

    /// Carries out a standard conversion.
    fn apply(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        match (&value.ty, to) {
            (from, _) if from == to => value,
            (Type::Unknown, _) | (_, Type::Unknown) => Expr::unknown(span),
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) => match whole_comparison(&value) {
                Some(function) => value.math(function, []).typed(Type::BOOL),
                None => Expr::unknown(span),
            },
            (Type::Struct(_), _) => {
                let (from, mut before) = (self.tuple_parts(&value.ty).unwrap_or_default(), Vec::new());
                let parts = match value.kind {
                    ExprKind::Construct(parts) => parts,
                    _ => {
                        let value = self.body.reusable(value, &mut before);
                        from.into_iter()
                            .enumerate()
                            .map(|(index, ty)| value.clone().field(index, ty))
                            .collect()
                    }
                };
                let parts = parts
                    .into_iter()
                    .zip(self.tuple_parts(to).unwrap_or_default())
                    .map(|(part, ty)| self.apply(part, &ty));
                Expr::new(ExprKind::Construct(parts.collect()), to.clone(), span).after(before)
            }
            _ => match (group_vector(&value), to.shape()) {
                (Some(whole), Some((_, size @ ..4))) => {
                    whole.clone().swizzle(&[0, 1, 2][..size.into()]).convert(to).at(span)
                }
                (_, Some((scalar, _)))
                    if !is_wide(to)
                        && scalar.is_real() == (value.ty == Type::DOUBLE)
                        && self.body.is_weak(&value) =>
                {
                    narrow(value).widen(to)
                }
                _ => value.widen(to),
            },
        }
    }

    pub(super) fn convert(&mut self, value: Expr, to: &Type) -> Expr {
        if value.ty == *to {
            return value;
        }
        if self.standard_conversion(&value, to).is_some() {
            return self.apply(value, to);
        }
        if let Some(operator) = self.user_conversion(&value, to, false) {
            return self.through_operator(value, to, operator);
        }
        let (wanted, found, quoted) = (self.type_name(to), self.type_name(&value.ty), self.quote(value.span));
        let help = match (&value.ty, to) {
            (Type::Void, _) => {
                return self
                    .error(value.span, format!("{quoted} gives no value, and `{wanted}` is needed here"));
            }
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) => {
                "use `all(...)` or `any(...)`; `select` chooses by component".into()
            }
            (Type::Scalar(_), &Type::BOOL) if self.sources.text(value.span).contains(" = ") => {
                "to compare, write `==`".into()
            }
            (Type::Scalar(_), &Type::BOOL) => "compare it: `... != 0`".into(),
            (&Type::BOOL, Type::Scalar(_)) => "write `... ? 1 : 0`".into(),
            (Type::Vector(_, size), Type::Vector(_, wanted)) if size > wanted => {
                format!("take a part: `.{}`", &"xyzw"[..*wanted as usize])
            }
            (Type::Vector(_, size), Type::Vector(_, more)) if size < more => {
                format!("give the rest: `{wanted}(..., 1)`")
            }
            (Type::Vector(..), Type::Scalar(_)) => "take a component, such as `.x`".into(),
            (
                Type::Scalar(_) | Type::Vector(..) | Type::Enum(_),
                Type::Scalar(_) | Type::Vector(..) | Type::Enum(_),
            ) => {
                format!("add a cast: `({wanted})`")
            }
            (_, Type::String) => "use `$\"{...}\"` or `.ToString()`".into(),
            _ => String::new(),
        };
        self.error_with(value.span, format!("{quoted} is `{found}`, but `{wanted}` is needed here"), help)
    }

    pub(super) fn cast_expression(&mut self, ty: &'a ast::TypeRef<'a>, value: &'a ast::Expr<'a>) -> Expr {
        let ty = self.value_type(ty);
        let value = self.expression(value, Some(&ty));
        self.cast(value, &ty)
    }

    pub(super) fn cast(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        match (&value.ty, to) {
            (Type::Scalar(_) | Type::Enum(_), Type::Scalar(_) | Type::Enum(_)) => value.convert(to),
            _ if self.standard_conversion(&value, to).is_some() => self.apply(value, to),
            (Type::Scalar(_), Type::Vector(..)) => value.widen(to),
            (Type::Vector(_, size), Type::Vector(_, wanted)) if size >= wanted => {
                value.swizzle(&[0, 1, 2, 3][..*wanted as usize]).convert(to)
            }
            (&Type::Matrix(rows, columns), &Type::Matrix(fewer_rows, fewer_columns))
                if rows >= fewer_rows && columns >= fewer_columns =>
            {
                let mut before = Vec::new();
                let matrix = self.body.reusable(value, &mut before);
                let rows = (0..fewer_rows).map(|row| {
                    matrix.clone().item(row.into()).swizzle(&[0, 1, 2, 3][..fewer_columns.into()])
                });
                Expr::new(ExprKind::Construct(rows.collect()), to.clone(), span).after(before)
            }
            // HLSL's `(Particle)0`.
            (_, Type::Struct(_) | Type::Matrix(..))
                if value.as_literal() == Some(&Value::Int(0))
                    && self.user_conversion(&value, to, true).is_none() =>
            {
                Expr::zero(to.clone(), span)
            }
            _ => match self.user_conversion(&value, to, true) {
                Some(operator) => self.through_operator(value, to, operator),
                None => self.error(
                    span,
                    format!("`{}` cannot be cast to `{}`", self.type_name(&value.ty), self.type_name(to)),
                ),
            },
        }
    }
}

fn shape_size(value: &Expr) -> u8 {
    value.ty.shape().map_or(0, |(_, size)| size)
}

/// `Group.Id` or one of its kin, where it is named without components and has been cut to the kernel's dimensions.
fn group_vector(value: &Expr) -> Option<&Expr> {
    match &value.kind {
        ExprKind::Swizzle(whole, _) if whole.span == value.span => Some(&**whole),
        _ => Some(value),
    }
    .filter(|it| is_group_vector(it))
}

/// Two vectors are equal if all their components are, and differ if any does.
fn whole_comparison(value: &Expr) -> Option<Math> {
    match value.kind {
        ExprKind::Binary(BinaryOp::Equal, ..) => Some(Math::All),
        ExprKind::Binary(BinaryOp::NotEqual, ..) => Some(Math::Any),
        _ => None,
    }
}
