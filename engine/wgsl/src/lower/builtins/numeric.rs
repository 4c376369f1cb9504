//! Built-ins that work on each component, by the formulas of WGSL's specification.

use warpscope_base::layout::{Scalar, Type};
use warpscope_simt::code::function::{Comparison, Function as F};

use crate::lower::builder::Builder;
use crate::lower::value::{Value, by_kind, held_as};

impl Builder {
    pub(super) fn select(&mut self, if_false: &Value, if_true: &Value, condition: &Value) -> Value {
        Value { ty: if_true.ty.clone(), regs: self.each(F::Select, &[condition, if_true, if_false]).regs }
    }

    pub(super) fn abs(&mut self, x: &Value) -> Value {
        match x.scalar() {
            float if float.is_float() => {
                let held = held_as(float);
                let all_but_the_sign = self.of_bits(held, held.bits(-0.0) - 1);
                self.each(F::And, &[x, &all_but_the_sign])
            }
            Scalar::I32 | Scalar::I64 => self.each(F::AbsI, &[x]),
            // It changes nothing, but unlike a copy it shows the audits that `x` is taken for an amount.
            _ => self.each_with(F::MaxU, x, 0.0),
        }
    }

    pub(super) fn sign(&mut self, x: &Value) -> Value {
        if x.scalar().is_float() { self.each(F::SignF, &[x]) } else { self.clamp_between(x, -1.0, 1.0) }
    }

    pub(super) fn clamp(&mut self, x: &Value, low: &Value, high: &Value) -> Value {
        let (max, min) = match x.scalar() {
            Scalar::I32 | Scalar::I64 => return self.each(F::ClampI, &[x, low, high]),
            Scalar::U32 | Scalar::U64 | Scalar::Bool => (F::MaxU, F::MinU),
            _ => (F::MaxF, F::MinF),
        };
        let raised = self.each(max, &[x, low]);
        self.each(min, &[&raised, high])
    }

    pub(super) fn clamp_between(&mut self, x: &Value, low: f64, high: f64) -> Value {
        let scalar = x.scalar();
        let raised = self.each_with(by_kind(scalar, F::MaxU, F::MaxI, F::MaxF), x, low);
        self.each_with(by_kind(scalar, F::MinU, F::MinI, F::MinF), &raised, high)
    }

    pub(super) fn scaled(&mut self, x: &Value, factor: f64) -> Value {
        self.each_with(F::MultiplyF, x, factor)
    }

    pub(super) fn fract(&mut self, x: &Value) -> Value {
        let whole = self.each(F::Floor, &[x]);
        self.each(F::SubtractF, &[x, &whole])
    }

    pub(super) fn modf(&mut self, x: &Value) -> Value {
        let whole = self.each(F::Trunc, &[x]);
        let fraction = self.each(F::SubtractF, &[x, &whole]);
        fraction_and("__modf_result", fraction, "whole", whole)
    }

    pub(super) fn frexp(&mut self, x: &Value) -> Value {
        let exponent = Value::vector(Scalar::I32, self.each(F::FrexpExponent, &[x]).regs);
        let fraction = self.each(F::FrexpFraction, &[x]);
        fraction_and("__frexp_result", fraction, "exp", exponent)
    }

    pub(super) fn inverse_sqrt(&mut self, x: &Value) -> Value {
        let one = self.literal(x.scalar(), 1.0);
        let root = self.each(F::Sqrt, &[x]);
        self.each(F::DivideF, &[&one, &root])
    }

    pub(super) fn step(&mut self, edge: &Value, x: &Value) -> Value {
        let is_past = self.compare_each(Comparison::LessEqualF, edge, x);
        self.convert(&is_past, edge.scalar())
    }

    /// `from * (1 - share) + to * share`
    pub(super) fn mix(&mut self, from: &Value, to: &Value, share: &Value) -> Value {
        let one = self.literal(from.scalar(), 1.0);
        let rest = self.each(F::SubtractF, &[&one, share]);
        let weighted = self.each(F::MultiplyF, &[to, share]);
        self.each(F::MultiplyAddF, &[from, &rest, &weighted])
    }

    /// `t * t * (3 - 2 * t)`, where `t` is the share of the way from `low` to `high`.
    pub(super) fn smoothstep(&mut self, low: &Value, high: &Value, x: &Value) -> Value {
        let way = self.each(F::SubtractF, &[x, low]);
        let range = self.each(F::SubtractF, &[high, low]);
        let share = self.each(F::DivideF, &[&way, &range]);
        let t = self.clamp_between(&share, 0.0, 1.0);

        let minus_two = self.literal(low.scalar(), -2.0);
        let three = self.literal(low.scalar(), 3.0);
        let factor = self.each(F::MultiplyAddF, &[&t, &minus_two, &three]);
        let squared = self.each(F::MultiplyF, &[&t, &t]);
        self.each(F::MultiplyF, &[&squared, &factor])
    }
}

/// The struct that `modf` or `frexp` gives.
fn fraction_and(name: &str, fraction: Value, second_name: &str, second: Value) -> Value {
    let ty = Type::structure(name, [("fract".into(), fraction.ty), (second_name.into(), second.ty)]);
    Value { ty, regs: [fraction.regs, second.regs].concat() }
}
