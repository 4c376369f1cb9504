//! The types that stand for emulated ones. An array of word pairs has a vector's size, but not its alignment. So a
//! struct pads the member before it, and a vector of three is padded where it is an array's element.

use warpscope_wgsl_typed::ir::{AddressSpace, Type, Variable};

use super::WORDS;
use crate::plain::expressions::Value;
use crate::plain::writer::Writer;

const PADDED_VECTOR: &str = "PaddedVector";

impl Writer<'_> {
    /// Of a type that holds no array or struct.
    pub fn emulated_type_name(&mut self, ty: &Type) -> Option<String> {
        match *ty {
            Type::Scalar(scalar) if self.emulates(scalar) => Some(WORDS.into()),
            Type::Vector { scalar, size } if self.emulates(scalar) => Some(format!("array<{WORDS}, {size}>")),
            Type::Atomic(scalar) if self.emulates(scalar) => Some(self.included("WideAtomic")),
            _ => None,
        }
    }

    fn included(&mut self, name: &str) -> String {
        self.include(name);
        name.into()
    }

    fn is_emulated_vector(&self, ty: &Type) -> bool {
        matches!(*ty, Type::Vector { scalar, .. } if self.emulates(scalar))
    }

    /// Of what [`Self::emulated_type_name`] gives, where that is less than it should be.
    pub fn emulated_align(&self, ty: &Type) -> Option<u32> {
        match *ty {
            Type::Vector { scalar, .. } if self.emulates(scalar) => Some(8),
            Type::Atomic(scalar) if self.emulates(scalar) => Some(4),
            _ => None,
        }
    }

    fn is_padded(&self, element: &Type) -> bool {
        self.is_emulated_vector(element) && element.size() < element.stride()
    }

    pub fn element_type_name(&mut self, element: &Type) -> String {
        if self.is_padded(element) { self.included(PADDED_VECTOR) } else { self.type_name(element) }
    }

    /// What follows an index into `whole`, to get past the padding.
    pub fn unpadding(&self, whole: &Type) -> &'static str {
        if matches!(whole, Type::Array { element, .. } if self.is_padded(element)) { ".vector" } else { "" }
    }

    /// A part as the constructor of `whole` takes it.
    pub fn padded(&mut self, whole: &Type, part: Value) -> Value {
        if self.unpadding(whole).is_empty() {
            return part;
        }
        Value { text: format!("{}({part})", self.included(PADDED_VECTOR)), ..part }
    }

    /// A uniform may hold no array of word pairs. Such a struct is declared as rows of four words, and read as a view is.
    pub fn is_uniform_of_rows(&self, variable: &Variable) -> bool {
        matches!(variable.space, AddressSpace::Uniform | AddressSpace::Immediate)
            && matches!(variable.ty, Type::Struct(_) | Type::Array { .. })
            && self.holds_emulated_vector(&variable.ty)
    }

    pub fn holds_emulated_vector(&self, ty: &Type) -> bool {
        self.emulation.is_some() && ty.holds(&|part| self.is_emulated_vector(part))
    }
}
