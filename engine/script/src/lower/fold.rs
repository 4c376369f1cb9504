//! Arithmetic on constants, with the results that the machines would give.

use warpscope_base::scalar;

use crate::ir::{BinaryOp, Scalar, UnaryOp, Value};

pub fn whole(value: &Value) -> Option<i128> {
    Some(match *value {
        Value::Int(it) => it.into(),
        Value::Uint(it) => it.into(),
        Value::Long(it) => it.into(),
        Value::Ulong(it) => it.into(),
        _ => return None,
    })
}

pub fn real(value: &Value) -> Option<f64> {
    match *value {
        Value::Float(it) => Some(it.into()),
        Value::Double(it) => Some(it),
        _ => whole(value).map(|it| it as f64),
    }
}

fn from_whole(number: i128, to: Scalar) -> Value {
    match to {
        Scalar::Bool => Value::Bool(number != 0),
        Scalar::Int => Value::Int(number as i32),
        Scalar::Uint => Value::Uint(number as u32),
        Scalar::Long => Value::Long(number as i64),
        Scalar::Ulong => Value::Ulong(number as u64),
        Scalar::Float => Value::Float(number as f32),
        Scalar::Double => Value::Double(number as f64),
    }
}

fn from_real(number: f64, to: Scalar) -> Value {
    match to {
        Scalar::Bool => Value::Bool(number != 0.0),
        Scalar::Int => Value::Int(number as i32),
        Scalar::Uint => Value::Uint(number as u32),
        Scalar::Long => Value::Long(number as i64),
        Scalar::Ulong => Value::Ulong(number as u64),
        Scalar::Float => Value::Float(number as f32),
        Scalar::Double => Value::Double(number),
    }
}

pub fn convert(value: &Value, to: Scalar) -> Value {
    match (value, whole(value)) {
        (Value::Bool(it), _) => from_whole((*it).into(), to),
        (Value::Float(it), _) if to == Scalar::Int => Value::Int(scalar::f32_to_i32(*it)),
        (Value::Float(it), _) if to == Scalar::Uint => Value::Uint(scalar::f32_to_u32(*it)),
        (_, Some(number)) => from_whole(number, to),
        _ => from_real(real(value).unwrap_or(0.0), to),
    }
}

/// Whether an integer keeps its value in another integer type.
pub fn fits(value: &Value, to: Scalar) -> bool {
    whole(value).is_some() && whole(&convert(value, to)) == whole(value)
}

pub fn unary(op: UnaryOp, value: &Value) -> Option<Value> {
    let (scalar, _) = value.ty().shape()?;
    Some(match (op, value, whole(value)) {
        (UnaryOp::Not, Value::Bool(it), _) => Value::Bool(!it),
        (UnaryOp::Negate, _, Some(number)) => from_whole(-number, scalar),
        (UnaryOp::Negate, _, None) => from_real(-real(value)?, scalar),
        (_, _, number) => from_whole(!number?, scalar),
    })
}

fn compare<T: PartialOrd>(op: BinaryOp, left: T, right: T) -> Option<Value> {
    Some(Value::Bool(match op {
        BinaryOp::Equal => left == right,
        BinaryOp::NotEqual => left != right,
        BinaryOp::Less => left < right,
        BinaryOp::LessEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterEqual => left >= right,
        _ => return None,
    }))
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    use BinaryOp::*;
    match (left, right) {
        (Value::String(left), Value::String(right)) => return compare(op, left, right),
        (Value::Bool(left), Value::Bool(right)) => {
            return match op {
                And | AndAlso => Some(Value::Bool(left & right)),
                Or | OrElse => Some(Value::Bool(left | right)),
                Xor => Some(Value::Bool(left ^ right)),
                _ => compare(op, left, right),
            };
        }
        _ => {}
    }
    let (scalar, _) = left.ty().shape()?;
    if let (Some(left), Some(right)) = (whole(left), whole(right)) {
        let count = right & if scalar.layout().is_some() { 31 } else { 63 };
        let number = match op {
            Add => left + right,
            Subtract => left - right,
            Multiply => left.wrapping_mul(right),
            Divide => left.checked_div(right)?,
            Remainder => left.checked_rem(right)?,
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            ShiftLeft => left << count,
            ShiftRight => left >> count,
            _ => return compare(op, left, right),
        };
        return Some(from_whole(number, scalar));
    }
    // A double holds enough digits that rounding twice gives the float's own result.
    let (left, right) = (real(left)?, real(right)?);
    let number = match op {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide => left / right,
        Remainder => left % right,
        _ => return compare(op, left, right),
    };
    Some(from_real(number, scalar))
}
