//! Types the unary and binary operators.

use warpscope_wgsl_syntax::{Diagnostic, TextRange};

use super::arithmetic::is_unsigned;
use super::conversions::{best_scalar, common_scalar, concrete_type, with_scalar};
use super::wording::{described, mixed_scalars, with_cure};
use super::{Operations, Result, component_count, known_arguments, latest_phase};
use crate::ir::{
    BinaryOperator, Constant, Expression, ExpressionKind, Number, Phase, Scalar, Type, UnaryOperator,
};

/// What the operands are converted to, and what comes out.
struct Overload {
    left: Type,
    right: Type,
    result: Type,
}

/// Operators that take the same operands.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    Arithmetic,
    Equality,
    Order,
    /// `&` and `|`, which take `bool` too.
    Mask,
    Xor,
    Shift,
    ShortCircuit,
}

impl Group {
    fn of(operator: BinaryOperator) -> Self {
        use BinaryOperator::*;
        match operator {
            Add | Subtract | Multiply | Divide | Remainder => Self::Arithmetic,
            Equal | NotEqual => Self::Equality,
            Less | LessEqual | Greater | GreaterEqual => Self::Order,
            And | Or => Self::Mask,
            Xor => Self::Xor,
            ShiftLeft | ShiftRight => Self::Shift,
            AndThen | OrElse => Self::ShortCircuit,
        }
    }

    fn takes(self, scalar: Scalar) -> bool {
        match self {
            Self::Arithmetic | Self::Order => scalar != Scalar::Bool,
            Self::Equality => true,
            Self::Mask => !scalar.is_float(),
            Self::Xor | Self::Shift => scalar.is_integer(),
            Self::ShortCircuit => scalar == Scalar::Bool,
        }
    }

    fn operands(self) -> &'static str {
        match self {
            Self::Arithmetic => "numbers, vectors or matrices",
            Self::Order => "numbers, or vectors of them",
            Self::Equality => "scalars or vectors",
            Self::Mask => "integers or `bool`s, or vectors of them",
            Self::Xor | Self::Shift => "integers, or vectors of them",
            Self::ShortCircuit => "`bool`s",
        }
    }

    fn takes_type(self, ty: &Type) -> bool {
        match *ty {
            Type::Scalar(scalar) => self.takes(scalar),
            Type::Vector { scalar, .. } => self != Self::ShortCircuit && self.takes(scalar),
            Type::Matrix { .. } => self == Self::Arithmetic,
            _ => false,
        }
    }
}

impl Operations {
    pub fn unary(&mut self, operator: UnaryOperator, operand: Expression, range: TextRange) -> Result {
        let is_taken = |scalar: Scalar| match operator {
            UnaryOperator::Negate => scalar != Scalar::Bool && !is_unsigned(scalar),
            UnaryOperator::Not => scalar == Scalar::Bool,
            UnaryOperator::Complement => scalar.is_integer(),
        };
        if component_count(&operand.ty).is_none() || !operand.ty.scalar().is_some_and(is_taken) {
            return Err(wrong_unary_operand(operator, &operand.ty, range));
        }
        let ty = operand.ty.clone();
        let phase = operand.phase;
        self.fold(Expression { kind: ExpressionKind::Unary(operator, Box::new(operand)), ty, phase, range })
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Expression,
        right: Expression,
        range: TextRange,
    ) -> Result {
        let phase = latest_phase([&left, &right]);
        let overload = resolve(operator, &left.ty, &right.ty, phase, range)?;
        // Nothing asks a type of what is shifted.
        let is_concretized = Group::of(operator) == Group::Shift && phase != Phase::Const;
        let left = Box::new(if is_concretized {
            self.concretize(left)?
        } else {
            self.convert(left, &overload.left)?
        });
        let right = Box::new(self.convert(right, &overload.right)?);
        let is_constant =
            is_decided(operator, &left) && left.phase == Phase::Const && phase != Phase::Runtime;
        let phase = if is_constant { Phase::Const } else { phase };
        let kind = ExpressionKind::Binary(operator, left, right);
        self.fold(Expression { kind, ty: overload.result, phase, range })
    }

