//! References, pointers, textures and samplers. The text holds none as a value: each is followed back to its variable,
//! and spelt from there at every use.

use warpscope_base::invariant::{self, OrBroken};
use warpscope_wgsl_typed::ir::{
    Callee, Expression, ExpressionKind, Length, Number, Scalar, Type, VariableId,
};

use super::expressions::Value;
use super::statements::Meaning;
use super::types::member_name;
use super::views::Bytes;
use super::writer::Writer;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Path(Root, Vec<Step>),
    /// A `buffer`, or a part of one.
    Bytes(Bytes),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(VariableId),
    /// A function's variable, or what a parameter points to.
    Local {
        reference: String,
        type_name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// With its dot or its brackets.
    Member(String),
    Index(Value),
}

impl Place {
    pub fn local(reference: String, type_name: String) -> Self {
        Self::Path(Root::Local { reference, type_name }, Vec::new())
    }

    /// The values that say which part of its variable it is.
    pub fn indices(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Path(_, steps) => steps
                .iter_mut()
                .filter_map(|step| if let Step::Index(index) = step { Some(index) } else { None })
                .collect(),
            Self::Bytes(bytes) => vec![&mut bytes.start, &mut bytes.end],
        }
    }
}

/// Whether an expression of this type is a place, and not a value.
pub fn is_place(ty: &Type) -> bool {
    matches!(ty, Type::Pointer(_) | Type::Reference(_) | Type::Texture(_) | Type::Sampler { .. })
}

/// What a pointer or a reference sees, or else the type itself.
pub fn seen_type(ty: &Type) -> &Type {
    ty.view().map_or(ty, |view| &view.ty)
}

pub fn component_name(index: u8) -> char {
    ['x', 'y', 'z', 'w'][usize::from(index)]
}

impl Writer<'_> {
    /// What follows a struct or a vector, to pick a part.
    pub fn part_suffix(&self, whole: &Type, index: u32) -> String {
        match whole {
            Type::Struct(structure) => {
                format!(".{}", member_name(&structure.members[index as usize], index as usize))
            }
            _ if self.emulated_scalar(whole).is_some() => format!("[{index}u]"),
            _ => format!(".{}", component_name(index as u8)),
        }
    }

    pub fn place(&mut self, expression: &Expression) -> Place {
        match &expression.kind {
            ExpressionKind::Variable(id) => match self.module.variable(*id).ty {
                Type::Buffer(length) => Place::Bytes(self.whole_buffer(*id, length)),
                ref ty if self.is_uniform_of_rows(self.module.variable(*id)) => {
                    Place::Bytes(self.whole_buffer(*id, Length::Fixed(ty.size())))
                }
                _ => Place::Path(Root::Global(*id), Vec::new()),
            },
            ExpressionKind::Local(id) => match &self.body.locals[id.0] {
                Some(Meaning::Place(place)) => place.clone(),
                _ => nowhere(),
            },
            ExpressionKind::AddressOf(inner) | ExpressionKind::Dereference(inner) => self.place(inner),
            ExpressionKind::Member { base, index } => {
                let whole = self.place(base);
                self.member(whole, seen_type(&base.ty), *index)
            }
            ExpressionKind::Index { base, index } => self.element(base, index, seen_type(&expression.ty)),
            ExpressionKind::Call(call) if matches!(call.callee, Callee::Builtin(_)) => {
                Place::Bytes(self.view(&call.arguments, seen_type(&expression.ty)))
            }
            _ => nowhere(),
        }
    }

    /// A place that stays the same whatever is written later.
    pub fn pinned_place(&mut self, expression: &Expression) -> Place {
        let mut place = self.place(expression);
        for index in place.indices() {
            *index = self.pinned(index.clone());
        }
        place
    }

    /// A struct's member, or a vector's component.
    pub fn member(&mut self, mut place: Place, whole: &Type, index: u32) -> Place {
        match &mut place {
            Place::Path(_, steps) => steps.push(Step::Member(self.part_suffix(whole, index))),
            Place::Bytes(bytes) => {
                let offset = Value::unsigned(super::views::part_offset(whole, index));
                bytes.start = self.arithmetic(bytes.start.clone(), "+", offset);
            }
        }
        place
    }

    fn element(&mut self, base: &Expression, index: &Expression, element: &Type) -> Place {
        let mut place = self.place(base);
        let index = self.index(index, seen_type(&base.ty));
        match &mut place {
            Place::Path(_, steps) => {
                steps.push(Step::Index(index));
                let unpadding = self.unpadding(seen_type(&base.ty));
                if !unpadding.is_empty() {
                    steps.push(Step::Member(unpadding.into()));
                }
            }
            Place::Bytes(bytes) => {
                let offset = self.arithmetic(index, "*", Value::unsigned(element.stride()));
                bytes.start = self.arithmetic(bytes.start.clone(), "+", offset);
            }
        }
        place
    }

    /// As a `u32`. It is a constant only where it is in range.
    pub fn index(&mut self, index: &Expression, whole: &Type) -> Value {
        self.index_below(whole.part_count().unwrap_or(u32::MAX), index)
    }

    pub fn index_below(&mut self, count: u32, index: &Expression) -> Value {
        let known = index.constant().and_then(|constant| constant.number()).and_then(Number::integer);
        match known.and_then(|known| u32::try_from(known).ok()) {
            Some(known) if known < count => Value::unsigned(known),
            _ => self.hidden_unsigned(index),
        }
    }

    /// An integer, as a `u32` that the compiler does not know.
    pub fn hidden_unsigned(&mut self, integer: &Expression) -> Value {
        let value = self.value(integer);
        if self.emulated_scalar(&integer.ty).is_some() {
            return self.emulated_index(value);
        }
        let value = self.hidden(value);
        if integer.ty.scalar() == Some(Scalar::U32) {
            return value;
        }
        self.operation(format!("u32({value})"), &[value])
    }

    /// A reference, a texture or a sampler. Bytes have no such spelling.
    pub fn spelt(&mut self, place: &Place) -> Value {
        let Place::Path(root, steps) = place else {
            invariant::broken("a view of a buffer is only loaded, stored and measured");
            return Value::unsigned(0);
        };
        let mut text = match root {
            Root::Global(id) => self.variable_name(*id),
            Root::Local { reference, .. } => reference.clone(),
        };
        let mut depth = 0;
        for step in steps {
            match step {
                Step::Member(suffix) => text += suffix,
                Step::Index(index) => {
                    text += &format!("[{index}]");
                    depth = depth.max(index.depth);
                }
            }
        }
        Value { depth: depth + steps.len(), ..Value::unchanging(text) }
    }

    pub fn load(&mut self, place: &Place, ty: &Type) -> Value {
        let loaded = match place {
            Place::Path(..) => {
                let reference = self.spelt(place);
                self.operation(reference.text.clone(), &[reference])
            }
            Place::Bytes(bytes) => self.load_bytes(bytes, ty),
        };
        if self.body.pins_loads { self.pinned(loaded) } else { loaded }
    }

    pub fn store(&mut self, place: &Place, ty: &Type, value: &Value) {
        match place {
            Place::Path(..) => {
                let reference = self.spelt(place);
                self.line(format!("{reference} = {value};"));
            }
            Place::Bytes(bytes) => self.store_bytes(bytes, ty, value),
        }
    }
}

fn nowhere() -> Place {
    None.or_broken_with("a reference leads back to a variable", || Place::local(String::new(), String::new()))
}
