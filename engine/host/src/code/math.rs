//! Mathematical built-ins. What one does to a scalar is [`warpscope_base::scalar`]'s; vectors and matrices are unrolled.

use warpscope_base::scalar::{self, double};
use warpscope_script::ir::{BinaryOp, Expr, Math, Scalar, Type};

use super::arithmetic::{Bits, component_offsets, component_type, component_words, function, on};
use super::{Compiler, Op, Register, ScalarFunction};

/// A function of `scalar` for a `float`, and its twin in `scalar::double` for a `double`. One name serves for both
/// where they share it.
macro_rules! real {
    ($ty:expr, $name:ident($($operand:ident),*)) => {
        real!($ty, $name | $name($($operand),*))
    };
    ($ty:expr, $single:ident | $double:ident($($operand:ident),*)) => {
        if $ty == Scalar::Float {
            function!(f32, |$($operand),*| scalar::$single($($operand),*))
        } else {
            function!(f64, |$($operand),*| double::$double($($operand),*))
        }
    };
}

pub fn min(ty: Scalar) -> ScalarFunction {
    if ty.is_real() { real!(ty, min_f32 | min(a, b)) } else { on!(integers ty, |a, b| a.min(b)) }
}

pub fn max(ty: Scalar) -> ScalarFunction {
    if ty.is_real() { real!(ty, max_f32 | max(a, b)) } else { on!(integers ty, |a, b| a.max(b)) }
}

fn abs(ty: Scalar) -> ScalarFunction {
    match ty {
        Scalar::Float | Scalar::Double => on!(reals ty, |a| a.abs()),
        Scalar::Int => function!(i32, |a| a.wrapping_abs()),
        Scalar::Long => function!(i64, |a| a.wrapping_abs()),
        Scalar::Bool | Scalar::Uint | Scalar::Ulong => function!(u64, |a| a),
    }
}

fn sign(ty: Scalar) -> ScalarFunction {
    match ty {
        Scalar::Float | Scalar::Double => real!(ty, sign_f32 | sign(a)),
        Scalar::Int => function!(i32, |a| a.signum()),
        Scalar::Long => function!(i64, |a| a.signum()),
        Scalar::Bool | Scalar::Uint | Scalar::Ulong => function!(u64, |a| a.min(1)),
    }
}

fn select([if_false, if_true, condition]: [u64; 3]) -> u64 {
    if condition as u32 == 0 { if_false } else { if_true }
}

/// An argument that has been evaluated.
#[derive(Clone, Copy)]
struct Operand<'t> {
    at: Register,
    ty: &'t Type,
}

impl Operand<'_> {
    fn components(self) -> Vec<Register> {
        component_offsets(self.ty).into_iter().map(|offset| self.at.plus(offset)).collect()
    }

    /// A vector is one row.
    fn rows(self) -> Vec<Vec<Register>> {
        let width =
            if let Type::Vector(_, size) | Type::Matrix(_, size) = *self.ty { size.into() } else { 1 };
        self.components().chunks(width).map(<[Register]>::to_vec).collect()
    }

    /// A vector is one column.
    fn columns(self) -> Vec<Vec<Register>> {
        let rows = self.rows();
        if !matches!(self.ty, Type::Matrix(..)) {
            return rows;
        }
        (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
    }
}

