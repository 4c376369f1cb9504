//! Conversions: those that happen by themselves, and casts.
//!
//! Each implicit one has a cost, by which overloads are chosen. The costs put the targets in the order in which C#
//! prefers them: for an `int` that is `long`, then `float`, then `double`.

use warpscope_base::invariant::OrBroken;
use warpscope_base::source::Span;

use super::Checker;
use super::builtins::is_group_vector;
use super::classes::Owned;
use super::small::conversion_to_small;
use crate::ir::{BinaryOp, Expr, ExprKind, Math, Scalar, Type, Value};
use crate::lower::fold;
use crate::lower::narrow::narrow;
use crate::syntax::ast;

/// The cost of conversions that C# lacks and HLSL has, so that they lose to C#'s own in a choice of overloads.
const LENIENT: u32 = 8;
/// Repeating a scalar to fill a vector.
const BROADCAST: u32 = 2 * LENIENT;
/// `T` to `T?`.
const TO_NULLABLE: u32 = 6;
/// An `implicit operator` loses to any other conversion.
const USER_DEFINED: u32 = 40;

impl<'a> Checker<'a> {
    /// The cost of an implicit conversion, if there is one.
    pub(super) fn conversion(&mut self, value: &Expr, to: &Type) -> Option<u32> {
        if let Some(cost) = self.standard_conversion(value, to) {
            return Some(cost);
        }
        self.user_conversion(value, to, &["implicit"])?;
        Some(USER_DEFINED)
    }

