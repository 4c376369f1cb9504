//! Replaces a typed expression with its value, where its operands are known.

use warpscope_base::invariant;
use warpscope_base::words::joined;
use warpscope_wgsl_syntax::{Diagnostic, TextRange, Verdict};

use super::arithmetic::{Arithmetic, Fault, integer_range, largest_float};
use super::wording::{spelled, spelled_number};
use super::{Operations, Result, is_decided, known_arguments, numeric};
use crate::ir::{BinaryOperator, Callee, Constant, Expression, ExpressionKind, Number, Phase, Scalar, Type};

/// A known scalar, vector or matrix.
pub(super) struct Value<'a> {
    pub ty: &'a Type,
    /// Column by column.
    pub numbers: Vec<Number>,
}

impl<'a> Value<'a> {
    pub fn of(expression: &'a Expression) -> Option<Self> {
        expression.ty.scalar()?;
        let mut numbers = Vec::new();
        push_numbers(expression.constant()?, &mut numbers);
        Some(Self { ty: &expression.ty, numbers })
    }

    /// A scalar stands for each component.
    pub fn component(&self, index: usize) -> Number {
        self.numbers[index % self.numbers.len()]
    }

    pub fn floats(&self) -> Vec<f64> {
        self.numbers.iter().map(|number| number.to_f64()).collect()
    }

    pub fn integers(&self) -> impl Iterator<Item = i128> {
        self.numbers.iter().filter_map(|number| number.integer())
    }

    /// A vector is one column.
    pub fn columns(&self) -> Vec<Vec<Number>> {
        self.numbers.chunks(self.row_count()).map(<[Number]>::to_vec).collect()
    }

    pub fn rows(&self) -> Vec<Vec<Number>> {
        let count = self.row_count();
        (0..count).map(|row| self.numbers.iter().skip(row).step_by(count).copied().collect()).collect()
    }

    fn row_count(&self) -> usize {
        if let Type::Matrix { rows, .. } = self.ty { *rows as usize } else { self.numbers.len() }
    }
}

impl Operations {
    pub(super) fn fold(&mut self, expression: Expression) -> Result {
        let broken_rule = known_arguments::broken_rule(&expression);
        let is_reported = broken_rule.is_some();
        if let Some((fault, phase)) = broken_rule {
            self.report(fault, phase)?;
            if phase == Phase::Override && !self.is_skipped {
                return Ok(expression);
            }
        }
        if expression.phase == Phase::Runtime {
            return Ok(expression);
        }
        let Some((value, fault)) = evaluate(&expression) else {
            return Ok(expression);
        };
        if let Some(fault) = fault
            && !is_reported
        {
            let mut fault = fault_diagnostic(fault, &spelled_operation(&expression), expression.range);
            if is_refused_natively(&expression) {
                fault = fault.with_verdict(Verdict::Error);
            }
            self.report(fault, expression.phase)?;
            if expression.phase == Phase::Override && !self.is_skipped {
                return Ok(expression);
            }
        }
        Ok(Expression { kind: ExpressionKind::Constant(value), ..expression })
    }
}

/// Native wgpu evaluates this much too, and refuses what browsers do. The rest it leaves to the running shader.
fn is_refused_natively(expression: &Expression) -> bool {
    let is_scalar = matches!(expression.ty, Type::Scalar(scalar) if scalar != Scalar::F16);
    is_scalar && matches!(expression.kind, ExpressionKind::Binary(..))
}

fn operands(expression: &Expression) -> Vec<&Expression> {
    match &expression.kind {
        ExpressionKind::Unary(_, operand)
        | ExpressionKind::Splat(operand)
        | ExpressionKind::Convert(operand) => {
            vec![operand]
        }
        ExpressionKind::Binary(_, left, right) => vec![left, right],
        ExpressionKind::Compose(parts) => parts.iter().collect(),
        ExpressionKind::Call(call) => call.arguments.iter().collect(),
        _ => Vec::new(),
    }
}

/// `None` if an operand has no value, because of the overrides.
fn evaluate(expression: &Expression) -> Option<(Constant, Option<Fault>)> {
    let operands = operands(expression);
    if let (ExpressionKind::Compose(_), Type::Array { .. } | Type::Struct(_)) =
        (&expression.kind, &expression.ty)
    {
        let parts = operands.iter().map(|part| part.constant().cloned()).collect::<Option<_>>()?;
        return Some((Constant::Composite(parts), None));
    }
    if let ExpressionKind::Binary(operator, left, _) = &expression.kind
        && is_decided(*operator, left)
    {
        return Some((left.constant()?.clone(), None));
    }
    let values: Vec<Value> = operands.into_iter().map(Value::of).collect::<Option<_>>()?;
    let arithmetic = Arithmetic::new(values.first()?.ty.scalar()?);
    let numbers = evaluate_numbers(expression, &values, &arithmetic);
    let Some(value) = numbers.and_then(|numbers| assemble(&expression.ty, &mut numbers.into_iter())) else {
        invariant::broken("an operation that is typed can be evaluated");
        return None;
    };
    // An infinite operand has been reported where it arose.
    let is_finite = values.iter().flat_map(|value| &value.numbers).all(|number| number.to_f64().is_finite());
    Some((value, if is_finite { arithmetic.fault() } else { None }))
}