impl Compiler<'_> {
    pub(super) fn math(
        &mut self,
        math: Math,
        values: &[Register],
        arguments: &[Expr],
        result: &Type,
    ) -> Register {
        let operand = |index: usize| Operand { at: values[index], ty: &arguments[index].ty };
        let first = operand(0);
        let ty = component_type(first.ty);
        let on_each_component = match math {
            Math::Abs => abs(ty),
            Math::Min => min(ty),
            Math::Max => max(ty),
            Math::Clamp if ty.is_real() => real!(ty, clamp_f32 | clamp(a, b, c)),
            Math::Clamp => on!(integers ty, |a, b, c| a.max(b).min(c)),
            Math::Sign => sign(ty),
            Math::Sqrt => on!(reals ty, |a| a.sqrt()),
            Math::InverseSqrt => real!(ty, inverse_sqrt(a)),
            Math::Exp => real!(ty, exp(a)),
            Math::Exp2 => real!(ty, exp2(a)),
            Math::Log => real!(ty, log(a)),
            Math::Log2 => real!(ty, log2(a)),
            Math::Log10 => real!(ty, log10(a)),
            Math::Pow => real!(ty, script_pow | pow(a, b)),
            Math::Sin => real!(ty, sin(a)),
            Math::Cos => real!(ty, cos(a)),
            Math::Tan => real!(ty, tan(a)),
            Math::Asin => real!(ty, asin(a)),
            Math::Acos => real!(ty, acos(a)),
            Math::Atan => real!(ty, atan(a)),
            Math::Atan2 => real!(ty, atan2(a, b)),
            Math::Sinh => real!(ty, sinh(a)),
            Math::Cosh => real!(ty, cosh(a)),
            Math::Tanh => real!(ty, tanh(a)),
            Math::Asinh => real!(ty, asinh(a)),
            Math::Acosh => real!(ty, acosh(a)),
            Math::Atanh => real!(ty, atanh(a)),
            Math::Floor => on!(reals ty, |a| a.floor()),
            Math::Ceil => on!(reals ty, |a| a.ceil()),
            Math::Round => real!(ty, round(a)),
            Math::Trunc => on!(reals ty, |a| a.trunc()),
            Math::Fract => real!(ty, fract(a)),
            Math::Saturate => real!(ty, saturate(a)),
            Math::Mix => real!(ty, mix(a, b, c)),
            Math::Step => real!(ty, step(a, b)),
            Math::Smoothstep => real!(ty, smoothstep(a, b, c)),
            Math::Fma => real!(ty, multiply_add(a, b, c)),
            Math::CopySign => on!(reals ty, |a, b| a.copysign(b)),
            Math::FusedMultiplyAdd => on!(reals ty, |a, b, c| a.mul_add(b, c)),
            Math::StrictMin => {
                on!(reals ty, |a, b| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_le()) { a } else { b })
            }
            Math::StrictMax => {
                on!(reals ty, |a, b| if a.is_nan() || (!b.is_nan() && a.total_cmp(&b).is_ge()) { a } else { b })
            }
            Math::Fmod if ty == Scalar::Float => function!(f32, |a, b| scalar::remainder_f32(a, b)),
            Math::Fmod => function!(f64, |a, b| a % b),
            Math::RoundToHalf => function!(f32, |a| scalar::quantize_to_f16(a)),
            Math::IsNan => on!(reals ty, |a| a.is_nan()),
            Math::IsInfinite => on!(reals ty, |a| a.is_infinite()),
            Math::Select if ty.is_wide() => return self.select_wide(values, result),
            Math::Select => select,
            Math::CountOneBits => on!(integers ty, |a| a.count_ones()),
            Math::CountLeadingZeros => on!(integers ty, |a| a.leading_zeros()),
            Math::CountTrailingZeros => on!(integers ty, |a| a.trailing_zeros()),
            Math::ReverseBits => on!(integers ty, |a| a.reverse_bits()),
            Math::FirstLeadingBit if ty == Scalar::Int => {
                function!(i32, |a| scalar::first_leading_bit_i32(a))
            }
            Math::FirstLeadingBit => function!(u32, |a| scalar::first_leading_bit_u32(a)),
            Math::FirstTrailingBit => function!(u32, |a| scalar::first_trailing_bit(a)),

            // The rest work on their operands whole.
            Math::Bitcast => return first.at,
            Math::Dot => return self.dot(ty, &first.components(), &operand(1).components()),
            Math::Length => return self.length(first),
            Math::Distance => return self.distance(first, operand(1)),
            Math::Normalize => return self.normalize(first),
            Math::Cross => return self.cross(first, operand(1)),
            Math::Reflect => return self.reflect(first, operand(1)),
            Math::Refract => return self.refract(first, operand(1), values[2]),
            Math::All => return self.reduce_bools(BinaryOp::And, first),
            Math::Any => return self.reduce_bools(BinaryOp::Or, first),
            Math::Mul => return self.product(first, operand(1), result),
            Math::Transpose => return self.assemble(first.columns().concat(), result),
            Math::Determinant => return self.determinant(ty, &first.rows()),
        };
        self.map(on_each_component, values, first.ty, result)
    }

    /// Its condition is narrower than its other operands.
    fn select_wide(&mut self, values: &[Register], ty: &Type) -> Register {
        let to = self.temporary(self.layouts.size(ty));
        for (index, offset) in (0..).zip(component_offsets(ty)) {
            let operands = [values[0].plus(offset), values[1].plus(offset), values[2].plus(index)];
            self.push(Op::Apply {
                to: to.plus(offset),
                function: select,
                operands,
                wide_operands: [true, true, false],
                wide_result: true,
            });
        }
        to
    }

    /// A vector or a matrix, from its components.
    fn assemble(&mut self, parts: impl IntoIterator<Item = Register>, ty: &Type) -> Register {
        let to = self.cleared(self.layouts.size(ty));
        for (part, offset) in parts.into_iter().zip(component_offsets(ty)) {
            self.copy(to.plus(offset), part, component_words(ty));
        }
        to
    }

    fn by_scalar(&mut self, op: BinaryOp, value: Operand, factor: Register) -> Register {
        let to = self.cleared(self.layouts.size(value.ty));
        for offset in component_offsets(value.ty) {
            self.scalar_binary(op, component_type(value.ty), to.plus(offset), value.at.plus(offset), factor);
        }
        to
    }

    fn reduce_bools(&mut self, op: BinaryOp, vector: Operand) -> Register {
        let mut result = vector.at;
        for component in vector.components() {
            result = self.binary(op, &Type::BOOL, result, component);
        }
        result
    }

    /// Summed from the left, as the simulator does.
    fn dot(&mut self, ty: Scalar, a: &[Register], b: &[Register]) -> Register {
        let sum = self.temporary(2);
        let product = self.temporary(2);
        self.scalar_binary(BinaryOp::Multiply, ty, sum, a[0], b[0]);
        for (a, b) in a.iter().zip(b).skip(1) {
            self.scalar_binary(BinaryOp::Multiply, ty, product, *a, *b);
            self.scalar_binary(BinaryOp::Add, ty, sum, sum, product);
        }
        sum
    }

    fn length(&mut self, vector: Operand) -> Register {
        let ty = component_type(vector.ty);
        let square = self.dot(ty, &vector.components(), &vector.components());
        self.map(on!(reals ty, |a| a.sqrt()), &[square], &Type::Scalar(ty), &Type::Scalar(ty))
    }

    fn distance(&mut self, a: Operand, b: Operand) -> Register {
        let difference = self.binary(BinaryOp::Subtract, a.ty, a.at, b.at);
        self.length(Operand { at: difference, ty: a.ty })
    }

    fn normalize(&mut self, vector: Operand) -> Register {
        let length = self.length(vector);
        self.by_scalar(BinaryOp::Divide, vector, length)
    }

    fn cross(&mut self, a: Operand, b: Operand) -> Register {
        let (top, bottom) = (a.components(), b.components());
        let minor = |[i, j]: [usize; 2]| {
            self.determinant(component_type(a.ty), &[vec![top[i], top[j]], vec![bottom[i], bottom[j]]])
        };
        let parts = [[1, 2], [2, 0], [0, 1]].map(minor);
        self.assemble(parts, a.ty)
    }

    fn reflect(&mut self, incident: Operand, normal: Operand) -> Register {
        let ty = component_type(incident.ty);
        let along = self.dot(ty, &normal.components(), &incident.components());
        let twice = self.binary(BinaryOp::Add, &Type::Scalar(ty), along, along);
        let change = self.by_scalar(BinaryOp::Multiply, normal, twice);
        self.binary(BinaryOp::Subtract, incident.ty, incident.at, change)
    }

    /// WGSL's formula, with its `k`. Total internal reflection gives zeros.
    fn refract(&mut self, incident: Operand, normal: Operand, ratio: Register) -> Register {
        let ty = component_type(incident.ty);
        let float = &Type::Scalar(ty);
        let words = self.layouts.size(incident.ty);
        let cosine = self.dot(ty, &normal.components(), &incident.components());
        let k = on!(reals ty, |ratio, cosine| 1.0 - ratio * ratio * (1.0 - cosine * cosine));
        let k = self.map(k, &[ratio, cosine], float, float);
        let is_reflected = self.map(on!(reals ty, |k| k < 0.0), &[k], float, &Type::BOOL);
        let to = self.cleared(words);
        let skip = self.push(Op::JumpIf(is_reflected, Op::UNRESOLVED));

        let bend = on!(reals ty, |ratio, cosine, k| ratio * cosine + k.sqrt());
        let bend = self.map(bend, &[ratio, cosine, k], float, float);
        let straight = self.by_scalar(BinaryOp::Multiply, incident, ratio);
        let bent = self.by_scalar(BinaryOp::Multiply, normal, bend);
        let result = self.binary(BinaryOp::Subtract, incident.ty, straight, bent);
        self.copy(to, result, words);
        self.land([skip]);
        to
    }

    fn product(&mut self, left: Operand, right: Operand, result: &Type) -> Register {
        if matches!(left.ty, Type::Scalar(_)) {
            return self.by_scalar(BinaryOp::Multiply, right, left.at);
        }
        if matches!(right.ty, Type::Scalar(_)) {
            return self.by_scalar(BinaryOp::Multiply, left, right.at);
        }
        let columns = right.columns();
        let mut parts = Vec::new();
        for row in left.rows() {
            for column in &columns {
                parts.push(self.dot(Scalar::Float, &row, column));
            }
        }
        self.assemble(parts, result)
    }

    /// By expansion along the first row.
    fn determinant(&mut self, ty: Scalar, rows: &[Vec<Register>]) -> Register {
        if rows.len() == 1 {
            return rows[0][0];
        }
        let mut total = self.cofactor_term(ty, rows, 0);
        for column in 1..rows.len() {
            let term = self.cofactor_term(ty, rows, column);
            let op = if column % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
            total = self.binary(op, &Type::Scalar(ty), total, term);
        }
        total
    }

    /// An element of the first row times its minor, without the sign.
    fn cofactor_term(&mut self, ty: Scalar, rows: &[Vec<Register>], column: usize) -> Register {
        let without_column = |row: &Vec<Register>| [&row[..column], &row[column + 1..]].concat();
        let minor = self.determinant(ty, &rows[1..].iter().map(without_column).collect::<Vec<_>>());
        self.binary(BinaryOp::Multiply, &Type::Scalar(ty), rows[0][column], minor)
    }
}
