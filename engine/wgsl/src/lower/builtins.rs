//! WGSL's numeric built-in functions, by the formulas of its specification.

use naga::MathFunction as M;
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::{Comparison as C, Function as F};
use warpscope_simt::code::op::{Reg, Rule};

use crate::lower::arithmetic::{SIGN_BIT, by_kind, is_float};
use crate::lower::types::vector;
use crate::lower::{Lowerer, Result, Value};

/// The built-ins that are one instruction for each component.
fn direct(fun: M, scalar: Scalar) -> Option<F> {
    Some(match fun {
        M::Min => by_kind(scalar, F::MinU, F::MinI, F::MinF),
        M::Max => by_kind(scalar, F::MaxU, F::MaxI, F::MaxF),
        M::Abs => return by_kind(scalar, Some(F::Move), Some(F::AbsI), None),
        M::Clamp => return by_kind(scalar, None, Some(F::ClampI), None),
        M::Sign if is_float(scalar) => F::SignF,
        M::Cos => F::Cos,
        M::Cosh => F::Cosh,
        M::Sin => F::Sin,
        M::Sinh => F::Sinh,
        M::Tan => F::Tan,
        M::Tanh => F::Tanh,
        M::Acos => F::Acos,
        M::Asin => F::Asin,
        M::Atan => F::Atan,
        M::Atan2 => F::Atan2,
        M::Asinh => F::Asinh,
        M::Acosh => F::Acosh,
        M::Atanh => F::Atanh,
        M::Ceil => F::Ceil,
        M::Floor => F::Floor,
        M::Round => F::Round,
        M::Trunc => F::Trunc,
        M::Ldexp => F::Ldexp,
        M::Exp => F::Exp,
        M::Exp2 => F::Exp2,
        M::Log => F::Log,
        M::Log2 => F::Log2,
        M::Pow => F::Pow,
        M::Sqrt => F::Sqrt,
        M::Fma => F::MultiplyAddF,
        M::QuantizeToF16 => F::RoundToHalf,
        M::CountTrailingZeros => F::TrailingZeros,
        M::CountLeadingZeros => F::LeadingZeros,
        M::CountOneBits => F::CountOnes,
        M::ReverseBits => F::ReverseBits,
        M::FirstTrailingBit => F::FirstTrailingBit,
        M::FirstLeadingBit if scalar == Scalar::I32 => F::FirstLeadingBitI,
        M::FirstLeadingBit => F::FirstLeadingBitU,
        M::ExtractBits if scalar == Scalar::I32 => F::ExtractBitsI,
        M::ExtractBits => F::ExtractBitsU,
        _ => return None,
    })
}