    /// One that the language itself has.
    pub(super) fn standard_conversion(&self, value: &Expr, to: &Type) -> Option<u32> {
        match (&value.ty, to) {
            (from, _) if from == to => Some(0),
            (Type::Unknown, _) | (_, Type::Unknown) => Some(0),
            _ if resizes_group_vector(value, to) => Some(LENIENT),
            (Type::Scalar(from), Type::Scalar(to)) => self.scalar_conversion(value, *from, *to),
            (Type::Scalar(from), Type::Vector(to, _)) => {
                Some(BROADCAST + self.scalar_conversion(value, *from, *to)?)
            }
            (Type::Vector(from, size), Type::Vector(to, wanted)) if size == wanted => {
                self.scalar_conversion(value, *from, *to)
            }
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) if whole_comparison(value).is_some() => Some(1),
            // As in C#, a literal zero is a value of every enum.
            (&Type::INT, Type::Enum(_)) if value.as_literal() == Some(&Value::Int(0)) => Some(LENIENT),
            // `Scalar` lists the numbers in the order in which a `char` prefers them.
            (from, Type::Scalar(to)) if self.is_char(from) && *to != Scalar::Bool => Some(*to as u32),
            (_, Type::Small(small)) => conversion_to_small(value, *small, LENIENT),
            (Type::Small(small), Type::Scalar(_) | Type::Vector(..)) => {
                let is_unsigned_to_unsigned = !small.is_signed() && *to == Type::UINT;
                let carried = any_value(value.ty.carrier(), value.span);
                Some(if is_unsigned_to_unsigned { 3 } else { 2 + self.standard_conversion(&carried, to)? })
            }
            (from, _) if let Some(wanted) = self.nullable_value(to) => {
                let inner = self.nullable_value(from).map(|ty| any_value(ty, value.span));
                Some(TO_NULLABLE + self.standard_conversion(inner.as_ref().unwrap_or(value), &wanted)?)
            }
            (from, _) if to.is_array() && self.is_same_but_for_names(from, to) => Some(0),
            (from, _) if to.is_array() => self.reference_conversion(from, to),
            (Type::Struct(_), _) => self.tuple_conversion(value, to),
            _ => None,
        }
    }

    fn scalar_conversion(&self, value: &Expr, from: Scalar, to: Scalar) -> Option<u32> {
        use Scalar::*;
        Some(match (from, to) {
            _ if from == to => 0,
            (Int | Uint, Long) | (Float, Double) => 2,
            (Uint, Ulong) => 3,
            // A constant goes to any integer type that holds it, and to no other.
            _ if from.is_integer()
                && to.is_integer()
                && let Some(literal) = value.as_literal() =>
            {
                if !fold::fits(literal, to) {
                    return None;
                }
                if to == Ulong { 3 } else { 1 }
            }
            (Int | Uint | Long | Ulong, Float) => 4,
            (Int | Uint | Long | Ulong, Double) => 5,
            (Double, Float) | (Long, Int) if self.body.is_weak(value) => 1,
            (Long, Uint) if self.body.is_weak(value) => 2,
            (Int, Uint | Ulong) | (Uint, Int) => LENIENT,
            _ => return None,
        })
    }

    /// Whether two types differ at most in the names of their tuples' parts. Then they lie in memory alike.
    pub(super) fn is_same_but_for_names(&self, one: &Type, other: &Type) -> bool {
        let all_same = |ones: &[Type], others: &[Type]| {
            ones.len() == others.len()
                && ones.iter().zip(others).all(|(one, other)| self.is_same_but_for_names(one, other))
        };
        if one == other {
            true
        } else if let (Some(one), Some(other)) = (self.tuple_parts(one), self.tuple_parts(other)) {
            all_same(&one, &other)
        } else if let (Some(one), Some(other)) = (self.class_of_type(one), self.class_of_type(other)) {
            let [one, other] = [one, other].map(|class| self.class(class));
            one.name.span == other.name.span
                && one.outer == other.outer
                && all_same(&one.argument_types(), &other.argument_types())
        } else if let (Some((one, rank)), Some((other, other_rank))) =
            (self.element(one), self.element(other))
        {
            rank == other_rank && self.is_same_but_for_names(&one, &other)
        } else {
            false
        }
    }

    /// Part by part. The parts of a tuple that is written out may be constants, which convert more freely.
    fn tuple_conversion(&self, value: &Expr, to: &Type) -> Option<u32> {
        let from = self.tuple_parts(&value.ty)?;
        let to = self.tuple_parts(to)?;
        if from.len() != to.len() {
            return None;
        }
        let mut total = 0;
        for (index, (from, to)) in from.into_iter().zip(to).enumerate() {
            total += match &value.kind {
                ExprKind::Construct(parts) => self.standard_conversion(&parts[index], &to)?,
                _ => self.standard_conversion(&any_value(from, value.span), &to)?,
            };
        }
        Some(total)
    }

    /// The operator among `kinds` that needs the cheapest standard conversions before and after it.
    fn user_conversion(&mut self, value: &Expr, to: &Type, kinds: &[&str]) -> Option<Owned<'a>> {
        let mut operators = Vec::new();
        for ty in [&value.ty, to] {
            operators.extend(kinds.iter().flat_map(|kind| self.members_of_value(ty, kind)));
        }
        let with_cost = |operator: Owned<'a>| {
            let signature = self.signature(operator, &[]);
            let [parameter] = signature.parameters.as_slice() else { return None };
            let before = self.standard_conversion(value, parameter)?;
            let after = self.standard_conversion(&any_value(signature.result.clone(), value.span), to)?;
            Some((before + after, operator))
        };
        let (_, cheapest) = operators.into_iter().filter_map(with_cost).min_by_key(|(cost, _)| *cost)?;
        Some(cheapest)
    }

    fn through_operator(&mut self, value: Expr, to: &Type, operator: Owned<'a>) -> Expr {
        let span = value.span;
        let signature = self.signature(operator, &[]);
        let function = self.function(operator, None, Vec::new());
        let argument = self.convert_standard(value, &signature.parameters[0]);
        let call = Expr::new(ExprKind::Call(function, vec![argument]), signature.result.clone(), span);
        self.convert_standard(call, to)
    }

    /// Carries out a conversion that [`Self::standard_conversion`] allows.
    fn convert_standard(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        match (&value.ty, to) {
            (from, _) if from == to => value,
            (Type::Unknown, _) | (_, Type::Unknown) => Expr::unknown(span),
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) => match whole_comparison(&value) {
                Some(function) => value.math(function, []).typed(Type::BOOL),
                None => Expr::unknown(span),
            },
            (_, Type::Small(_)) => {
                let number = self.as_number(value);
                self.cast_number(self.convert_numbers(number, &to.carrier()), to)
            }
            (Type::Small(_), Type::Scalar(_) | Type::Vector(..)) => self.as_number(value).widen(to),
            (from, _) if let Some(inner) = self.nullable_value(to) => {
                let wrap = |checker: &mut Self, value: Expr| {
                    let value = checker.convert_standard(value, &inner);
                    checker.wrapped(value, to)
                };
                if self.nullable_value(from).is_some() {
                    self.if_has_value(value, wrap, Expr::zero(to.clone(), span))
                } else {
                    wrap(self, value)
                }
            }
            (from, _) if to.is_array() && self.is_same_but_for_names(from, to) => value.recast(to),
            _ if to.is_array() => self.convert_reference(value, to),
            (Type::Struct(_), _) => self.convert_tuple(value, to),
            _ => self.convert_numbers(value, to),
        }
    }

    fn convert_tuple(&mut self, value: Expr, to: &Type) -> Expr {
        let span = value.span;
        let part_types =
            |ty: &Type| self.tuple_parts(ty).or_broken("only a tuple converts to another struct");
        let from_types = part_types(&value.ty);
        let to_types = part_types(to);

        let mut before = Vec::new();
        let parts = match value.kind {
            ExprKind::Construct(parts) => parts,
            _ => {
                let whole = self.body.reusable(value, &mut before);
                from_types.into_iter().enumerate().map(|(index, ty)| whole.clone().field(index, ty)).collect()
            }
        };
        let parts = parts.into_iter().zip(to_types).map(|(part, ty)| self.convert_standard(part, &ty));
        Expr::new(ExprKind::Construct(parts.collect()), to.clone(), span).after(before)
    }

    fn convert_numbers(&self, value: Expr, to: &Type) -> Expr {
        let Some((scalar, size)) = to.shape() else { return value.widen(to) };
        if size <= 3
            && let Some(whole) = group_vector(&value)
        {
            return whole.clone().first_components(size).convert(to).at(value.span);
        }
        // All of a weak value is worked out in 32 bits, if that keeps it a real or keeps it an integer.
        let keeps_kind = scalar.is_real() == (value.ty == Type::DOUBLE);
        if !to.is_wide() && keeps_kind && self.body.is_weak(&value) {
            narrow(value).widen(to)
        } else {
            value.widen(to)
        }
    }

    /// Converts implicitly, or reports that it cannot.
    pub(super) fn convert(&mut self, value: Expr, to: &Type) -> Expr {
        if value.ty == *to {
            value
        } else if self.standard_conversion(&value, to).is_some() {
            self.convert_standard(value, to)
        } else if let Some(operator) = self.user_conversion(&value, to, &["implicit"]) {
            self.through_operator(value, to, operator)
        } else if self
            .nullable_value(&value.ty)
            .is_some_and(|inner| inner == *to && self.is_record_by_value(to))
        {
            self.required_value(value)
        } else {
            self.refuse_conversion(&value, to)
        }
    }

    fn refuse_conversion(&mut self, value: &Expr, to: &Type) -> Expr {
        let quoted = self.quote(value.span);
        let wanted = self.type_name(to);
        if value.ty == Type::Void {
            return self.error(value.span, format!("{quoted} gives no value, and `{wanted}` is needed here"));
        }
        let help = match (&value.ty, to) {
            (Type::Vector(Scalar::Bool, _), &Type::BOOL) => {
                "use `all(...)` or `any(...)`; `select` chooses by component".into()
            }
            (Type::Scalar(_), &Type::BOOL) if self.sources.text(value.span).contains(" = ") => {
                "to compare, write `==`".into()
            }
            (Type::Scalar(_), &Type::BOOL) => "compare it: `... != 0`".into(),
            (&Type::BOOL, Type::Scalar(_)) => "write `... ? 1 : 0`".into(),
            (Type::Vector(_, size), Type::Vector(_, fewer)) if size > fewer => {
                format!("take a part: `.{}`", &"xyzw"[..*fewer as usize])
            }
            (Type::Vector(_, size), Type::Vector(_, more)) if size < more => {
                format!("give the rest: `{wanted}(..., 1)`")
            }
            (Type::Vector(..), Type::Scalar(_)) => "take a component, such as `.x`".into(),
            (
                Type::Scalar(_) | Type::Small(_) | Type::Vector(..) | Type::Enum(_),
                Type::Scalar(_) | Type::Small(_) | Type::Vector(..) | Type::Enum(_),
            ) => {
                format!("add a cast: `({wanted})`")
            }
            (from, _) if self.nullable_value(from).is_some() => {
                "use `.Value`, or `??` with a value for null".into()
            }
            (_, Type::String) => "use `$\"{...}\"` or `.ToString()`".into(),
            _ => String::new(),
        };
        let found = self.type_name(&value.ty);
        self.error_with(value.span, format!("{quoted} is `{found}`, but `{wanted}` is needed here"), help)
    }

    pub(super) fn cast_expression(&mut self, ty: &'a ast::TypeRef<'a>, value: &'a ast::Expr<'a>) -> Expr {
        let ty = self.value_type(ty);
        let value = self.expression(value, Some(&ty));
        self.cast(value, &ty)
    }

    /// As in HLSL, a cast may also drop the last components of a vector, or rows and columns of a matrix.
    pub(super) fn cast(&mut self, value: Expr, to: &Type) -> Expr {
        match (&value.ty, to) {
            (
                Type::Scalar(_) | Type::Small(_) | Type::Enum(_),
                Type::Scalar(_) | Type::Small(_) | Type::Enum(_),
            ) => self.cast_number(value, to),
            _ if self.standard_conversion(&value, to).is_some() => self.convert_standard(value, to),
            (from, _)
                if let Some(inner) = self.nullable_value(to)
                    && !from.is_array() =>
            {
                self.if_has_value(
                    value.clone(),
                    |checker, present| checker.cast(present, &inner),
                    Expr::zero(to.clone(), value.span),
                )
            }
            (from, _) if self.nullable_value(from).is_some() => {
                let present = self.required_value(value);
                self.cast(present, to)
            }
            _ if let Some(result) = self.downcast(&value, to) => result,
            (Type::Scalar(_), Type::Vector(..)) => value.widen(to),
            (&Type::Vector(_, size), &Type::Vector(_, kept)) if size >= kept => {
                value.first_components(kept).convert(to)
            }
            (&Type::Matrix(rows, columns), &Type::Matrix(kept_rows, kept_columns))
                if rows >= kept_rows && columns >= kept_columns =>
            {
                self.upper_left(value, kept_rows, kept_columns)
            }
            _ => self.cast_by_operator(value, to),
        }
    }

    fn upper_left(&mut self, matrix: Expr, rows: u8, columns: u8) -> Expr {
        let span = matrix.span;
        let mut before = Vec::new();
        let matrix = self.body.reusable(matrix, &mut before);
        let kept = (0..rows).map(|row| matrix.clone().item(row.into()).first_components(columns)).collect();
        Expr::new(ExprKind::Construct(kept), Type::Matrix(rows, columns), span).after(before)
    }

    fn cast_by_operator(&mut self, value: Expr, to: &Type) -> Expr {
        if let Some(operator) = self.user_conversion(&value, to, &["implicit", "explicit"]) {
            return self.through_operator(value, to, operator);
        }
        // HLSL's `(Particle)0`.
        if matches!(to, Type::Struct(_) | Type::Matrix(..)) && value.as_literal() == Some(&Value::Int(0)) {
            return Expr::zero(to.clone(), value.span);
        }
        let [from, to] = [&value.ty, to].map(|ty| self.type_name(ty));
        self.error(value.span, format!("`{from}` cannot be cast to `{to}`"))
    }
}

