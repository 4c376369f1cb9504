//! Mathematical built-ins, with the simulator's own arithmetic.

use libm::Libm;
use warpscope_base::scalar;
use warpscope_script::ir::{BinaryOp, Expr, Math, Scalar, Type};

use super::arithmetic::{Bits, components, function, on};
use super::{Compiler, Function, Op, Register};

/// The function of `libm` by that name, for either kind of real.
macro_rules! libm {
    ($scalar:expr, $name:ident($($operand:ident),*)) => {
        match $scalar {
            Scalar::Float => function!(f32, |$($operand),*| Libm::<f32>::$name($($operand),*)),
            _ => function!(f64, |$($operand),*| Libm::<f64>::$name($($operand),*)),
        }
    };
}

fn on_float(math: Math) -> Option<Function> {
    Some(match math {
        Math::Min => function!(f32, |a, b| scalar::min_f32(a, b)),
        Math::Max => function!(f32, |a, b| scalar::max_f32(a, b)),
        Math::Clamp => function!(f32, |a, b, c| scalar::clamp_f32(a, b, c)),
        Math::Saturate => function!(f32, |a| scalar::clamp_f32(a, 0.0, 1.0)),
        Math::Sign => function!(f32, |a| scalar::sign_f32(a)),
        Math::Fract => function!(f32, |a| scalar::fract(a)),
        Math::Mix => function!(f32, |a, b, c| scalar::mix(a, b, c)),
        Math::Step => function!(f32, |a, b| scalar::step(a, b)),
        Math::Smoothstep => function!(f32, |a, b, c| scalar::smoothstep(a, b, c)),
        _ => return None,
    })
}

