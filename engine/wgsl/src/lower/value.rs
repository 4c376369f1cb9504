//! Values held in registers, and what operators and built-ins alike do with them.
//!
//! An `f16` operation is done in `f32` and then rounded. For the operators and `sqrt` that is the correctly
//! rounded result, since `f32` has more than twice the digits.

use warpscope_base::invariant::OrBroken;
use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::{Comparison, Function as F};
use warpscope_simt::code::op::Reg;

use crate::lower::builder::Builder;

/// What a register holds it as.
pub fn held_as(scalar: Scalar) -> Scalar {
    if scalar == Scalar::F16 { Scalar::F32 } else { scalar }
}

/// The one of three for unsigned, signed and floating-point operands.
pub fn by_kind<T>(scalar: Scalar, unsigned: T, signed: T, float: T) -> T {
    match scalar {
        Scalar::Bool | Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => unsigned,
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => signed,
        Scalar::F32 | Scalar::F16 | Scalar::F64 => float,
    }
}

/// How many scalars a type holds.
pub fn cells(ty: &Type) -> u32 {
    match ty {
        Type::Vector { size, .. } => *size,
        Type::Matrix { columns, rows, .. } => columns * rows,
        Type::Array { element, count, .. } => cells(element).saturating_mul(count.unwrap_or(0)),
        Type::Struct(structure) => structure.members.iter().map(|member| cells(&member.ty)).sum(),
        Type::Scalar(_) | Type::Atomic(_) | Type::Enum(_) => 1,
    }
}

/// A register for each scalar, in memory order.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub regs: Vec<Reg>,
}

impl Value {
    pub fn single(scalar: Scalar, reg: Reg) -> Self {
        Self::vector(scalar, vec![reg])
    }

    /// With one register, it is a scalar.
    pub fn vector(scalar: Scalar, regs: Vec<Reg>) -> Self {
        let ty = match regs.len() {
            1 => Type::Scalar(scalar),
            size => Type::Vector { scalar, size: size as u32 },
        };
        Self { ty, regs }
    }

    /// What a scalar, a vector or a matrix is made of. Anything else counts as plain words.
    pub fn scalar(&self) -> Scalar {
        match self.ty {
            Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => scalar,
            _ => self.ty.as_scalar().unwrap_or(Scalar::U32),
        }
    }

    /// A scalar stands for every component.
    pub fn component(&self, index: usize) -> Reg {
        self.regs[index.min(self.regs.len() - 1)]
    }
}

impl Builder {
    pub fn literal(&mut self, scalar: Scalar, number: f64) -> Value {
        self.of_bits(scalar, scalar.bits(number))
    }

    /// A constant, from its bits in memory.
    pub fn of_bits(&mut self, scalar: Scalar, bits: u64) -> Value {
        let held = if scalar == Scalar::F16 { Scalar::F32.bits(scalar.number(bits)) } else { bits };
        let reg = if scalar.is_wide() { self.wide_constant(held) } else { self.constant(held as u32) };
        Value::single(scalar, reg)
    }

    /// Applies a function to each component. The result has the type of the first of the widest operands.
    pub fn each(&mut self, function: F, operands: &[&Value]) -> Value {
        let mut widest = operands[0];
        for &operand in operands {
            if operand.regs.len() > widest.regs.len() {
                widest = operand;
            }
        }

        let mut regs = Vec::new();
        for index in 0..widest.regs.len() {
            let components: Vec<Reg> = operands.iter().map(|operand| operand.component(index)).collect();
            regs.push(self.apply(function, &components));
        }
        Value { ty: widest.ty.clone(), regs }
    }

    /// With a number as the second operand. For an `f16`, it is not rounded.
    pub fn each_with(&mut self, function: F, value: &Value, number: f64) -> Value {
        let constant = self.literal(held_as(value.scalar()), number);
        self.each(function, &[value, &constant])
    }

    pub fn negate(&mut self, value: &Value) -> Value {
        if value.scalar().is_float() {
            // Only its sign bit is set.
            return self.each_with(F::Xor, value, -0.0);
        }
        let zero = self.literal(value.scalar(), 0.0);
        self.each(F::Subtract, &[&zero, value])
    }

