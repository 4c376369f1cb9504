//! Operators and conversions. Numbers of 32 bits follow WGSL, so that a method means the same on both sides.

use warpscope_base::scalar;
use warpscope_script::ir::{BinaryOp, Scalar, Type, UnaryOp};

use super::{Compiler, Function, Op, Register};
use crate::layout::is_wide;

/// A scalar as the machine holds it.
pub trait Bits: Copy {
    fn unpack(bits: u64) -> Self;
    fn pack(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: $bits:ident => $unpack:expr, $value:ident => $pack:expr;)*) => {$(
        impl Bits for $ty {
            fn unpack($bits: u64) -> Self { $unpack }
            fn pack(self) -> u64 { let $value = self; $pack }
        }
    )*};
}

bits! {
    bool: bits => bits != 0, it => it.into();
    i32: bits => bits as i32, it => (it as u32).into();
    u32: bits => bits as u32, it => it.into();
    i64: bits => bits as i64, it => it as u64;
    u64: bits => bits, it => it;
    f32: bits => f32::from_bits(bits as u32), it => it.to_bits().into();
    f64: bits => f64::from_bits(bits), it => it.to_bits();
}

/// A [`Function`] of operands of one type.
macro_rules! function {
    ($ty:ty, |$($operand:ident),*| $result:expr) => {
        (|[$($operand,)* ..]: [u64; 3]| {
            $(let $operand = <$ty as Bits>::unpack($operand);)*
            Bits::pack($result)
        }) as Function
    };
}

/// The same for whichever integer type, or any type, a scalar is.
macro_rules! on {
    (integers $scalar:expr, $($rest:tt)*) => {
        match $scalar {
            Scalar::Int => function!(i32, $($rest)*),
            Scalar::Long => function!(i64, $($rest)*),
            Scalar::Ulong => function!(u64, $($rest)*),
            _ => function!(u32, $($rest)*),
        }
    };
    (reals $scalar:expr, $($rest:tt)*) => {
        if $scalar == Scalar::Float { function!(f32, $($rest)*) } else { function!(f64, $($rest)*) }
    };
    (numbers $scalar:expr, $($rest:tt)*) => {
        if $scalar.is_real() { on!(reals $scalar, $($rest)*) } else { on!(integers $scalar, $($rest)*) }
    };
}
pub(super) use {function, on};

#[allow(clippy::unnecessary_cast, reason = "the casts are written once for every type")]
fn operator(op: BinaryOp, ty: Scalar) -> Function {
    match op {
        BinaryOp::Add if ty.is_real() => on!(reals ty, |a, b| a + b),
        BinaryOp::Subtract if ty.is_real() => on!(reals ty, |a, b| a - b),
        BinaryOp::Multiply if ty.is_real() => on!(reals ty, |a, b| a * b),
        BinaryOp::Divide if ty.is_real() => on!(reals ty, |a, b| a / b),
        BinaryOp::Remainder if ty == Scalar::Float => function!(f32, |a, b| scalar::remainder_f32(a, b)),
        BinaryOp::Remainder if ty == Scalar::Double => function!(f64, |a, b| a % b),
        BinaryOp::Add => on!(integers ty, |a, b| a.wrapping_add(b)),
        BinaryOp::Subtract => on!(integers ty, |a, b| a.wrapping_sub(b)),
        BinaryOp::Multiply => on!(integers ty, |a, b| a.wrapping_mul(b)),
        BinaryOp::Divide if ty == Scalar::Int => function!(i32, |a, b| scalar::divide_i32(a, b)),
        BinaryOp::Divide if ty == Scalar::Uint => function!(u32, |a, b| scalar::divide_u32(a, b)),
        BinaryOp::Divide => on!(integers ty, |a, b| a.checked_div(b).unwrap_or(a)),
        BinaryOp::Remainder if ty == Scalar::Int => function!(i32, |a, b| scalar::remainder_i32(a, b)),
        BinaryOp::Remainder if ty == Scalar::Uint => function!(u32, |a, b| scalar::remainder_u32(a, b)),
        BinaryOp::Remainder => on!(integers ty, |a, b| a.checked_rem(b).unwrap_or(0)),
        BinaryOp::And | BinaryOp::AndAlso => function!(u64, |a, b| a & b),
        BinaryOp::Or | BinaryOp::OrElse => function!(u64, |a, b| a | b),
        BinaryOp::Xor => function!(u64, |a, b| a ^ b),
        BinaryOp::ShiftLeft => on!(integers ty, |a, b| a.wrapping_shl(b as u32)),
        BinaryOp::ShiftRight => on!(integers ty, |a, b| a.wrapping_shr(b as u32)),
        BinaryOp::Equal => on!(numbers ty, |a, b| a == b),
        BinaryOp::NotEqual => on!(numbers ty, |a, b| a != b),
        BinaryOp::Less => on!(numbers ty, |a, b| a < b),
        BinaryOp::LessEqual => on!(numbers ty, |a, b| a <= b),
        BinaryOp::Greater => on!(numbers ty, |a, b| a > b),
        BinaryOp::GreaterEqual => on!(numbers ty, |a, b| a >= b),
    }
}

