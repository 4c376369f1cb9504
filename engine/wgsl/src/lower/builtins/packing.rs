//! Built-ins that pack, unpack or insert fields of a word. A `field` of `I32` is signed, and one of `U32` is not.

use warpscope_base::layout::Scalar;
use warpscope_simt::code::function::Function as F;

use crate::lower::builder::Builder;
use crate::lower::value::Value;

/// The integer that stands for 1.0 when a word has so many fields.
fn full_scale(count: usize, field: Scalar) -> f64 {
    let value_bits = 32 / count - usize::from(field == Scalar::I32);
    ((1u32 << value_bits) - 1).into()
}

impl Builder {
    pub(super) fn pack_integers(&mut self, x: &Value) -> Value {
        Value::single(Scalar::U32, self.pack(&x.regs))
    }

    pub(super) fn pack_clamped(&mut self, x: &Value, low: f64, high: f64) -> Value {
        let clamped = self.clamp_between(x, low, high);
        self.pack_integers(&clamped)
    }

    pub(super) fn pack_halves(&mut self, x: &Value) -> Value {
        let halves = self.each(F::HalfBitsOfF, &[x]);
        self.pack_integers(&halves)
    }

    /// Each field is `floor(0.5 + full_scale * x)`, of the clamped `x`.
    pub(super) fn pack_normalized(&mut self, x: &Value, field: Scalar) -> Value {
        let lowest = if field == Scalar::I32 { -1.0 } else { 0.0 };
        let clamped = self.clamp_between(x, lowest, 1.0);
        let scaled = self.scaled(&clamped, full_scale(x.regs.len(), field));
        let raised = self.each_with(F::AddF, &scaled, 0.5);
        let whole = self.each(F::Floor, &[&raised]);
        let fields = self.each(F::SignedOfF, &[&whole]);
        self.pack_integers(&fields)
    }

    pub(super) fn unpack_bytes(&mut self, word: &Value, field: Scalar) -> Value {
        Value::vector(field, self.unpack(word.regs[0], 4, field))
    }

    pub(super) fn unpack_halves(&mut self, word: &Value) -> Value {
        Value::vector(Scalar::F32, self.bitcast(word, Scalar::F16).regs)
    }

    pub(super) fn unpack_normalized(&mut self, word: &Value, count: usize, field: Scalar) -> Value {
        // Even an unsigned field fits an `i32`, which is quicker to convert.
        let fields = Value::vector(Scalar::I32, self.unpack(word.regs[0], count as u32, field));
        let floats = self.convert(&fields, Scalar::F32);
        let shares = self.each_with(F::DivideF, &floats, full_scale(count, field));
        // The lowest signed field would give a little under -1.
        self.each_with(F::MaxF, &shares, -1.0)
    }

    pub(super) fn dot_packed(&mut self, a: &Value, b: &Value, field: Scalar) -> Value {
        let a = self.unpack_bytes(a, field);
        let b = self.unpack_bytes(b, field);
        self.dot(&a, &b)
    }

    /// Flips the bits of the field in which `old` differs from `new`.
    pub(super) fn insert_bits(&mut self, old: &Value, new: &Value, offset: &Value, count: &Value) -> Value {
        // The field is as wide as its offset.
        let field_offset =
            self.convert(offset, if old.scalar().is_wide() { Scalar::U64 } else { Scalar::U32 });
        let field = self.each(F::BitField, &[&field_offset, count]);
        let moved = self.each(F::ShiftLeft, &[new, offset]);
        let differences = self.each(F::Xor, &[old, &moved]);
        let changes = self.each(F::And, &[&differences, &field]);
        self.each(F::Xor, &[old, &changes])
    }
}