    pub fn compare_each(&mut self, comparison: Comparison, left: &Value, right: &Value) -> Value {
        Value::vector(Scalar::Bool, self.each(F::Compare(comparison), &[left, right]).regs)
    }

    pub fn compare_with_zero(&mut self, comparison: Comparison, value: &Value) -> Value {
        self.compare_each(comparison, value, &Value::single(value.scalar(), Reg::ZERO))
    }

    /// From left to right, starting with the first product.
    pub fn sum_of_products(&mut self, scalar: Scalar, pairs: impl IntoIterator<Item = (Reg, Reg)>) -> Reg {
        let (multiply, add) = if scalar.is_float() { (F::MultiplyF, F::AddF) } else { (F::Multiply, F::Add) };
        let mut sum = None;
        for (a, b) in pairs {
            let product = self.apply(multiply, &[a, b]);
            sum = Some(match sum {
                Some(before) => self.apply(add, &[before, product]),
                None => product,
            });
        }
        sum.or_broken_with("a vector has components", || Reg::ZERO)
    }

    /// Rounds a result that was worked out in `f32`, if it is an `f16`.
    pub fn rounded(&mut self, value: Value) -> Value {
        if value.scalar() == Scalar::F16 { self.each(F::RoundToHalf, &[&value]) } else { value }
    }

    pub fn convert(&mut self, value: &Value, to: Scalar) -> Value {
        use Scalar::{Bool, F16, F32, I32, U32};
        let regs = match (value.scalar(), to) {
            (from, _) if from.is_wide() || to.is_wide() => {
                value.regs.iter().map(|&reg| self.convert_wide(reg, from, to)).collect()
            }
            (F32 | F16, Bool) => self.compare_with_zero(Comparison::NotEqualF, value).regs,
            (Bool | I32 | U32, Bool) => self.compare_with_zero(Comparison::NotEqual, value).regs,
            (F32 | F16, I32) => self.each(F::SignedOfF, &[value]).regs,
            (F32 | F16, U32) => self.each(F::UnsignedOfF, &[value]).regs,
            (U32, F32 | F16) => self.each(F::FloatOfU, &[value]).regs,
            (Bool | I32, F32 | F16) => self.each(F::FloatOfI, &[value]).regs,
            _ => value.regs.clone(),
        };
        let converted = match value.ty {
            Type::Matrix { columns, rows, .. } => {
                Value { ty: Type::Matrix { scalar: to, columns, rows }, regs }
            }
            _ => Value::vector(to, regs),
        };
        self.rounded(converted)
    }

    pub fn bitcast(&mut self, value: &Value, to: Scalar) -> Value {
        let regs = match (value.scalar(), to) {
            (Scalar::F16, Scalar::F16) => value.regs.clone(),
            (Scalar::F16, _) => {
                let halves = self.each(F::HalfBitsOfF, &[value]).regs;
                halves.chunks(2).map(|pair| self.pack(pair)).collect()
            }
            (_, Scalar::F16) => {
                let halves = value.regs.iter().flat_map(|&word| self.unpack(word, 2, Scalar::U32)).collect();
                self.each(F::FloatOfHalfBits, &[&Value::vector(to, halves)]).regs
            }
            _ => value.regs.clone(),
        };
        Value::vector(to, regs)
    }

    /// One word of the low bits of each, the first lowest.
    pub fn pack(&mut self, fields: &[Reg]) -> Reg {
        let width = 32 / fields.len() as u32;
        let mut placed = Vec::new();
        for (index, &field) in (0..).zip(fields) {
            let low = self.apply_with(F::And, field, u32::MAX >> (32 - width));
            placed.push(self.apply_with(F::ShiftLeft, low, index * width));
        }
        self.fold(F::Or, &placed)
    }

    /// Each field goes to the top of a word and down again, which extends the sign of an `I32`.
    pub fn unpack(&mut self, word: Reg, count: u32, field: Scalar) -> Vec<Reg> {
        let width = 32 / count;
        let shift_down = if field == Scalar::I32 { F::ShiftRightI } else { F::ShiftRightU };
        let mut fields = Vec::new();
        for index in 0..count {
            let top = self.apply_with(F::ShiftLeft, word, 32 - width * (index + 1));
            fields.push(self.apply_with(shift_down, top, 32 - width));
        }
        fields
    }
}
