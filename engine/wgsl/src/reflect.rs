//! What a module asks of whoever launches it.

use std::collections::BTreeSet;

use warpscope_base::finding::Finding;
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::{Entry, Override, Reflection, ResourceVariable, Slot, SlotKind};
use warpscope_base::shader::Shader;
use warpscope_base::texture::Format;
use warpscope_wgsl_typed::ir::{self, AddressSpace, Module, ResourceBinding, TextureClass, VariableId};

use crate::checked::valid;
use crate::layout::{Layouts, scalar};
use crate::places::Places;

/// Checks a shader and says what it asks of a launch. Overrides may still be missing, and the simulator may lack
/// something that it uses.
pub fn reflect(shader: &Shader) -> Result<Reflection, Vec<Finding>> {
    let checked = valid(shader)?;
    let module = &checked.module;
    let places = checked.places(shader);
    let mut layouts = Layouts::new(places);

    let mut reflection = Reflection { enabled: module.enabled.clone(), ..Reflection::default() };
    let is_enabled = |extension: &str| module.enabled.iter().any(|enabled| enabled == extension);
    reflection.uses_f16 = is_enabled("f16");
    reflection.uses_subgroups = is_enabled("subgroups");

    // For each variable of the module, its index among the reflection's resources.
    let mut resources = vec![None; module.variables.len()];
    let slots = checked.slots();
    for id in in_source_order(module) {
        let Some(slot) = slots[id.0] else { continue };
        let variable = module.variable(id);
        resources[id.0] = Some(reflection.resources.len());
        reflection.resources.push(ResourceVariable {
            name: variable.name.text.clone(),
            span: places.span(variable.name.range).unwrap_or_default(),
            slot,
            ty: layouts.of(&variable.ty),
            is_immediate: variable.space == AddressSpace::Immediate,
        });
    }

    for (id, stage) in module.compute_entries() {
        let reach = module.reach(id);
        for &used in &reach.variables {
            if module.variable(used).binding.is_some() && slots[used.0].is_none() {
                return Err(Finding::internal("every format that WGSL names can be bound").into());
            }
        }
        reflection.uses_subgroups |= reach.functions.iter().any(|&id| module.function(id).calls_subgroups);

        let function = module.function(id);
        let mut writes = resource_indices(&function.writes, &resources);
        writes.retain(|&index| reflection.resources[index].slot.kind.is_writable());
        reflection.entries.push(Entry {
            name: function.name.text.clone(),
            span: places.span(function.name.range).unwrap_or_default(),
            group_size: stage.workgroup_size,
            shared_bytes: shared_bytes(module, &reach.variables),
            uses: resource_indices(&reach.variables, &resources),
            writes,
            subgroup_size: stage.subgroup_size,
        });
    }

    reflection.overrides = overrides(module, places);
    let mut structs: Vec<&ir::Type> = module.structs.iter().collect();
    structs
        .sort_by_key(|ty| if let ir::Type::Struct(declared) = ty { Some(declared.name.range) } else { None });
    reflection.structs = structs.into_iter().filter_map(|ty| layouts.of(ty)).collect();
    Ok(reflection)
}

fn in_source_order(module: &Module) -> Vec<VariableId> {
    let mut ids: Vec<VariableId> = (0..module.variables.len()).map(VariableId).collect();
    ids.sort_by_key(|&id| module.variable(id).name.range);
    ids
}

fn resource_indices<'a>(
    variables: impl IntoIterator<Item = &'a VariableId>,
    resources: &[Option<usize>],
) -> Vec<usize> {
    let mut indices: Vec<usize> = variables.into_iter().filter_map(|id| resources[id.0]).collect();
    indices.sort_unstable();
    indices
}

/// WebGPU counts each workgroup variable as a multiple of 16 bytes.
pub(crate) fn shared_bytes(module: &Module, used: &BTreeSet<VariableId>) -> u32 {
    let variables = used.iter().map(|&id| module.variable(id));
    variables
        .filter(|variable| variable.space == AddressSpace::Workgroup)
        .map(|variable| variable.ty.size().checked_next_multiple_of(16).unwrap_or(u32::MAX))
        .fold(0, u32::saturating_add)
}