/// The name of a built-in that has no domain, but can make a NaN of infinities.
fn makes_nan(fun: M) -> Option<&'static str> {
    Some(match fun {
        M::Cos => "cos",
        M::Sin => "sin",
        M::Tan => "tan",
        M::Fract => "fract",
        M::Fma => "fma",
        M::Mix => "mix",
        M::Dot => "dot",
        M::Cross => "cross",
        M::Distance => "distance",
        M::Reflect => "reflect",
        M::Refract => "refract",
        M::Determinant => "determinant",
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, fun: M, arguments: &[Value], span: naga::Span) -> Result<Value> {
        let all: Vec<&Value> = arguments.iter().collect();
        let scalar = all[0].scalar();
        let result = match direct(fun, scalar) {
            Some(function) => self.each(function, &all),
            None => match self.bits(fun, &all) {
                Some(result) => result,
                None => self.formula(fun, &all).ok_or_else(|| self.unreadable("this built-in function"))?,
            },
        };
        if let Some((name, rule, is_outside)) = self.domain(fun, &all) {
            self.watch(span, name, Rule::Domain(rule), &all, &is_outside);
        } else if let Some(name) = makes_nan(fun).filter(|_| is_float(scalar)) {
            self.watch(span, name, Rule::NoNan, &all, &result);
        }
        Ok(self.rounded(result))
    }

    /// For a built-in that some arguments leave undefined: its name, what it needs, and where that is lacking.
    fn domain(&mut self, fun: M, all: &[&Value]) -> Option<(&'static str, &'static str, Value)> {
        let (x, one) = (all[0], self.literal(Scalar::F32, 1.0));
        let (less, at_most) = (F::Compare(C::LessF), F::Compare(C::LessEqualF));
        Some(match fun {
            M::Sqrt => ("sqrt", "an argument of zero or more", self.each_with(less, x, 0)),
            M::InverseSqrt => ("inverseSqrt", "an argument above zero", self.each_with(at_most, x, 0)),
            M::Log => ("log", "an argument above zero", self.each_with(at_most, x, 0)),
            M::Log2 => ("log2", "an argument above zero", self.each_with(at_most, x, 0)),
            M::Acosh => ("acosh", "an argument of 1 or more", self.test(C::LessF, x, &one)),
            M::Acos | M::Asin => {
                let size = self.each_with(F::And, x, !SIGN_BIT);
                (
                    if fun == M::Acos { "acos" } else { "asin" },
                    "an argument from -1 to 1",
                    self.test(C::LessF, &one, &size),
                )
            }
            M::Atanh => {
                let size = self.each_with(F::And, x, !SIGN_BIT);
                ("atanh", "an argument between -1 and 1", self.test(C::LessEqualF, &one, &size))
            }
            M::Pow => {
                let (is_negative, is_small) = (self.each_with(less, x, 0), self.each_with(at_most, x, 0));
                let lacks_power = self.each_with(at_most, all[1], 0);
                let is_outside = self.each(F::Select, &[&lacks_power, &is_small, &is_negative]);
                ("pow", "a base above zero, or a base of zero and an exponent above zero", is_outside)
            }
            M::Normalize => {
                let squared = self.inner(x, x);
                ("normalize", "a vector whose length is not zero", self.each_with(at_most, &squared, 0))
            }
            M::SmoothStep => ("smoothstep", "two edges that differ", self.test(C::EqualF, x, all[1])),
            _ => return None,
        })
    }

    fn inner(&mut self, a: &Value, b: &Value) -> Value {
        let sum = self.dot(a.scalar(), a.regs.iter().copied().zip(b.regs.iter().copied()));
        Value::vector(a.scalar(), vec![sum])
    }

    fn length(&mut self, x: &Value) -> Value {
        if x.regs.len() == 1 {
            return self.each_with(F::And, x, !SIGN_BIT);
        }
        let squared = self.inner(x, x);
        self.each(F::Sqrt, &[&squared])
    }

    fn clamp(&mut self, x: &Value, low: f64, high: f64) -> Value {
        let scalar = if is_float(x.scalar()) { Scalar::F32 } else { x.scalar() };
        let above = self.each_with(by_kind(scalar, F::MaxU, F::MaxI, F::MaxF), x, scalar.bits(low));
        self.each_with(by_kind(scalar, F::MinU, F::MinI, F::MinF), &above, scalar.bits(high))
    }

    fn scaled(&mut self, x: &Value, factor: f32) -> Value {
        self.each_with(F::MultiplyF, x, factor.to_bits())
    }

    fn formula(&mut self, fun: M, all: &[&Value]) -> Option<Value> {
        let [x, y, z] = [0, 1, 2].map(|index| *all.get(index).unwrap_or(&all[0]));
        let scalar = x.scalar();
        let one = self.literal(scalar, 1.0);
        Some(match fun {
            M::Abs => self.each_with(F::And, x, !SIGN_BIT),
            M::Sign => self.clamp(x, -1.0, 1.0),
            M::Saturate => self.clamp(x, 0.0, 1.0),
            M::Clamp => {
                let above = self.each(by_kind(scalar, F::MaxU, F::MaxI, F::MaxF), &[x, y]);
                self.each(by_kind(scalar, F::MinU, F::MinI, F::MinF), &[&above, z])
            }
            M::Radians => self.scaled(x, std::f32::consts::PI / 180.0),
            M::Degrees => self.scaled(x, 1f32.to_degrees()),
            M::Fract => {
                let whole = self.each(F::Floor, &[x]);
                self.each(F::SubtractF, &[x, &whole])
            }
            M::Modf => {
                let whole = self.each(F::Trunc, &[x]);
                let fraction = self.each(F::SubtractF, &[x, &whole]);
                pair("__modf_result", fraction, "whole", whole)
            }
            M::Frexp => {
                let exponent = Value::vector(Scalar::I32, self.each(F::FrexpExponent, &[x]).regs);
                pair("__frexp_result", self.each(F::FrexpFraction, &[x]), "exp", exponent)
            }
            M::InverseSqrt => {
                let root = self.each(F::Sqrt, &[x]);
                self.each(F::DivideF, &[&one, &root])
            }
            M::Step => {
                let is_past = self.test(C::LessEqualF, x, y);
                self.convert(&is_past, scalar)
            }
            M::Mix => {
                let rest = self.each(F::SubtractF, &[&one, z]);
                let to = self.each(F::MultiplyF, &[y, z]);
                self.each(F::MultiplyAddF, &[x, &rest, &to])
            }
            M::SmoothStep => {
                let (way, range) = (self.each(F::SubtractF, &[z, x]), self.each(F::SubtractF, &[y, x]));
                let share = self.each(F::DivideF, &[&way, &range]);
                let share = self.clamp(&share, 0.0, 1.0);
                let (minus_two, three) = (self.literal(scalar, -2.0), self.literal(scalar, 3.0));
                let slope = self.each(F::MultiplyAddF, &[&share, &minus_two, &three]);
                let squared = self.each(F::MultiplyF, &[&share, &share]);
                self.each(F::MultiplyF, &[&squared, &slope])
            }
            _ => return self.geometry(fun, x, y, z),
        })
    }

    fn geometry(&mut self, fun: M, x: &Value, y: &Value, z: &Value) -> Option<Value> {
        let scalar = x.scalar();
        Some(match (fun, &x.ty) {
            (M::Dot, _) => self.inner(x, y),
            (M::Length, _) => self.length(x),
            (M::Distance, _) => {
                let apart = self.each(F::SubtractF, &[x, y]);
                self.length(&apart)
            }
            (M::Normalize, _) => {
                let length = self.length(x);
                self.each(F::DivideF, &[x, &length])
            }
            (M::Cross, _) => {
                let minor = |(a, b): (usize, usize)| {
                    self.determinant(&[x.regs[a], x.regs[b], y.regs[a], y.regs[b]], 2)
                };
                Value::vector(scalar, [(1, 2), (2, 0), (0, 1)].map(minor).into())
            }
            (M::FaceForward, _) => {
                let along = self.inner(y, z);
                let faces = self.each_with(F::Compare(C::LessF), &along, 0);
                let flipped = self.each_with(F::Xor, x, SIGN_BIT);
                Value::vector(scalar, self.each(F::Select, &[&faces, x, &flipped]).regs)
            }
            (M::Reflect, _) => {
                let along = self.inner(y, x);
                let factor = self.scaled(&along, -2.0);
                self.each(F::MultiplyAddF, &[y, &factor, x])
            }
            (M::Refract, _) => self.refract(x, y, z),
            (M::Transpose, &Type::Matrix { columns, rows, .. }) => {
                let regs = (0..rows * columns)
                    .map(|index| x.regs[(index % columns * rows + index / columns) as usize]);
                Value { ty: Type::Matrix { scalar, columns: rows, rows: columns }, regs: regs.collect() }
            }
            (M::Determinant, &Type::Matrix { rows, .. }) => {
                Value::vector(scalar, vec![self.determinant(&x.regs, rows as usize)])
            }
            _ => return None,
        })
    }

    fn refract(&mut self, incident: &Value, normal: &Value, ratio: &Value) -> Value {
        let (along, eta, one) = (self.inner(normal, incident).regs[0], ratio.regs[0], self.code.float(1.0));
        let code = &mut self.code;
        let (along_squared, eta_squared) =
            (code.apply(F::MultiplyF, &[along, along]), code.apply(F::MultiplyF, &[eta, eta]));
        let across = code.apply(F::SubtractF, &[one, along_squared]);
        let bent = code.apply(F::MultiplyF, &[eta_squared, across]);
        let k = code.apply(F::SubtractF, &[one, bent]);
        let (root, is_reflected) = (code.apply(F::Sqrt, &[k]), code.compare(C::LessF, k, Reg::ZERO));
        let factor = code.apply(F::MultiplyAddF, &[eta, along, root]);
        let component = |(&incident, &normal): (&Reg, &Reg)| {
            let (ahead, back) =
                (code.apply(F::MultiplyF, &[eta, incident]), code.apply(F::MultiplyF, &[factor, normal]));
            let refracted = code.apply(F::SubtractF, &[ahead, back]);
            code.apply(F::Select, &[is_reflected, Reg::ZERO, refracted])
        };
        Value::vector(incident.scalar(), incident.regs.iter().zip(&normal.regs).map(component).collect())
    }

    /// By expanding along the first column.
    fn determinant(&mut self, entries: &[Reg], size: usize) -> Reg {
        let mut total = entries[0];
        for row in (0..size).filter(|_| size > 1) {
            let minor: Vec<Reg> =
                (size..size * size).filter(|index| index % size != row).map(|index| entries[index]).collect();
            let minor = self.determinant(&minor, size - 1);
            let term = self.code.apply(F::MultiplyF, &[entries[row], minor]);
            total = if row == 0 {
                term
            } else {
                self.code.apply([F::AddF, F::SubtractF][row % 2], &[total, term])
            };
        }
        total
    }

    /// Those that pack, unpack or insert fields of a word.
    fn bits(&mut self, fun: M, all: &[&Value]) -> Option<Value> {
        let x = all[0];
        let is_signed = matches!(
            fun,
            M::Pack4x8snorm
                | M::Pack2x16snorm
                | M::Unpack4x8snorm
                | M::Unpack2x16snorm
                | M::Unpack4xI8
                | M::Dot4I8Packed
        );
        let integer = if is_signed { Scalar::I32 } else { Scalar::U32 };
        let most = |count: usize| ((1u32 << (32 / count - usize::from(is_signed))) - 1) as f32;
        let fields = match fun {
            M::Pack4x8snorm | M::Pack4x8unorm | M::Pack2x16snorm | M::Pack2x16unorm => {
                let clamped = self.clamp(x, if is_signed { -1.0 } else { 0.0 }, 1.0);
                let scaled = self.scaled(&clamped, most(x.regs.len()));
                let raised = self.each_with(F::AddF, &scaled, 0.5f32.to_bits());
                let whole = self.each(F::Floor, &[&raised]);
                self.each(F::SignedOfF, &[&whole])
            }
            M::Pack2x16float => self.each(F::HalfBitsOfF, &[x]),
            M::Pack4xI8 | M::Pack4xU8 => x.clone(),
            M::Pack4xI8Clamp => self.clamp(x, -128.0, 127.0),
            M::Pack4xU8Clamp => self.clamp(x, 0.0, 255.0),
            M::Unpack4xI8 | M::Unpack4xU8 => {
                return Some(Value::vector(integer, self.unpack(x.regs[0], 4, is_signed)));
            }
            M::Unpack2x16float => return Some(Value::vector(Scalar::F32, self.bitcast(x, Scalar::F16).regs)),
            M::Unpack4x8snorm | M::Unpack4x8unorm | M::Unpack2x16snorm | M::Unpack2x16unorm => {
                let count = if matches!(fun, M::Unpack4x8snorm | M::Unpack4x8unorm) { 4 } else { 2 };
                let fields = Value::vector(Scalar::I32, self.unpack(x.regs[0], count as u32, is_signed));
                let floats = self.convert(&fields, Scalar::F32);
                let shares = self.each_with(F::DivideF, &floats, most(count).to_bits());
                return Some(self.each_with(F::MaxF, &shares, (-1f32).to_bits()));
            }
            M::Dot4I8Packed | M::Dot4U8Packed => {
                let [a, b] =
                    [x, all[1]].map(|it| Value::vector(integer, self.unpack(it.regs[0], 4, is_signed)));
                return Some(self.inner(&a, &b));
            }
            M::InsertBits => {
                let (field, moved) = (self.each(F::BitField, &all[2..]), self.each(F::ShiftLeft, &all[1..3]));
                let differences = self.each(F::Xor, &[x, &moved]);
                let changes = self.each(F::And, &[&differences, &field]);
                return Some(self.each(F::Xor, &[x, &changes]));
            }
            _ => return None,
        };
        Some(Value { ty: vector(Scalar::U32, 1), regs: vec![self.pack(&fields.regs)] })
    }
}

/// The struct that `modf` or `frexp` gives.
fn pair(name: &str, fraction: Value, second_name: &str, second: Value) -> Value {
    let ty = Type::structure(name, [("fract".into(), fraction.ty), (second_name.into(), second.ty)]);
    Value { ty, regs: [fraction.regs, second.regs].concat() }
}
