//! `Interlocked`.

use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{Atomic, BinaryOp, Expr, Type};

use super::Emitter;
use super::place::{Place, Root};
use crate::Memory;
use crate::value::{Value, Volatility};

/// What a compare-exchange loop stores.
enum Update {
    /// A function of the value that it saw and the operand.
    Combine(fn(Value, Value) -> Value),
    /// The first operand, if what it saw is the second.
    IfEqual,
}

pub fn from_atomic_bits(bits: Value, ty: &Type) -> Value {
    match ty.carrier() {
        Type::FLOAT => Value::call("bitcast<f32>", &[bits]),
        Type::DOUBLE => Value::call("bitcast<f64>", &[bits]),
        _ => bits,
    }
}

impl Emitter<'_, '_> {
    /// A scalar as an atomic holds it.
    pub(super) fn atomic_bits(&mut self, value: Value, ty: &Type) -> Value {
        match ty.carrier() {
            Type::FLOAT => Value::call("bitcast<u32>", &[self.opaque(value)]),
            Type::DOUBLE => Value::call("bitcast<u64>", &[self.opaque(value)]),
            _ => value,
        }
    }

    pub(super) fn atomic(&mut self, op: Atomic, arguments: &[Expr], span: Span) -> Value {
        let mut place = self.place(&arguments[0]);
        let place_complete_at = self.body.lines.len();
        let values = self.values(&arguments[1..]);
        self.protect(place.values(), place_complete_at);
        if matches!(place.root, Root::Variable { .. } | Root::Value(_) | Root::Memory(Memory::Thread(_))) {
            let message = "`Interlocked` needs a field or an array's element in GPU code";
            let help = "other threads cannot see a local variable, so plain arithmetic will do";
            self.refuse(arguments[0].span, message, help);
        }
        self.for_writing(&place, true);

        // WGSL has no atomic floats, and its compare-exchange may fail for no reason: both take a loop.
        let is_float = matches!(place.ty, Type::FLOAT | Type::DOUBLE);
        let update = match op {
            Atomic::Add if is_float => Update::Combine(|a, b| Value::binary(BinaryOp::Add, &a, &b)),
            Atomic::Min if is_float => Update::Combine(|a, b| Value::call("min", &[a, b])),
            Atomic::Max if is_float => Update::Combine(|a, b| Value::call("max", &[a, b])),
            Atomic::CompareExchange => Update::IfEqual,
            Atomic::Add => return self.native_atomic("atomicAdd", &place, &values[0], span),
            Atomic::And => return self.native_atomic("atomicAnd", &place, &values[0], span),
            Atomic::Or => return self.native_atomic("atomicOr", &place, &values[0], span),
            Atomic::Xor => return self.native_atomic("atomicXor", &place, &values[0], span),
            Atomic::Min => return self.native_atomic("atomicMin", &place, &values[0], span),
            Atomic::Max => return self.native_atomic("atomicMax", &place, &values[0], span),
            Atomic::Exchange => return self.native_atomic("atomicExchange", &place, &values[0], span),
        };
        self.compare_exchange_loop(update, place, values, span)
    }

    fn native_atomic(&mut self, function: &str, place: &Place, operand: &Value, span: Span) -> Value {
        let pointer = self.reference(place).unary("&");
        let bits = self.atomic_bits(operand.clone(), &place.ty);
        let call = Value::call(function, &[pointer, bits]).marked(Role::Expression, span);
        from_atomic_bits(self.effect(call), &place.ty)
    }

    fn compare_exchange_loop(
        &mut self,
        update: Update,
        mut place: Place,
        mut values: Vec<Value>,
        span: Span,
    ) -> Value {
        self.pin_all(place.values().into_iter().chain(&mut values).collect());
        let pointer = self.reference(&place).unary("&");
        let seen = Value::name(self.fresh("seen"), Volatility::Stable);
        let attempt = self.fresh("attempt");
        let seen_name = &seen.text;

        let (expected, new, or_gives_up) = match update {
            Update::IfEqual => {
                let comparand = self.atomic_bits(values[1].clone(), &place.ty);
                // Only a spurious failure is tried again.
                let or_differs = format!(" || {seen_name} != {}", comparand.text);
                (comparand, values[0].clone(), or_differs)
            }
            Update::Combine(combine) => {
                let loaded =
                    Value::call("atomicLoad", std::slice::from_ref(&pointer)).marked(Role::Expression, span);
                (loaded, combine(from_atomic_bits(seen.clone(), &place.ty), values[0].clone()), String::new())
            }
        };
        let new = self.atomic_bits(new, &place.ty);
        let exchange = Value::call("atomicCompareExchangeWeak", &[pointer, seen.clone(), new])
            .marked(Role::Expression, span);
        self.line(format!(
            "var {seen_name} = {};\nloop {{\nlet {attempt} = {};\n{seen_name} = {attempt}.old_value;\n\
             if {attempt}.exchanged{or_gives_up} {{ break; }}\n}}",
            expected.text, exchange.text
        ));
        from_atomic_bits(seen, &place.ty)
    }
}
