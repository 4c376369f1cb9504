//! Arrays of `byte`, `short`, `half` and their kin, which WGSL has only as words.
//!
//! A store changes its own bits with atomic operations, so threads that store to neighbours do not race.

use warpscope_base::shader::Role;
use warpscope_base::source::Span;
use warpscope_script::ir::{BinaryOp, Small, Type};

use super::Emitter;
use super::place::{Place, Root, Step};
use crate::Memory;
use crate::module::{Form, Section};
use crate::text::{self, OWN_NAME};
use crate::value::Value;

pub struct PackedElement {
    array: Memory,
    index: Value,
    small: Small,
}

/// Some bits of a word.
struct Field {
    word: Place,
    shift: Value,
}

impl Emitter<'_, '_> {
    /// `None` for any other place. Only the host's arrays are packed.
    pub(super) fn packed_element(&self, place: &Place) -> Option<PackedElement> {
        let (Root::Memory(array @ Memory::Array(_)), [Step::Index(index)], Type::Small(small)) =
            (&place.root, &place.steps[..], &place.ty)
        else {
            return None;
        };
        Some(PackedElement { array: *array, index: index.clone(), small: *small })
    }

    fn field_of(&mut self, PackedElement { array, index, small }: PackedElement) -> Field {
        let function = format!(
            "// An index past the end stays past the end, even within the last word.\n\
             fn {OWN_NAME}(index: u32, length: i32, per_word: u32) -> i32 {{\n\
             return i32(select(index, index / per_word, index < u32(length)));\n}}"
        );
        let function = self.module.declare(Section::Functions, "word_of", &function);
        let mut index = Value::call("u32", &[self.opaque(index)]);
        self.pin_all(vec![&mut index]);
        let per_word = Value::uint(32 / small.bits());
        let word = Value::call(&function, &[index.clone(), self.length(array, None), per_word.clone()]);
        let position = Value::binary(BinaryOp::Remainder, &index, &per_word);
        Field {
            word: Place::new(Root::Memory(array), &Type::UINT).step(Step::Index(word), Type::UINT),
            shift: Value::binary(BinaryOp::Multiply, &position, &Value::uint(small.bits())),
        }
    }

    fn load_word(&mut self, word: &Place, span: Span) -> Value {
        let mut value = self.reference(word);
        if self.form_of(word) == Form::Atomic {
            value = Value::call("atomicLoad", &[value.unary("&")]);
        }
        value.marked(Role::Expression, span)
    }

    pub(super) fn load_packed(&mut self, element: PackedElement, span: Span) -> Value {
        let small = element.small;
        let Field { word, shift } = self.field_of(element);
        let word = self.load_word(&word, span);
        let extract = |word: Value| Value::call("extractBits", &[word, shift, Value::uint(small.bits())]);
        match small {
            Small::Half => Value::call("unpack2x16float", &[extract(word)]).dot("x"),
            Small::Sbyte | Small::Short => extract(Value::call("bitcast<i32>", &[word])),
            Small::Byte | Small::Ushort => Value::call("i32", &[extract(word)]),
        }
    }

    pub(super) fn store_packed(&mut self, element: PackedElement, value: Value, span: Span) {
        let small = element.small;
        let value = self.opaque(value);
        let mut bits = match small {
            Small::Half => Value::call("pack2x16float", &[Value::call("vec2f", &[value])]),
            _ => Value::call("bitcast<u32>", &[value]),
        };
        self.pin_all(vec![&mut bits]);
        let Field { word, shift } = self.field_of(element);
        self.for_writing(&word, true);

        // Its ones are set, and then its zeros. So threads that store the same value leave that value.
        let count = Value::uint(small.bits());
        for (operation, neighbours) in [("atomicOr", 0), ("atomicAnd", u32::MAX)] {
            let operand = Value::call(
                "insertBits",
                &[Value::uint(neighbours), bits.clone(), shift.clone(), count.clone()],
            );
            let store = Value::call(operation, &[self.reference(&word).unary("&"), operand]);
            self.line(text::marked(Role::Expression, span, &format!("{};", store.text)));
        }
    }
}