/// Stands for a value of which only the type is known: it is no literal, and is not weak.
pub fn any_value(ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Zero, ty, span)
}

/// All of `Group.Id` or one of its kin, where that is named without components.
fn group_vector(value: &Expr) -> Option<&Expr> {
    let whole = match &value.kind {
        // A swizzle with no text of its own is the cut to the kernel's dimensions.
        ExprKind::Swizzle(whole, _) if whole.span == value.span => whole,
        _ => value,
    };
    if is_group_vector(whole) { Some(whole) } else { None }
}

/// `uint2 group = Group.Id;` takes as many components as are wanted, whatever the kernel's dimensions are.
fn resizes_group_vector(value: &Expr, to: &Type) -> bool {
    let (Some((_, size)), Some((scalar, wanted))) = (value.ty.shape(), to.shape()) else { return false };
    group_vector(value).is_some() && scalar != Scalar::Bool && wanted <= 3 && wanted != size
}

/// Two vectors are equal if all their components are, and differ if any does.
fn whole_comparison(value: &Expr) -> Option<Math> {
    match value.kind {
        ExprKind::Binary(BinaryOp::Equal, ..) => Some(Math::All),
        ExprKind::Binary(BinaryOp::NotEqual, ..) => Some(Math::Any),
        _ => None,
    }
}