    /// For `target op= value`: the value, converted so that the result has the target's type.
    pub fn compound_operand(
        &mut self,
        operator: BinaryOperator,
        target: &Type,
        value: Expression,
        range: TextRange,
    ) -> Result {
        let overload = resolve(operator, target, &value.ty, Phase::Runtime, range)?;
        if overload.result != *target {
            let message = format!(
                "`{}=` gives {} here, but its target is `{target}`",
                operator.symbol(),
                described(&overload.result)
            );
            return Err(Diagnostic::error(range, message));
        }
        let value = self.convert(value, &overload.right)?;
        if let Some((fault, phase)) = known_arguments::of_right_operand(operator, target, &value) {
            self.report(fault, phase)?;
        }
        Ok(value)
    }
}

/// Whether this is the left side of a `&&` or `||`, and has the value that leaves the right side unevaluated.
pub(crate) fn is_decided(operator: BinaryOperator, left: &Expression) -> bool {
    matches!(
        (operator, left.constant().and_then(Constant::number)),
        (BinaryOperator::AndThen, Some(Number::Bool(false)))
            | (BinaryOperator::OrElse, Some(Number::Bool(true)))
    )
}

fn resolve(
    operator: BinaryOperator,
    left: &Type,
    right: &Type,
    phase: Phase,
    range: TextRange,
) -> Result<Overload> {
    let group = Group::of(operator);
    let scalar_of = |ty: &Type| match ty.scalar() {
        Some(scalar) if group.takes_type(ty) => Ok(scalar),
        _ => Err(wrong_operand(operator, ty, range)),
    };
    let left_scalar = scalar_of(left)?;
    let right_scalar = scalar_of(right)?;
    if group == Group::Shift {
        return resolve_shift(left, right, phase, range);
    }
    let scalar = common_scalar(left_scalar, right_scalar)
        .and_then(|common| best_scalar(common, phase, |scalar| group.takes(scalar)))
        .ok_or_else(|| {
            mixed_scalars(&format!("`{}` needs operands of one type", operator.symbol()), left, right, range)
        })?;
    let overload =
        |result| Overload { left: with_scalar(left, scalar), right: with_scalar(right, scalar), result };
    match result_type(operator, &with_scalar(left, scalar), &with_scalar(right, scalar)) {
        Some(result) => Ok(overload(result)),
        None => Err(wrong_shapes(operator, left, right, scalar, range)),
    }
}

fn resolve_shift(value: &Type, count: &Type, phase: Phase, range: TextRange) -> Result<Overload> {
    let wanted = with_scalar(value, Scalar::U32);
    if !Operations::converts(count, &wanted) {
        let message = format!("the count of this shift must be `{wanted}`, but it is {}", described(count));
        return Err(with_cure(Diagnostic::error(range, message), count, &wanted));
    }
    let result = if phase == Phase::Const { value.clone() } else { concrete_type(value) };
    Ok(Overload { left: result.clone(), right: wanted, result })
}

/// The operands have one scalar type, which the operator takes.
fn result_type(operator: BinaryOperator, left: &Type, right: &Type) -> Option<Type> {
    let has_matrix = matches!(left, Type::Matrix { .. }) || matches!(right, Type::Matrix { .. });
    match (Group::of(operator), left, right) {
        _ if has_matrix => matrix_result_type(operator, left, right),
        (Group::Arithmetic, Type::Scalar(_), other) | (Group::Arithmetic, other, Type::Scalar(_)) => {
            Some(other.clone())
        }
        _ if left != right => None,
        (Group::Equality | Group::Order, ..) => Some(with_scalar(left, Scalar::Bool)),
        _ => Some(left.clone()),
    }
}

