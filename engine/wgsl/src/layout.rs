//! The typed module's types and numbers, as they lie in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use warpscope_base::layout::{Member, Scalar, StructType, Type};
use warpscope_wgsl_typed::ir;

use crate::places::Places;

/// An abstract one gets the type that it has where nothing asks for another.
pub fn scalar(scalar: ir::Scalar) -> Scalar {
    match scalar {
        ir::Scalar::Bool => Scalar::Bool,
        ir::Scalar::I32 | ir::Scalar::AbstractInt => Scalar::I32,
        ir::Scalar::U32 => Scalar::U32,
        ir::Scalar::F32 | ir::Scalar::AbstractFloat => Scalar::F32,
        ir::Scalar::F16 => Scalar::F16,
        ir::Scalar::I64 => Scalar::I64,
        ir::Scalar::U64 => Scalar::U64,
        ir::Scalar::F64 => Scalar::F64,
    }
}

pub fn bits(scalar: Scalar, number: ir::Number) -> u64 {
    match number {
        ir::Number::Bool(value) => value.into(),
        ir::Number::Integer(value) => scalar.wrap(value),
        ir::Number::Float(value) => scalar.bits(value),
    }
}

/// Converts types, and each struct only once.
pub struct Layouts<'a> {
    places: Places<'a>,
    /// By name.
    structs: BTreeMap<String, Type>,
}

impl<'a> Layouts<'a> {
    pub fn new(places: Places<'a>) -> Self {
        Self { places, structs: BTreeMap::new() }
    }

    /// `None` for what memory cannot hold: a pointer, a texture or a sampler.
    pub fn of(&mut self, ty: &ir::Type) -> Option<Type> {
        Some(match *ty {
            ir::Type::Scalar(held) => Type::Scalar(scalar(held)),
            ir::Type::Atomic(held) => Type::Atomic(scalar(held)),
            ir::Type::Vector { scalar: held, size } => Type::Vector { scalar: scalar(held), size },
            ir::Type::Matrix { scalar: held, columns, rows } => {
                Type::Matrix { scalar: scalar(held), columns, rows }
            }
            ir::Type::Array { ref element, length } => Type::array(self.of(element)?, length.count()),
            ir::Type::Struct(ref structure) => self.structure(structure)?,
            // It has no type of its own, so launches and debuggers see its words.
            ir::Type::Buffer(length) => Type::array(Type::U32, length.count().map(|bytes| bytes.div_ceil(4))),
            ir::Type::Pointer(_)
            | ir::Type::Reference(_)
            | ir::Type::Texture(_)
            | ir::Type::Sampler { .. } => {
                return None;
            }
        })
    }

    fn structure(&mut self, declared: &ir::StructType) -> Option<Type> {
        if let Some(known) = self.structs.get(&declared.name.text) {
            return Some(known.clone());
        }
        let mut members = Vec::new();
        for member in &declared.members {
            let ty = self.of(&member.ty)?;
            members.push(Member { name: member.name.text.clone(), ty, offset: member.offset });
        }
        let name = self.places.written_name(&declared.name.text).into();
        let structure = StructType { name, members, size: declared.size, align: declared.align };
        let ty = Type::Struct(Arc::new(structure));
        self.structs.insert(declared.name.text.clone(), ty.clone());
        Some(ty)
    }
}
