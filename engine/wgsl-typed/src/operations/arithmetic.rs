//! Arithmetic on single numbers. It always gives the value that a running shader would get, and notes a step that a
//! constant expression may not take.

use std::cell::Cell;
use std::ops::RangeInclusive;

use half::f16;

use crate::ir::{BinaryOperator, Number, Scalar, UnaryOperator};

#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    /// The result is beyond this type, and has no value in it.
    Unrepresentable(Scalar),
    /// The result is beyond this type. It becomes infinite, rounds to the largest value, or wraps.
    Overflow(Scalar),
    /// The arguments are outside the function's domain.
    Undefined,
}

/// Floats are held as `f64`, and rounded to `scalar` after each step. For `+ - * /` and `sqrt`, that gives the bits
/// that the narrower type's own arithmetic gives.
pub(super) struct Arithmetic {
    pub scalar: Scalar,
    fault: Cell<Option<Fault>>,
}

impl Arithmetic {
    pub fn new(scalar: Scalar) -> Self {
        Self { scalar, fault: Cell::new(None) }
    }

    pub fn is_double(&self) -> bool {
        self.scalar.size() == 8
    }

    /// The first.
    pub fn fault(&self) -> Option<Fault> {
        self.fault.get()
    }

    pub fn note(&self, fault: Fault) {
        self.fault.set(self.fault.get().or(Some(fault)));
    }

    pub fn rounded(&self, exact: f64) -> f64 {
        self.rounded_to(self.scalar, exact)
    }

    pub fn rounded_to(&self, scalar: Scalar, exact: f64) -> f64 {
        let nearest = nearest_float(scalar, exact);
        if nearest.is_nan() {
            self.note(Fault::Undefined);
        } else if nearest.is_infinite() || (scalar == Scalar::F16 && exact.abs() > largest_float(scalar)) {
            self.note(Fault::Overflow(scalar));
        }
        nearest
    }

    pub fn add(&self, left: f64, right: f64) -> f64 {
        self.rounded(left + right)
    }

    pub fn subtract(&self, left: f64, right: f64) -> f64 {
        self.rounded(left - right)
    }

    pub fn multiply(&self, left: f64, right: f64) -> f64 {
        self.rounded(left * right)
    }

    pub fn divide(&self, left: f64, right: f64) -> f64 {
        if right == 0.0 {
            self.note(Fault::Undefined);
        }
        self.rounded(left / right)
    }

    /// A concrete integer wraps, and an abstract one must not.
    pub fn integer(&self, exact: i128) -> i128 {
        if self.scalar.is_abstract() && !integer_range(self.scalar).contains(&exact) {
            self.note(Fault::Unrepresentable(self.scalar));
        }
        wrapped(self.scalar, exact)
    }

    pub fn unary(&self, operator: UnaryOperator, operand: Number) -> Number {
        match (operator, operand) {
            (_, Number::Bool(value)) => Number::Bool(!value),
            (_, Number::Float(value)) => Number::Float(-value),
            (UnaryOperator::Negate, Number::Integer(value)) => Number::Integer(wrapped(self.scalar, -value)),
            (_, Number::Integer(value)) => Number::Integer(wrapped(self.scalar, !value)),
        }
    }

    /// `None` if the operator does not take such numbers.
    pub fn binary(&self, operator: BinaryOperator, left: Number, right: Number) -> Option<Number> {
        match (left, right) {
            (Number::Bool(left), Number::Bool(right)) => {
                compare(operator, left, right).or_else(|| logic(operator, left, right).map(Number::Bool))
            }
            (Number::Integer(left), Number::Integer(right)) => compare(operator, left, right)
                .or_else(|| self.integers(operator, left, right).map(Number::Integer)),
            (Number::Float(left), Number::Float(right)) => compare(operator, left, right)
                .or_else(|| self.floats(operator, left, right).map(Number::Float)),
            _ => None,
        }
    }

    /// The products are summed from the first to the last.
    pub fn dot(&self, left: &[Number], right: &[Number]) -> Option<Number> {
        let mut products =
            left.iter().zip(right).map(|(left, right)| self.binary(BinaryOperator::Multiply, *left, *right));
        let first = products.next()??;
        products.try_fold(first, |sum, product| self.binary(BinaryOperator::Add, sum, product?))
    }

    fn floats(&self, operator: BinaryOperator, left: f64, right: f64) -> Option<f64> {
        Some(match operator {
            BinaryOperator::Add => self.add(left, right),
            BinaryOperator::Subtract => self.subtract(left, right),
            BinaryOperator::Multiply => self.multiply(left, right),
            BinaryOperator::Divide => self.divide(left, right),
            BinaryOperator::Remainder if self.scalar == Scalar::F64 && right != 0.0 => {
                warpscope_base::scalar::double::remainder(left, right)
            }
            BinaryOperator::Remainder => {
                self.subtract(left, self.multiply(right, self.divide(left, right).trunc()))
            }
            _ => return None,
        })
    }

