//! `f64`, `i64` and `u64` for a device that has none, out of 32-bit integers.
//!
//! A scalar is a `vec2<u32>` of its low and high word, and a vector is an array of those. Each operation is a call of a
//! function in the WGSL files here, named for the type and the operator or built-in: `f64_add`, `u64_countOneBits`.
//! `layout` keeps every value where the shader has it in memory.
//!
//! Matrices, texels and sums over a subgroup are not emulated. An entry point with one is left to the device.

mod atomics;
mod builtins;
mod layout;
mod library;
mod operators;

use std::collections::HashSet;

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{Scalar, Type};

use self::atomics::Cell;
use super::expressions::{Known, Value};
use super::needs::{self, Need};
use super::writer::Writer;

const WORDS: &str = "vec2<u32>";

#[derive(Default)]
pub struct Emulation {
    /// The names of the library's declarations that the text has.
    included: HashSet<&'static str>,
    cells: Vec<Cell>,
    /// The first use of what is not emulated.
    pub obstacle: Option<Need>,
}

pub fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::F64 | Scalar::I64 | Scalar::U64)
}

pub fn literal(bits: u64) -> Value {
    Value::literal(format!("{WORDS}({:#x}u, {:#x}u)", bits as u32, bits >> 32))
}

impl Writer<'_> {
    /// Of a scalar or a vector that is emulated.
    pub fn emulated_scalar(&self, ty: &Type) -> Option<Scalar> {
        match *ty {
            Type::Scalar(scalar) | Type::Vector { scalar, .. } if self.emulates(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn emulates(&self, scalar: Scalar) -> bool {
        self.emulation.is_some() && is_wide(scalar)
    }

    /// `user` is its spelling in WGSL.
    pub fn cannot_emulate(&mut self, scalar: Scalar, user: &str) {
        let need = self.need_here(if scalar == Scalar::F64 { needs::F64 } else { needs::INT64 }, user);
        if let Some(emulation) = &mut self.emulation {
            emulation.obstacle.get_or_insert(need);
        }
    }

    /// Calls the library's function of a type.
    fn emulated(&mut self, scalar: Scalar, operation: &str, operands: &[Value]) -> Value {
        let function = self.library_function(scalar, operation);
        self.operation(format!("{function}({})", Value::list(operands)), operands)
    }

    fn library_function(&mut self, scalar: Scalar, operation: &str) -> String {
        let own = format!("{}_{operation}", scalar.name());
        let name =
            if scalar == Scalar::I64 && !library::has(&own) { format!("u64_{operation}") } else { own };
        self.include(&name);
        name
    }

    /// Of a scalar or a vector, emulated or not. Each may be used many times.
    fn components(&mut self, value: Value, ty: &Type) -> Vec<Value> {
        let Some(count) = ty.part_count() else { return vec![self.pinned(value)] };
        let is_named = value.depth == 0 && value.known == Known::Not;
        let vector = if is_named { value } else { self.named("vector", &value) };
        (0..count).map(|index| Value::unchanging(format!("{vector}[{index}u]"))).collect()
    }

    /// A scalar or a vector, emulated or not.
    fn assembled(&mut self, ty: &Type, mut components: Vec<Value>) -> Value {
        if ty.part_count().is_none() {
            return components.pop().or_broken_with("a scalar is one component", || literal(0));
        }
        self.hide_one(&mut components);
        let text = format!("{}({})", self.type_name(ty), Value::list(&components));
        self.operation(text, &components)
    }

    /// Makes each component of the result from those of the operands. A scalar stands in every place.
    fn componentwise(
        &mut self,
        result: &Type,
        operands: Vec<(Value, &Type)>,
        mut make: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let Some(count) = result.part_count() else {
            let scalars: Vec<Value> = operands.into_iter().map(|(value, _)| value).collect();
            return make(self, &scalars);
        };
        let split: Vec<Vec<Value>> =
            operands.into_iter().map(|(value, ty)| self.components(value, ty)).collect();
        let mut results = Vec::new();
        for index in 0..count as usize {
            let scalars: Vec<Value> = split.iter().map(|parts| parts[index % parts.len()].clone()).collect();
            results.push(make(self, &scalars));
        }
        self.assembled(result, results)
    }
}