/// What a built-in does to one component.
fn on_scalar(math: Math, ty: Scalar) -> Function {
    if let Some(function) = on_float(math).filter(|_| ty == Scalar::Float) {
        return function;
    }
    match math {
        Math::Abs if ty.is_real() => on!(reals ty, |a| a.abs()),
        Math::Abs if ty == Scalar::Int => function!(i32, |a| a.wrapping_abs()),
        Math::Abs if ty == Scalar::Long => function!(i64, |a| a.wrapping_abs()),
        Math::Min => on!(numbers ty, |a, b| a.min(b)),
        Math::Max => on!(numbers ty, |a, b| a.max(b)),
        Math::Clamp => on!(numbers ty, |a, b, c| a.max(b).min(c)),
        Math::Sign if ty == Scalar::Int => function!(i32, |a| a.signum()),
        Math::Sign if ty == Scalar::Long => function!(i64, |a| a.signum()),
        Math::Sign => function!(f64, |a| if a == 0.0 { 0.0 } else { a.signum() }),
        Math::Sqrt => on!(reals ty, |a| a.sqrt()),
        Math::InverseSqrt => on!(reals ty, |a| 1.0 / a.sqrt()),
        Math::Exp => libm!(ty, exp(a)),
        Math::Exp2 => libm!(ty, exp2(a)),
        Math::Log => libm!(ty, log(a)),
        Math::Log2 => libm!(ty, log2(a)),
        Math::Log10 => libm!(ty, log10(a)),
        Math::Pow => libm!(ty, pow(a, b)),
        Math::Sin => libm!(ty, sin(a)),
        Math::Cos => libm!(ty, cos(a)),
        Math::Tan => libm!(ty, tan(a)),
        Math::Asin => libm!(ty, asin(a)),
        Math::Acos => libm!(ty, acos(a)),
        Math::Atan => libm!(ty, atan(a)),
        Math::Atan2 => libm!(ty, atan2(a, b)),
        Math::Sinh => libm!(ty, sinh(a)),
        Math::Cosh => libm!(ty, cosh(a)),
        Math::Tanh => libm!(ty, tanh(a)),
        Math::Asinh => libm!(ty, asinh(a)),
        Math::Acosh => libm!(ty, acosh(a)),
        Math::Atanh => libm!(ty, atanh(a)),
        Math::Floor => on!(reals ty, |a| a.floor()),
        Math::Ceil => on!(reals ty, |a| a.ceil()),
        Math::Round => on!(reals ty, |a| a.round_ties_even()),
        Math::Trunc => on!(reals ty, |a| a.trunc()),
        Math::Fract => function!(f64, |a| a - a.floor()),
        Math::Saturate => function!(f64, |a| a.clamp(0.0, 1.0)),
        Math::Mix => function!(f64, |a, b, c| a * (1.0 - c) + b * c),
        Math::Step => function!(f64, |a, b| f64::from(a <= b)),
        Math::Smoothstep => function!(f64, |a, b, c| {
            let share = ((c - a) / (b - a)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }),
        Math::Fma => on!(reals ty, |a, b, c| a * b + c),
        Math::IsNan => on!(reals ty, |a| a.is_nan()),
        Math::IsInfinite => on!(reals ty, |a| a.is_infinite()),
        Math::Select => |[a, b, condition]| if condition as u32 == 0 { a } else { b },
        Math::CountOneBits => on!(integers ty, |a| a.count_ones()),
        Math::CountLeadingZeros => on!(integers ty, |a| a.leading_zeros()),
        Math::CountTrailingZeros => on!(integers ty, |a| a.trailing_zeros()),
        Math::ReverseBits => on!(integers ty, |a| a.reverse_bits()),
        Math::FirstLeadingBit if ty == Scalar::Int => function!(i32, |a| scalar::first_leading_bit_i32(a)),
        Math::FirstLeadingBit => function!(u32, |a| scalar::first_leading_bit_u32(a)),
        Math::FirstTrailingBit => function!(u32, |a| scalar::first_trailing_bit(a)),
        _ => |[same, ..]| same,
    }
}

/// The registers of a matrix's components, row by row. A vector is one row.
fn grid(value: Register, ty: &Type) -> Vec<Vec<Register>> {
    let width = if let Type::Vector(_, size) | Type::Matrix(_, size) = *ty { size.into() } else { 1 };
    components(ty).1.chunks(width).map(|row| row.iter().map(|at| value.plus(*at)).collect()).collect()
}

fn transposed(rows: &[Vec<Register>]) -> Vec<Vec<Register>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

impl Compiler<'_> {
    pub(super) fn each_component(
        &mut self,
        math: Math,
        values: &[Register],
        ty: &Type,
        result: &Type,
    ) -> Register {
        self.map(on_scalar(math, components(ty).0), values, ty, result)
    }

    pub(super) fn math(
        &mut self,
        math: Math,
        values: &[Register],
        arguments: &[Expr],
        result: &Type,
    ) -> Register {
        let ty = &arguments[0].ty;
        let (scalar, a) = (components(ty).0, values[0]);
        let rows = |index: usize| grid(values[index], &arguments[index].ty);
        match math {
            Math::Dot => self.dot(scalar, &rows(0)[0], &rows(1)[0]),
            Math::Length => self.length(a, ty),
            Math::Distance => {
                let difference = self.binary(BinaryOp::Subtract, ty, a, values[1]);
                self.length(difference, ty)
            }
            Math::Normalize => {
                let length = self.length(a, ty);
                self.by_scalar(BinaryOp::Divide, a, length, ty)
            }
            Math::Cross => {
                let both = [rows(0).remove(0), rows(1).remove(0)];
                let minor =
                    |[i, j]: [usize; 2]| self.determinant(&both.each_ref().map(|it| vec![it[i], it[j]]));
                let parts = [[1, 2], [2, 0], [0, 1]].map(minor);
                self.assemble(parts, result)
            }
            Math::Reflect => {
                let along = self.dot(scalar, &rows(1)[0], &rows(0)[0]);
                let twice = self.binary(BinaryOp::Add, &Type::FLOAT, along, along);
                let change = self.by_scalar(BinaryOp::Multiply, values[1], twice, ty);
                self.binary(BinaryOp::Subtract, ty, a, change)
            }
            Math::Refract => self.refract(values, ty),
            Math::All | Math::Any => {
                let op = if math == Math::All { BinaryOp::And } else { BinaryOp::Or };
                rows(0)[0].iter().fold(a, |so_far, it| self.binary(op, &Type::BOOL, so_far, *it))
            }
            Math::Mul => match (ty, &arguments[1].ty) {
                (Type::Scalar(_), _) => self.by_scalar(BinaryOp::Multiply, values[1], a, result),
                (_, Type::Scalar(_)) => self.by_scalar(BinaryOp::Multiply, a, values[1], result),
                (_, right) => {
                    let columns =
                        if matches!(right, Type::Matrix(..)) { transposed(&rows(1)) } else { rows(1) };
                    let mut parts = Vec::new();
                    for row in rows(0) {
                        parts.extend(columns.iter().map(|column| self.dot(scalar, &row, column)));
                    }
                    self.assemble(parts, result)
                }
            },
            Math::Transpose => self.assemble(transposed(&rows(0)).concat(), result),
            Math::Determinant => self.determinant(&rows(0)),
            Math::Bitcast => a,
            Math::Select if self.layouts.size(ty) == 2 && matches!(ty, Type::Scalar(_)) => {
                let to = self.temporary(2);
                let (function, operands) = (on_scalar(math, scalar), [a, values[1], values[2]]);
                self.push(Op::Apply { to, function, operands, wide: [true, true, false, true] });
                to
            }
            _ => self.each_component(math, values, ty, result),
        }
    }

    fn assemble(&mut self, parts: impl IntoIterator<Item = Register>, ty: &Type) -> Register {
        let to = self.cleared(self.layouts.size(ty));
        parts
            .into_iter()
            .zip(components(ty).1)
            .for_each(|(part, offset)| self.copy(to.plus(offset), part, 1));
        to
    }

    fn dot(&mut self, scalar: Scalar, a: &[Register], b: &[Register]) -> Register {
        let (sum, product) = (self.temporary(2), self.temporary(2));
        self.scalar_binary(BinaryOp::Multiply, scalar, sum, a[0], b[0]);
        for (a, b) in a.iter().zip(b).skip(1) {
            self.scalar_binary(BinaryOp::Multiply, scalar, product, *a, *b);
            self.scalar_binary(BinaryOp::Add, scalar, sum, sum, product);
        }
        sum
    }

    fn length(&mut self, vector: Register, ty: &Type) -> Register {
        let (parts, scalar) = (grid(vector, ty).concat(), components(ty).0);
        let square = self.dot(scalar, &parts, &parts);
        self.each_component(Math::Sqrt, &[square], &Type::Scalar(scalar), &Type::Scalar(scalar))
    }

    fn by_scalar(&mut self, op: BinaryOp, value: Register, factor: Register, ty: &Type) -> Register {
        let (to, (scalar, offsets)) = (self.cleared(self.layouts.size(ty)), components(ty));
        offsets
            .into_iter()
            .for_each(|at| self.scalar_binary(op, scalar, to.plus(at), value.plus(at), factor));
        to
    }

    /// By expansion along the first row.
    fn determinant(&mut self, rows: &[Vec<Register>]) -> Register {
        let mut total = rows[0][0];
        for column in (0..rows.len()).filter(|_| rows.len() > 1) {
            let minor: Vec<_> =
                rows[1..].iter().map(|row| [&row[..column], &row[column + 1..]].concat()).collect();
            let minor = self.determinant(&minor);
            let term = self.binary(BinaryOp::Multiply, &Type::FLOAT, rows[0][column], minor);
            let op = if column % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
            total = if column == 0 { term } else { self.binary(op, &Type::FLOAT, total, term) };
        }
        total
    }

    fn refract(&mut self, values: &[Register], ty: &Type) -> Register {
        let (incident, normal, ratio) = (values[0], values[1], values[2]);
        let cosine = self.dot(Scalar::Float, &grid(normal, ty)[0], &grid(incident, ty)[0]);
        let float = &Type::FLOAT;
        let square =
            self.map(function!(f32, |r, c| 1.0 - r * r * (1.0 - c * c)), &[ratio, cosine], float, float);
        let is_total = self.map(function!(f32, |k| k < 0.0), &[square], float, &Type::BOOL);
        let to = self.cleared(self.layouts.size(ty));
        let skip = self.push(Op::JumpIf(is_total, 0));
        let bend =
            self.map(function!(f32, |r, c, k| r * c + k.sqrt()), &[ratio, cosine, square], float, float);
        let [straight, bent] =
            [(incident, ratio), (normal, bend)].map(|(v, by)| self.by_scalar(BinaryOp::Multiply, v, by, ty));
        let result = self.binary(BinaryOp::Subtract, ty, straight, bent);
        self.copy(to, result, self.layouts.size(ty));
        self.land([skip]);
        to
    }
}
