//! Operators and conversions. Their rules are those of [`warpscope_base::scalar`].

use warpscope_base::scalar;
use warpscope_script::ir::{BinaryOp, Scalar, Type, UnaryOp};

use super::{Compiler, Op, Register, ScalarFunction};
use crate::layout::{row_stride, scalar_words};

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
    bool: bits => bits != 0, value => value.into();
    i32: bits => bits as i32, value => (value as u32).into();
    u32: bits => bits as u32, value => value.into();
    i64: bits => bits as i64, value => value as u64;
    u64: bits => bits, value => value;
    f32: bits => f32::from_bits(bits as u32), value => value.to_bits().into();
    f64: bits => f64::from_bits(bits), value => value.to_bits();
}

/// A [`ScalarFunction`] of operands of one type.
macro_rules! function {
    ($ty:ty, |$($operand:ident),*| $result:expr) => {
        (|[$($operand,)* ..]: [u64; 3]| {
            $(let $operand = <$ty as Bits>::unpack($operand);)*
            Bits::pack($result)
        }) as ScalarFunction
    };
}

/// The same for whichever type a scalar is. A `bool` goes as a `uint`.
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
fn operator(op: BinaryOp, ty: Scalar) -> ScalarFunction {
    match op {
        BinaryOp::Add if ty.is_real() => on!(reals ty, |a, b| a + b),
        BinaryOp::Subtract if ty.is_real() => on!(reals ty, |a, b| a - b),
        BinaryOp::Multiply if ty.is_real() => on!(reals ty, |a, b| a * b),
        BinaryOp::Add => on!(integers ty, |a, b| a.wrapping_add(b)),
        BinaryOp::Subtract => on!(integers ty, |a, b| a.wrapping_sub(b)),
        BinaryOp::Multiply => on!(integers ty, |a, b| a.wrapping_mul(b)),
        BinaryOp::Divide => match ty {
            Scalar::Int => function!(i32, |a, b| scalar::divide_i32(a, b)),
            Scalar::Uint | Scalar::Bool => function!(u32, |a, b| scalar::divide_u32(a, b)),
            Scalar::Long => function!(i64, |a, b| scalar::divide_i64(a, b)),
            Scalar::Ulong => function!(u64, |a, b| scalar::divide_u64(a, b)),
            Scalar::Float | Scalar::Double => on!(reals ty, |a, b| a / b),
        },
        BinaryOp::Remainder => match ty {
            Scalar::Int => function!(i32, |a, b| scalar::remainder_i32(a, b)),
            Scalar::Uint | Scalar::Bool => function!(u32, |a, b| scalar::remainder_u32(a, b)),
            Scalar::Long => function!(i64, |a, b| scalar::remainder_i64(a, b)),
            Scalar::Ulong => function!(u64, |a, b| scalar::remainder_u64(a, b)),
            Scalar::Float | Scalar::Double => on!(reals ty, |a, b| a % b),
        },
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
fn conversion(from: Scalar, to: Scalar) -> ScalarFunction {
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

/// The scalar that a type is made of. Handles compare as `uint`s.
pub fn component_type(ty: &Type) -> Scalar {
    match *ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => scalar,
        Type::Small(small) => small.carrier(),
        Type::Matrix(..) => Scalar::Float,
        Type::Enum(_) => Scalar::Int,
        _ => Scalar::Uint,
    }
}

pub fn component_words(ty: &Type) -> u32 {
    scalar_words(component_type(ty))
}

/// The word at which each scalar of a type starts.
pub fn component_offsets(ty: &Type) -> Vec<u32> {
    match *ty {
        Type::Vector(scalar, size) => {
            (0..size.into()).map(|index: u32| index * scalar_words(scalar)).collect()
        }
        Type::Matrix(rows, columns) => {
            let row_starts = (0..u32::from(rows)).map(|row| row * row_stride(columns));
            row_starts.flat_map(|start| start..start + u32::from(columns)).collect()
        }
        _ => vec![0],
    }
}

impl Compiler<'_> {
    pub(super) fn apply(
        &mut self,
        to: Register,
        function: ScalarFunction,
        operands: &[Register],
        from: Scalar,
        result: Scalar,
    ) {
        // The machine always reads three, so the first stands in for those that the function ignores.
        let operands = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
        let wide_operands = [from.is_wide(); 3];
        self.push(Op::Apply { to, function, operands, wide_operands, wide_result: result.is_wide() });
    }

    /// Applies a function to each component of operands of type `ty`.
    pub(super) fn map(
        &mut self,
        function: ScalarFunction,
        operands: &[Register],
        ty: &Type,
        result: &Type,
    ) -> Register {
        let to = self.temporary(self.layouts.size(result));
        for (offset, result_offset) in component_offsets(ty).into_iter().zip(component_offsets(result)) {
            let operands: Vec<Register> = operands.iter().map(|operand| operand.plus(offset)).collect();
            self.apply(
                to.plus(result_offset),
                function,
                &operands,
                component_type(ty),
                component_type(result),
            );
        }
        to
    }

    pub(super) fn scalar_binary(&mut self, op: BinaryOp, ty: Scalar, to: Register, a: Register, b: Register) {
        let wide = ty.is_wide();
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
            _ => Op::Apply {
                to,
                function: operator(op, ty),
                operands: [a, b, b],
                // A shift's count is a `uint`, and a comparison gives a `bool`.
                wide_operands: [wide, wide && !op.shifts(), false],
                wide_result: wide && !op.compares(),
            },
        });
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: &Type, a: Register, b: Register) -> Register {
        let to = self.temporary(self.layouts.size(ty));
        if *ty == Type::String {
            self.push(Op::SameText(to, a, b));
            return if op == BinaryOp::Equal { to } else { self.unary(UnaryOp::Not, &Type::BOOL, to) };
        }
        for offset in component_offsets(ty) {
            // A `bool` and a shift's count have one word, whatever the other operand has.
            let narrow = offset / component_words(ty);
            let to = to.plus(if op.compares() { narrow } else { offset });
            let b = b.plus(if op.shifts() { narrow } else { offset });
            self.scalar_binary(op, component_type(ty), to, a.plus(offset), b);
        }
        to
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: &Type, operand: Register) -> Register {
        let scalar = component_type(ty);
        let function = match op {
            UnaryOp::Negate if scalar.is_real() => on!(reals scalar, |a| -a),
            UnaryOp::Negate => on!(integers scalar, |a| a.wrapping_neg()),
            UnaryOp::Not => function!(bool, |a| !a),
            UnaryOp::Complement => on!(integers scalar, |a| !a),
        };
        self.map(function, &[operand], ty, ty)
    }

    pub(super) fn convert(&mut self, value: Register, from: &Type, to: &Type) -> Register {
        match (component_type(from), component_type(to)) {
            (Scalar::Int | Scalar::Uint, Scalar::Int | Scalar::Uint) => value,
            (given, wanted) if given == wanted => value,
            (given, wanted) => self.map(conversion(given, wanted), &[value], from, to),
        }
    }
}