#[allow(clippy::unnecessary_cast, reason = "the casts are written once for every type")]
fn conversion(from: Scalar, to: Scalar) -> Function {
    match to {
        Scalar::Int if from == Scalar::Float => function!(f32, |a| scalar::f32_to_i32(a)),
        Scalar::Uint if from == Scalar::Float => function!(f32, |a| scalar::f32_to_u32(a)),
        Scalar::Bool => on!(numbers from, |a| a as f64 != 0.0),
        Scalar::Int => on!(numbers from, |a| a as i32),
        Scalar::Uint => on!(numbers from, |a| a as u32),
        Scalar::Long => on!(numbers from, |a| a as i64),
        Scalar::Ulong => on!(numbers from, |a| a as u64),
        Scalar::Float => on!(numbers from, |a| a as f32),
        Scalar::Double => on!(numbers from, |a| a as f64),
    }
}

/// The scalar that a type is made of, and the word at which each starts. Handles compare as `uint`s.
pub fn components(ty: &Type) -> (Scalar, Vec<u32>) {
    match *ty {
        Type::Scalar(scalar) => (scalar, vec![0]),
        Type::Vector(scalar, size) => (scalar, (0..size.into()).collect()),
        Type::Matrix(rows, size) => {
            let (stride, size) = (u32::from(size.next_power_of_two()), u32::from(size));
            (Scalar::Float, (0..u32::from(rows) * size).map(|at| at / size * stride + at % size).collect())
        }
        Type::Enum(_) => (Scalar::Int, vec![0]),
        _ => (Scalar::Uint, vec![0]),
    }
}

impl Compiler<'_> {
    pub(super) fn apply(
        &mut self,
        to: Register,
        function: Function,
        operands: &[Register],
        from: Scalar,
        result: Scalar,
    ) {
        let operands = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        self.push(Op::Apply { to, function, operands, wide: [from, from, from, result].map(is_wide) });
    }

    /// Applies a function to each component of operands of type `ty`.
    pub(super) fn map(
        &mut self,
        function: Function,
        operands: &[Register],
        ty: &Type,
        result: &Type,
    ) -> Register {
        let (to, (scalar, offsets)) = (self.temporary(self.layouts.size(result)), components(ty));
        for offset in offsets {
            let operands: Vec<Register> = operands.iter().map(|it| it.plus(offset)).collect();
            self.apply(to.plus(offset), function, &operands, scalar, components(result).0);
        }
        to
    }

    pub(super) fn scalar_binary(&mut self, op: BinaryOp, ty: Scalar, to: Register, a: Register, b: Register) {
        let wide = is_wide(ty);
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && ty.is_integer() {
            self.push(Op::CheckDivisor { divisor: b, wide });
        }
        self.push(match (op, ty) {
            (BinaryOp::Add, Scalar::Int | Scalar::Uint) => Op::AddInt(to, a, b),
            (BinaryOp::Subtract, Scalar::Int | Scalar::Uint) => Op::SubtractInt(to, a, b),
            (BinaryOp::Multiply, Scalar::Int | Scalar::Uint) => Op::MultiplyInt(to, a, b),
            (BinaryOp::Less, Scalar::Int) => Op::LessInt(to, a, b),
            (BinaryOp::Less, Scalar::Uint) => Op::LessUint(to, a, b),
            (BinaryOp::Add, Scalar::Float) => Op::AddFloat(to, a, b),
            (BinaryOp::Subtract, Scalar::Float) => Op::SubtractFloat(to, a, b),
            (BinaryOp::Multiply, Scalar::Float) => Op::MultiplyFloat(to, a, b),
            _ => {
                let wide = [wide, wide && !op.shifts(), false, wide && !op.compares()];
                Op::Apply { to, function: operator(op, ty), operands: [a, b, b], wide }
            }
        });
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: &Type, a: Register, b: Register) -> Register {
        let to = self.temporary(self.layouts.size(ty));
        if *ty == Type::String {
            self.push(Op::SameText(to, a, b));
            return if op == BinaryOp::Equal { to } else { self.unary(UnaryOp::Not, &Type::BOOL, to) };
        }
        let (scalar, offsets) = components(ty);
        offsets
            .into_iter()
            .for_each(|at| self.scalar_binary(op, scalar, to.plus(at), a.plus(at), b.plus(at)));
        to
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: &Type, operand: Register) -> Register {
        let scalar = components(ty).0;
        let function = match op {
            UnaryOp::Negate if scalar.is_real() => on!(reals scalar, |a| -a),
            UnaryOp::Negate => on!(integers scalar, |a| a.wrapping_neg()),
            UnaryOp::Not => function!(bool, |a| !a),
            UnaryOp::Complement => on!(integers scalar, |a| !a),
        };
        self.map(function, &[operand], ty, ty)
    }

    pub(super) fn convert(&mut self, value: Register, from: &Type, to: &Type) -> Register {
        match (components(from).0, components(to).0) {
            (Scalar::Int | Scalar::Uint, Scalar::Int | Scalar::Uint) => value,
            (a, b) => self.map(conversion(a, b), &[value], from, to),
        }
    }
}