fn evaluate_numbers(
    expression: &Expression,
    values: &[Value],
    arithmetic: &Arithmetic,
) -> Option<Vec<Number>> {
    let all_numbers = values.iter().flat_map(|value| &value.numbers).copied();
    match (&expression.kind, values) {
        (ExpressionKind::Compose(_), _) => Some(all_numbers.collect()),
        (ExpressionKind::Splat(_), [value]) => {
            Some(value.numbers.repeat(expression.ty.part_count()? as usize))
        }
        (ExpressionKind::Convert(_), _) => {
            let scalar = expression.ty.scalar()?;
            Some(all_numbers.map(|number| arithmetic.convert(number, scalar)).collect())
        }
        (ExpressionKind::Unary(operator, _), _) => {
            Some(all_numbers.map(|number| arithmetic.unary(*operator, number)).collect())
        }
        (ExpressionKind::Binary(operator, ..), [left, right]) => binary(*operator, left, right, arithmetic),
        (ExpressionKind::Call(call), _) => match call.callee {
            Callee::Builtin(builtin) => numeric::evaluate(builtin, values, &expression.ty, arithmetic),
            Callee::Function(_) => None,
        },
        _ => None,
    }
}

fn binary(
    operator: BinaryOperator,
    left: &Value,
    right: &Value,
    arithmetic: &Arithmetic,
) -> Option<Vec<Number>> {
    let (rows, columns) = match (operator, left.ty, right.ty) {
        (BinaryOperator::Multiply, Type::Matrix { .. }, Type::Matrix { .. } | Type::Vector { .. }) => {
            (left.rows(), right.columns())
        }
        (BinaryOperator::Multiply, Type::Vector { .. }, Type::Matrix { .. }) => {
            (left.columns(), right.columns())
        }
        _ => {
            let indices = 0..left.numbers.len().max(right.numbers.len());
            return indices
                .map(|index| arithmetic.binary(operator, left.component(index), right.component(index)))
                .collect();
        }
    };
    columns.iter().flat_map(|column| rows.iter().map(|row| arithmetic.dot(row, column))).collect()
}

fn push_numbers(value: &Constant, numbers: &mut Vec<Number>) {
    match value {
        Constant::Number(number) => numbers.push(*number),
        Constant::Composite(parts) => parts.iter().for_each(|part| push_numbers(part, numbers)),
        Constant::Zero => {}
    }
}

fn assemble(ty: &Type, numbers: &mut impl Iterator<Item = Number>) -> Option<Constant> {
    let Some(count) = ty.part_count() else {
        return numbers.next().map(Constant::Number);
    };
    let parts = (0..count).map(|index| assemble(&ty.part(index)?, numbers));
    Some(Constant::Composite(parts.collect::<Option<_>>()?))
}

/// With its operands' values, which the source may not show.
fn spelled_operation(expression: &Expression) -> String {
    let values: Vec<String> = operands(expression)
        .iter()
        .filter_map(|operand| Some(spelled(operand.constant()?, &operand.ty)))
        .collect();
    let list = joined(&values, ", ");
    match &expression.kind {
        ExpressionKind::Binary(operator, ..) => joined(&values, &format!(" {} ", operator.symbol())),
        ExpressionKind::Call(call) => match call.callee {
            Callee::Builtin(builtin) => format!("{}({list})", builtin.name()),
            Callee::Function(_) => list,
        },
        _ => list,
    }
}

pub(super) fn fault_diagnostic(fault: Fault, spelled: &str, range: TextRange) -> Diagnostic {
    let beyond = |scalar: Scalar| match scalar {
        Scalar::AbstractInt => format!("`{spelled}` does not fit in a 64-bit integer"),
        Scalar::AbstractFloat => format!("`{spelled}` does not fit in a 64-bit float"),
        _ => format!("`{spelled}` does not fit in `{}`", scalar.name()),
    };
    match fault {
        Fault::Unrepresentable(scalar) => Diagnostic::error(range, beyond(scalar)).with_help(extent(scalar)),
        Fault::Overflow(scalar) => Diagnostic::refused(range, beyond(scalar)).with_help(extent(scalar)),
        Fault::Undefined => Diagnostic::refused(range, format!("`{spelled}` has no finite value")).with_help(
            "a constant cannot be infinite or NaN; only a value that is computed as the shader runs can",
        ),
    }
}

fn extent(scalar: Scalar) -> String {
    if scalar.is_integer() {
        let range = integer_range(scalar);
        return format!("the type holds {} to {}", range.start(), range.end());
    }
    // The shortest spelling of the largest `f32` is above it.
    let largest = match scalar {
        Scalar::F32 => "3.4028234e38".into(),
        _ => spelled_number(Number::Float(largest_float(scalar)), Some(scalar)),
    };
    format!("the largest is `{largest}`")
}
