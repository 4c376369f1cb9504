//! Arithmetic on constants, with the results that the machines would give: see [`warpscope_base::scalar`].
//!
//! Integers are worked in `i128` and reals in `f64`, then narrowed. That is exact for integers, and a double holds
//! enough digits that rounding twice gives a float's own `+ - * /`.

use warpscope_base::scalar;

use crate::ir::{BinaryOp, Scalar, UnaryOp, Value};

/// The value of an integer of any type.
pub fn whole(value: &Value) -> Option<i128> {
    Some(match *value {
        Value::Int(number) => number.into(),
        Value::Uint(number) => number.into(),
        Value::Long(number) => number.into(),
        Value::Ulong(number) => number.into(),
        Value::Bool(_) | Value::Float(_) | Value::Double(_) | Value::String(_) => return None,
    })
}

/// The value of a number of any type.
pub fn real(value: &Value) -> Option<f64> {
    match *value {
        Value::Float(number) => Some(number.into()),
        Value::Double(number) => Some(number),
        _ => whole(value).map(|number| number as f64),
    }
}

/// Wraps.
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

/// Truncates and saturates.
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
    if let Some(number) = whole(value) {
        return from_whole(number, to);
    }
    match (value, to) {
        (&Value::Bool(truth), _) => from_whole(truth.into(), to),
        (&Value::Float(number), Scalar::Int) => Value::Int(scalar::f32_to_i32(number)),
        (&Value::Float(number), Scalar::Uint) => Value::Uint(scalar::f32_to_u32(number)),
        // A string gets here only in a script that has an error already.
        _ => from_real(real(value).unwrap_or(0.0), to),
    }
}

/// Whether an integer keeps its value in another integer type.
pub fn fits(value: &Value, to: Scalar) -> bool {
    whole(value).is_some() && whole(&convert(value, to)) == whole(value)
}

pub fn unary(op: UnaryOp, value: &Value) -> Option<Value> {
    let (ty, _) = value.ty().shape()?;
    Some(match (op, value) {
        (UnaryOp::Not, Value::Bool(truth)) => Value::Bool(!truth),
        (UnaryOp::Negate, Value::Float(_) | Value::Double(_)) => from_real(-real(value)?, ty),
        (UnaryOp::Negate, _) => from_whole(-whole(value)?, ty),
        (UnaryOp::Not | UnaryOp::Complement, _) => from_whole(!whole(value)?, ty),
    })
}

/// `None` where the operator does not suit its operands, or divides an integer by zero.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => compare(op, left, right),
        (&Value::Bool(left), &Value::Bool(right)) => on_bools(op, left, right),
        _ => {
            let (ty, _) = left.ty().shape()?;
            match (whole(left), whole(right)) {
                (Some(left), Some(right)) => on_integers(op, left, right, ty),
                _ => on_reals(op, real(left)?, real(right)?, ty),
            }
        }
    }
}

fn on_bools(op: BinaryOp, left: bool, right: bool) -> Option<Value> {
    match op {
        BinaryOp::And | BinaryOp::AndAlso => Some(Value::Bool(left & right)),
        BinaryOp::Or | BinaryOp::OrElse => Some(Value::Bool(left | right)),
        BinaryOp::Xor => Some(Value::Bool(left ^ right)),
        _ => compare(op, left, right),
    }
}

fn on_integers(op: BinaryOp, left: i128, right: i128, ty: Scalar) -> Option<Value> {
    let shift = right & if ty.is_wide() { 63 } else { 31 };
    let number = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << shift,
        BinaryOp::ShiftRight => left >> shift,
        _ => return compare(op, left, right),
    };
    Some(from_whole(number, ty))
}

fn on_reals(op: BinaryOp, left: f64, right: f64, ty: Scalar) -> Option<Value> {
    let number = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,

        BinaryOp::Remainder => scalar::double::remainder(left, right),
        _ => return compare(op, left, right),
    };
    Some(from_real(number, ty))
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