fn overrides(module: &Module, places: Places) -> Vec<Override> {
    let mut declared: Vec<&ir::Override> = module.overrides.iter().collect();
    declared.sort_by_key(|declared| declared.name.range);
    let describe = |declared: &ir::Override| Override {
        name: declared.name.text.clone(),
        span: places.span(declared.name.range).unwrap_or_default(),
        id: declared.id,
        scalar: scalar(declared.scalar),
        has_default: declared.has_initializer,
        default: declared.default.map(ir::Number::to_f64),
    };
    declared.into_iter().map(describe).collect()
}

/// The texture that a launch gives for one of this type. Only rendering can fill a multisampled texture, so its
/// samples are the layers of an array. Only a video can fill an external one, so it is a plain picture.
pub(crate) fn as_launched(texture: ir::TextureType) -> ir::TextureType {
    let (dimension, class) = match texture.class {
        TextureClass::Multisampled(channel) => (ir::Dimension::D2Array, TextureClass::Sampled(channel)),
        TextureClass::DepthMultisampled => (ir::Dimension::D2Array, TextureClass::Depth),
        TextureClass::External => (ir::Dimension::D2, TextureClass::Sampled(ir::Scalar::F32)),
        _ => return texture,
    };
    ir::TextureType { dimension, class }
}

/// Whether a launch binds it as something other than what it is declared as.
pub(crate) fn has_stand_in(variable: &ir::Variable) -> bool {
    match variable.ty {
        ir::Type::Texture(texture) => as_launched(texture) != texture,
        _ => variable.space == AddressSpace::Immediate,
    }
}

/// Where and how each variable of a module is bound. A `var<immediate>` becomes a uniform at a free binding.
pub(crate) fn slots(module: &Module) -> Vec<Option<Slot>> {
    let mut free = free_bindings(module);
    let mut slots = vec![None; module.variables.len()];
    for id in in_source_order(module) {
        let variable = module.variable(id);
        let place = if variable.space == AddressSpace::Immediate { free.next() } else { variable.binding };
        if let (Some(ResourceBinding { group, binding }), Some(kind)) = (place, slot_kind(variable)) {
            slots[id.0] = Some(Slot { group, binding, kind });
        }
    }
    slots
}

/// Those of group 0 that no variable declares, the lowest first.
pub(crate) fn free_bindings(module: &Module) -> impl Iterator<Item = ResourceBinding> {
    let taken: BTreeSet<ResourceBinding> =
        module.variables.iter().filter_map(|variable| variable.binding).collect();
    (0..u32::MAX)
        .map(|binding| ResourceBinding { group: 0, binding })
        .filter(move |free| !taken.contains(free))
}

fn slot_kind(variable: &ir::Variable) -> Option<SlotKind> {
    match (variable.space, &variable.ty) {
        (AddressSpace::Uniform | AddressSpace::Immediate, _) => Some(SlotKind::Uniform),
        (AddressSpace::Storage, _) => Some(SlotKind::Storage { writable: variable.access.can_write() }),
        (_, &ir::Type::Sampler { comparison }) => Some(SlotKind::Sampler { comparison }),
        (_, &ir::Type::Texture(texture)) => texture_slot(texture),
        _ => None,
    }
}

fn texture_slot(texture: ir::TextureType) -> Option<SlotKind> {
    let ir::TextureType { dimension, class } = as_launched(texture);
    Some(match class {
        TextureClass::Sampled(channel) | TextureClass::Multisampled(channel) => {
            SlotKind::Texture { dimension, scalar: scalar(channel), depth: false }
        }
        TextureClass::External => SlotKind::Texture { dimension, scalar: Scalar::F32, depth: false },
        TextureClass::Depth | TextureClass::DepthMultisampled => {
            SlotKind::Texture { dimension, scalar: Scalar::F32, depth: true }
        }
        TextureClass::Storage { format, access, .. } => SlotKind::StorageTexture {
            dimension,
            format: Format::named(format)?,
            readable: access.can_read(),
            writable: access.can_write(),
            atomic: access == ir::Access::Atomic,
        },
    })
}
