//! Declares the module's variables.

use warpscope_base::invariant;
use warpscope_base::reflection::{Slot, SlotKind};
use warpscope_wgsl_typed::ir::{AddressSpace, Scalar, StructType, Type, Variable, VariableId};

use super::DeviceResource;
use super::writer::Writer;

/// What arrays and structs in a uniform are aligned to, without `uniform_buffer_standard_layout`.
const UNIFORM_ALIGNMENT: u32 = 16;

impl Writer<'_> {
    pub fn variable_name(&mut self, id: VariableId) -> String {
        if let Some(name) = self.declared.variables.get(&id) {
            return name.clone();
        }
        let variable = self.module.variable(id);
        let user = std::mem::replace(&mut self.origin, variable.name.range);
        let head = match variable.space {
            AddressSpace::Function | AddressSpace::Private => "var<private>".into(),
            AddressSpace::Workgroup => "var<workgroup>".into(),
            _ => self.resource_head(id, variable),
        };
        let ty = match variable.ty {
            Type::Buffer(length) => self.words_type(id, length),
            _ if self.is_uniform_of_rows(variable) => {
                format!("array<vec4<u32>, {}>", variable.ty.size() / UNIFORM_ALIGNMENT)
            }
            _ => self.type_name(&variable.ty),
        };
        let name = self.fresh_name(&variable.name.text);
        self.declare(format!("{head} {name}: {ty};"));
        self.origin = user;
        self.declared.variables.insert(id, name.clone());
        name
    }

    fn resource_head(&mut self, id: VariableId, variable: &Variable) -> String {
        let Some(slot) = self.slots[id.0] else {
            invariant::broken("every resource has a slot");
            return "var".into();
        };
        let kind = match slot.kind {
            SlotKind::Uniform if self.is_uniform_of_rows(variable) => SlotKind::Uniform,
            // Read-only storage has the layout that the shader gave it, on every device.
            SlotKind::Uniform
                if !has_uniform_layout(&variable.ty) || self.holds_emulated_vector(&variable.ty) =>
            {
                SlotKind::Storage { writable: false }
            }
            // Browsers want an atomic to be writable, even if it is only read.
            SlotKind::Storage { .. } if variable.ty.holds(&|part| matches!(part, Type::Atomic(_))) => {
                SlotKind::Storage { writable: true }
            }
            kind => kind,
        };
        self.resources.push(DeviceResource::new(self.shader, variable, Slot { kind, ..slot }));
        let space = match kind {
            SlotKind::Uniform => "<uniform>",
            SlotKind::Storage { writable: false } => "<storage, read>",
            SlotKind::Storage { writable: true } => "<storage, read_write>",
            _ => "",
        };
        format!("@group({}) @binding({}) var{space}", slot.group, slot.binding)
    }
}

/// Whether every compiler takes it in a uniform.
fn has_uniform_layout(ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => {
            element.stride().is_multiple_of(UNIFORM_ALIGNMENT) && has_uniform_layout(element)
        }
        Type::Struct(structure) => {
            (0..structure.members.len()).all(|index| member_fits_uniform(structure, index))
        }
        Type::Matrix { scalar, .. } => *scalar == Scalar::F32,
        Type::Buffer(_) => false,
        _ => true,
    }
}

fn member_fits_uniform(structure: &StructType, index: usize) -> bool {
    let member = &structure.members[index];
    let is_aligned = |offset: u32| offset.is_multiple_of(UNIFORM_ALIGNMENT);
    let is_placed_well = match &member.ty {
        Type::Array { .. } => is_aligned(member.offset),
        Type::Struct(inner) => {
            let room = structure.members.get(index + 1).map_or(u32::MAX, |next| next.offset - member.offset);
            is_aligned(member.offset) && inner.size.div_ceil(UNIFORM_ALIGNMENT) <= room / UNIFORM_ALIGNMENT
        }
        _ => true,
    };
    is_placed_well && has_uniform_layout(&member.ty)
}
