//! Spells types, and declares structs with their layout.

use warpscope_wgsl_typed::ir::{Access, Member, Scalar, StructType, TextureClass, TextureType, Type};

use super::needs;
use super::writer::{Writer, numbered_name};
use crate::reflect::as_launched;

impl Writer<'_> {
    pub fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array { element, length } => {
                let element = self.element_type_name(element);
                match length.count() {
                    Some(count) => format!("array<{element}, {count}>"),
                    None => format!("array<{element}>"),
                }
            }
            Type::Struct(structure) => self.struct_name(structure),
            Type::Texture(texture) => {
                self.need_features_of(ty);
                as_launched(*texture).to_string()
            }
            _ => self.emulated_type_name(ty).unwrap_or_else(|| {
                self.need_features_of(ty);
                ty.to_string()
            }),
        }
    }

    /// Of a type that holds no array or struct.
    pub fn need_features_of(&mut self, ty: &Type) {
        match *ty {
            Type::Matrix { scalar, .. }
            | Type::Texture(TextureType { class: TextureClass::Storage { scalar, .. }, .. })
                if self.emulates(scalar) =>
            {
                self.cannot_emulate(scalar, &ty.to_string());
            }
            Type::Scalar(scalar) | Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => {
                match scalar {
                    Scalar::F16 => self.need(needs::F16, scalar.name()),
                    Scalar::F64 => self.need(needs::F64, scalar.name()),
                    Scalar::I64 | Scalar::U64 => self.need(needs::INT64, scalar.name()),
                    _ => {}
                }
            }
            Type::Atomic(Scalar::F32) => self.need(needs::FLOAT_ATOMICS, "atomic<f32>"),
            Type::Atomic(scalar @ (Scalar::I64 | Scalar::U64)) => {
                self.need(needs::INT64, scalar.name());
                self.need(needs::INT64_ATOMIC_MIN_MAX, &ty.to_string());
            }
            Type::Texture(TextureType { class: TextureClass::Storage { scalar, access, .. }, .. }) => {
                if scalar == Scalar::U64 {
                    self.need(needs::INT64_TEXTURE_ATOMICS, &ty.to_string());
                }
                if access == Access::Atomic {
                    self.need(needs::TEXTURE_ATOMICS, &ty.to_string());
                }
            }
            _ => {}
        }
    }

    /// Of the type that is written for it. naga forgets a struct's `@align` where that struct is a member of another.
    fn least_align(&self, ty: &Type) -> u32 {
        match ty {
            Type::Array { element, .. } => self.least_align(element),
            Type::Struct(structure) => {
                structure.members.iter().map(|member| self.least_align(&member.ty)).fold(1, u32::max)
            }
            _ => self.emulated_align(ty).unwrap_or(ty.align()),
        }
    }

    fn struct_name(&mut self, structure: &StructType) -> String {
        if let Some(name) = self.declared.structs.get(&structure.name.text) {
            return name.clone();
        }
        let aligns: Vec<u32> = structure.members.iter().map(|member| self.least_align(&member.ty)).collect();
        let mut members = Vec::new();
        for (index, member) in structure.members.iter().enumerate() {
            let attributes = layout_attributes(structure, index, &aligns);
            members.push(format!(
                "{attributes}{}: {}",
                member_name(member, index),
                self.type_name(&member.ty)
            ));
        }
        let name = self.fresh_name(&structure.name.text);
        self.declare(format!("struct {name} {{ {} }}", members.join(", ")));
        self.declared.structs.insert(structure.name.text.clone(), name.clone());
        name
    }
}

pub fn member_name(member: &Member, index: usize) -> String {
    numbered_name(&member.name.text, index)
}

/// What gives the struct its alignment, and puts the next member or the struct's end where the shader has it. `aligns`
/// are those that the members are sure to get.
fn layout_attributes(structure: &StructType, index: usize, aligns: &[u32]) -> String {
    let mut attributes = String::new();
    if index == 0 && aligns.iter().all(|&align| align < structure.align) {
        attributes += &format!("@align({}) ", structure.align);
    }

    let member = &structure.members[index];
    let (next_offset, next_align) = match structure.members.get(index + 1) {
        Some(next) => (next.offset, aligns[index + 1]),
        None => (structure.size, structure.align),
    };
    let natural_offset = member.offset.saturating_add(member.ty.size()).checked_next_multiple_of(next_align);
    if natural_offset.is_some_and(|natural| natural < next_offset) {
        attributes += &format!("@size({}) ", next_offset - member.offset);
    }
    attributes
}