fn matrix_result_type(operator: BinaryOperator, left: &Type, right: &Type) -> Option<Type> {
    if operator != BinaryOperator::Multiply {
        let is_sum = matches!(operator, BinaryOperator::Add | BinaryOperator::Subtract);
        return (is_sum && left == right).then(|| left.clone());
    }
    match (left, right) {
        (Type::Scalar(_), matrix) | (matrix, Type::Scalar(_)) => Some(matrix.clone()),
        (&Type::Matrix { scalar, columns, rows }, &Type::Vector { size, .. }) => {
            (size == columns).then_some(Type::Vector { scalar, size: rows })
        }
        (&Type::Vector { size, .. }, &Type::Matrix { scalar, columns, rows }) => {
            (size == rows).then_some(Type::Vector { scalar, size: columns })
        }
        (&Type::Matrix { scalar, columns: inner, rows }, &Type::Matrix { columns, rows: right_rows, .. }) => {
            (inner == right_rows).then_some(Type::Matrix { scalar, columns, rows })
        }
        _ => None,
    }
}

fn wrong_unary_operand(operator: UnaryOperator, ty: &Type, range: TextRange) -> Diagnostic {
    let operands = match operator {
        UnaryOperator::Negate => "a signed number",
        UnaryOperator::Not => "a `bool`",
        UnaryOperator::Complement => "an integer",
    };
    let message =
        format!("`{}` takes {operands} or a vector of them, not {}", operator.symbol(), described(ty));
    let diagnostic = Diagnostic::error(range, message);
    let help = match (operator, ty, ty.scalar()) {
        (_, Type::Pointer(_), _) => "read what it points to: `*p`",
        (UnaryOperator::Negate, Type::Matrix { .. }, _) => "multiply it: `-1 * m`",
        (UnaryOperator::Negate, _, Some(Scalar::U32)) => "convert it, `-i32(...)`, or let it wrap, `0 - x`",
        (UnaryOperator::Not, _, Some(scalar)) if scalar.is_integer() => {
            "compare it, `x == 0`, or flip its bits, `~x`"
        }
        (_, _, Some(Scalar::Bool)) => "`!x` is its opposite",
        _ => return diagnostic,
    };
    diagnostic.with_help(help)
}

fn wrong_operand(operator: BinaryOperator, ty: &Type, range: TextRange) -> Diagnostic {
    let group = Group::of(operator);
    let message = format!("`{}` takes {}, not {}", operator.symbol(), group.operands(), described(ty));
    let diagnostic = Diagnostic::error(range, message);
    let help = match (group, ty, ty.scalar()) {
        (_, Type::Pointer(_), _) => "read what it points to: `*p`",
        (Group::ShortCircuit, Type::Vector { .. }, Some(Scalar::Bool)) => {
            "`&` and `|` work on each component; `all(...)` and `any(...)` give one `bool`"
        }
        (Group::ShortCircuit, Type::Scalar(_), _) => "compare it: `x != 0`",
        (Group::Xor, _, Some(Scalar::Bool)) => "`a != b` is true if just one of them is",
        (_, _, Some(Scalar::Bool)) => "convert it: `u32(...)` is 0 or 1",
        (Group::Mask | Group::Xor | Group::Shift, Type::Scalar(_), _) => {
            "convert it, `u32(...)`, or take its bits, `bitcast<u32>(...)`"
        }
        _ => return diagnostic,
    };
    diagnostic.with_help(help)
}

fn wrong_shapes(
    operator: BinaryOperator,
    left: &Type,
    right: &Type,
    scalar: Scalar,
    range: TextRange,
) -> Diagnostic {
    let message = format!("`{}` cannot take {} and {}", operator.symbol(), described(left), described(right));
    let diagnostic = Diagnostic::error(range, message);
    match (component_count(left), component_count(right)) {
        (Some(1), Some(size)) | (Some(size), Some(1)) => {
            let vector = Type::vector(scalar.concrete(), size);
            diagnostic.with_help(format!("put the scalar in each component: `{vector}(...)`"))
        }
        (Some(_), Some(_)) => diagnostic.with_help("the vectors must be of one size"),
        _ if operator == BinaryOperator::Multiply => {
            diagnostic.with_help("the left side must have as many columns as the right side has rows")
        }
        _ => diagnostic
            .with_help("a matrix can be multiplied, or added to or subtracted from one of its own size"),
    }
}
