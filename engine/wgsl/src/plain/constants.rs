//! Spells constants so that a compiler only has to read them.

use std::rc::Rc;

use warpscope_base::invariant::OrBroken;
use warpscope_wgsl_typed::ir::{Constant, Length, Number, Scalar, Type};

use super::emulation;
use super::expressions::{Known, Value};
use super::writer::Writer;

/// The most elements that naga takes in an array's constructor.
pub const MOST_ELEMENTS: usize = 2047;

impl Writer<'_> {
    pub fn constant(&mut self, constant: &Constant, ty: &Type) -> Value {
        match (constant, ty) {
            (Constant::Number(number), _) => {
                let scalar = ty.scalar().or_broken_with("a number has a scalar type", || Scalar::U32);
                self.number(*number, scalar)
            }
            (Constant::Composite(parts), Type::Array { .. } | Type::Struct(_)) => self.table(parts, ty),
            (Constant::Composite(parts), _) => self.composite(parts, ty),
            (Constant::Zero, _) => Value::literal(format!("{}()", self.type_name(ty))),
        }
    }

    /// A vector is spelt out, since naga mistakes `vec2u()` for one scalar where it is part of another.
    pub fn zero(&mut self, ty: &Type) -> Value {
        self.constant(&Constant::zero(ty), ty)
    }

    fn number(&mut self, number: Number, scalar: Scalar) -> Value {
        if self.emulates(scalar) {
            return emulation::literal(
                number.integer().map_or(number.to_f64().to_bits(), |integer| integer as u64),
            );
        }
        self.need_features_of(&Type::Scalar(scalar));
        match number {
            Number::Float(float) if !float.is_finite() => self.not_finite(float, scalar),
            _ => Value::literal(literal(number, scalar)),
        }
    }

    /// No constant may be an infinity or a NaN, so a function makes it.
    fn not_finite(&mut self, float: f64, scalar: Scalar) -> Value {
        let function = match &self.declared.float_of_bits {
            Some(function) => function.clone(),
            None => {
                let function = self.fresh_name("float_of_bits");
                self.declare(format!("fn {function}(bits: u32) -> f32 {{ return bitcast<f32>(bits); }}"));
                self.declared.float_of_bits.insert(function).clone()
            }
        };
        Value::unchanging(format!("{}({function}({}u))", scalar.name(), (float as f32).to_bits()))
    }

    fn composite(&mut self, parts: &[Constant], ty: &Type) -> Value {
        let mut values = Vec::new();
        for (index, part) in (0..).zip(parts) {
            let part_type = ty.part(index).or_broken_with("a constant has its type's parts", || Type::U32);
            let value = self.constant(part, &part_type);
            values.push(self.padded(ty, value));
        }
        let is_constant = values.iter().all(|value| value.known == Known::Wholly);
        Value {
            text: format!("{}({})", self.type_name(ty), Value::list(&values)),
            depth: 0,
            known: if is_constant { Known::Wholly } else { Known::Partly },
        }
    }

    /// An array or a struct may be long and used often, so it is written once.
    fn table(&mut self, parts: &[Constant], ty: &Type) -> Value {
        let type_name = self.type_name(ty);
        let key = (parts.as_ptr(), type_name.clone());
        if let Some(value) = self.declared.constants.get(&key) {
            return value.clone();
        }

        let name = self.fresh_name("constant");
        let value = match ty {
            Type::Array { element, .. } if parts.len() > MOST_ELEMENTS => {
                let function = self.element_function(parts, element);
                let count = parts.len();
                let unpadding = self.unpadding(ty);
                self.declare(format!(
                    "fn {name}() -> {type_name} {{ var all: {type_name}; \
                     for (var at = 0u; at < {count}u; at++) {{ all[at]{unpadding} = {function}(at); }} return all; }}"
                ));
                Value::unchanging(format!("{name}()"))
            }
            _ => self.short_table(name, parts, ty),
        };
        self.declared.constants.insert(key, value.clone());
        value
    }

    fn short_table(&mut self, name: String, parts: &[Constant], ty: &Type) -> Value {
        let spelt = self.composite(parts, ty);
        if spelt.known == Known::Wholly {
            self.declare(format!("const {name} = {spelt};"));
            return Value::literal(name);
        }
        let type_name = self.type_name(ty);
        self.declare(format!("fn {name}() -> {type_name} {{ return {spelt}; }}"));
        Value::unchanging(format!("{name}()"))
    }

    /// The name of a function that gives an element of an array which is too long for one constructor.
    pub fn element_function(&mut self, elements: &[Constant], element: &Rc<Type>) -> String {
        let key = (elements.as_ptr(), self.type_name(element));
        if let Some(name) = self.declared.element_functions.get(&key) {
            return name.clone();
        }

        let mut body = String::new();
        for (start, piece) in (0..).step_by(MOST_ELEMENTS).zip(elements.chunks(MOST_ELEMENTS)) {
            let length = Length::Fixed(piece.len() as u32);
            let array = Type::Array { element: element.clone(), length };
            let table = self.table(piece, &array);
            let found = format!("{table}[at - {start}u]{}", self.unpadding(&array));
            body += &format!("if at < {}u {{ return {found}; }} ", start + piece.len());
        }
        let name = self.fresh_name("element");
        let type_name = &key.1;
        let zero = self.zero(element);
        self.declare(format!("fn {name}(at: u32) -> {type_name} {{ {body}return {zero}; }}"));
        self.declared.element_functions.insert(key, name.clone());
        name
    }
}

/// Of a finite number.
pub fn literal(number: Number, scalar: Scalar) -> String {
    let suffix = match scalar.concrete() {
        Scalar::I32 => "i",
        Scalar::U32 => "u",
        Scalar::F32 => "f",
        Scalar::F16 => "h",
        Scalar::I64 => "li",
        Scalar::U64 => "lu",
        Scalar::F64 => "lf",
        Scalar::Bool | Scalar::AbstractInt | Scalar::AbstractFloat => "",
    };
    let is_least = |integer: i128| integer == -(1 << (8 * scalar.concrete().size() - 1));
    let text = match number {
        Number::Bool(value) => value.to_string(),
        // Its magnitude does not fit its type.
        Number::Integer(integer) if is_least(integer) => {
            format!("{}({} - 1)", scalar.concrete().name(), integer + 1)
        }
        Number::Integer(integer) => format!("{integer}{suffix}"),
        // With a double's digits, since the shortest that name the greatest `f32` are past it.
        Number::Float(float) => format!("{float:?}{suffix}"),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// Whether every scalar of a scalar or a vector passes a test.
pub fn all_numbers(constant: &Constant, test: impl Fn(Number) -> bool) -> bool {
    match constant {
        Constant::Composite(parts) => parts.iter().all(|part| part.number().is_some_and(&test)),
        _ => constant.number().is_some_and(test),
    }
}