    /// A zero divisor and too large a shift are refused by `known_arguments`, since one known operand shows them.
    fn integers(&self, operator: BinaryOperator, left: i128, right: i128) -> Option<i128> {
        let is_division = matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder);
        if is_division && right == -1 && !integer_range(self.scalar).contains(&-left) {
            self.note(Fault::Overflow(self.scalar));
        }
        let exact = match operator {
            BinaryOperator::Add => left + right,
            BinaryOperator::Subtract => left - right,
            BinaryOperator::Multiply => left.wrapping_mul(right),
            BinaryOperator::Divide => left.checked_div(right).unwrap_or(left),
            BinaryOperator::Remainder => left.checked_rem(right).unwrap_or(0),
            BinaryOperator::And => left & right,
            BinaryOperator::Or => left | right,
            BinaryOperator::Xor => left ^ right,
            BinaryOperator::ShiftLeft => self.shift_left(left, right),
            BinaryOperator::ShiftRight => left >> self.shift_count(right),
            _ => return None,
        };
        Some(self.integer(exact))
    }

    fn shift_left(&self, value: i128, count: i128) -> i128 {
        let exact = value << self.shift_count(count);
        if !integer_range(self.scalar).contains(&exact) {
            self.note(Fault::Unrepresentable(self.scalar));
        }
        exact
    }

    fn shift_count(&self, count: i128) -> i128 {
        let width = i128::from(bit_width(self.scalar));
        if self.scalar.is_abstract() { count.min(width) } else { count % width }
    }

    /// As a constructor such as `f32(x)` does it, from a number of this arithmetic's type.
    pub fn convert(&self, number: Number, to: Scalar) -> Number {
        match number {
            _ if to == Scalar::Bool => Number::Bool(number.to_f64() != 0.0),
            _ if to.is_float() => Number::Float(self.to_float(number, to)),
            Number::Bool(value) => Number::Integer(value.into()),
            Number::Float(value) => Number::Integer(self.float_to_integer(value, to)),
            Number::Integer(value) => {
                if self.scalar.is_abstract() && !integer_range(to).contains(&value) {
                    self.note(Fault::Unrepresentable(to));
                }
                Number::Integer(wrapped(to, value))
            }
        }
    }

    fn to_float(&self, number: Number, to: Scalar) -> f64 {
        let value = number.to_f64();
        let nearest = match number {
            // By way of `f64`, it would be rounded twice.
            Number::Integer(integer) if to == Scalar::F32 => f64::from(integer as f32),
            _ => nearest_float(to, value),
        };
        if value.is_finite() && value.abs() > largest_float(to) {
            let has_no_value = nearest.is_infinite() && self.scalar.is_abstract() && to != Scalar::F16;
            self.note(if has_no_value { Fault::Unrepresentable(to) } else { Fault::Overflow(to) });
        }
        nearest
    }

    /// Truncates, and clamps to an integer that the float's type can hold too.
    fn float_to_integer(&self, value: f64, to: Scalar) -> i128 {
        let range = integer_range(to);
        let significant_bits = match self.scalar {
            Scalar::F16 | Scalar::F32 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        };
        let dropped_bits = range.end().count_ones().saturating_sub(significant_bits);
        (value as i128).clamp(*range.start(), range.end() >> dropped_bits << dropped_bits)
    }
}

fn compare<T: PartialOrd>(operator: BinaryOperator, left: T, right: T) -> Option<Number> {
    Some(Number::Bool(match operator {
        BinaryOperator::Equal => left == right,
        BinaryOperator::NotEqual => left != right,
        BinaryOperator::Less => left < right,
        BinaryOperator::LessEqual => left <= right,
        BinaryOperator::Greater => left > right,
        BinaryOperator::GreaterEqual => left >= right,
        _ => return None,
    }))
}

fn logic(operator: BinaryOperator, left: bool, right: bool) -> Option<bool> {
    match operator {
        BinaryOperator::And | BinaryOperator::AndThen => Some(left && right),
        BinaryOperator::Or | BinaryOperator::OrElse => Some(left || right),
        _ => None,
    }
}

pub(super) fn bit_width(scalar: Scalar) -> u32 {
    scalar.size() * 8
}

pub(super) fn is_unsigned(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U32 | Scalar::U64)
}

pub(super) fn integer_range(scalar: Scalar) -> RangeInclusive<i128> {
    let count = 1i128 << bit_width(scalar);
    if is_unsigned(scalar) { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
}

/// The integer of a type that has the same low bits.
pub(super) fn wrapped(scalar: Scalar, value: i128) -> i128 {
    let unused = i128::BITS - bit_width(scalar);
    if is_unsigned(scalar) { value & integer_range(scalar).end() } else { value << unused >> unused }
}

pub(super) fn largest_float(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::F16 => f16::MAX.to_f64(),
        Scalar::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}

pub(super) fn nearest_float(scalar: Scalar, value: f64) -> f64 {
    match scalar {
        Scalar::F16 => warpscope_base::scalar::double::to_half(value).to_f64(),
        Scalar::F32 => f64::from(value as f32),
        _ => value,
    }
}
