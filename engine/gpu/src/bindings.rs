//! Binds a dispatch's resources: their layouts, their bind groups, and the uniform slots for its constants.

use std::collections::HashMap;
use std::rc::Rc;

use warpscope_base::command::{Binding, Command, Dispatch, Resource};
use warpscope_base::layout::Scalar;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::{Filter, TextureInfo};
use wgpu::{BindingType, BufferUsages as Usage, SamplerBindingType, StorageTextureAccess, TextureSampleType};

use crate::context::{Context, Object};
use crate::pipeline::Pipeline;
use crate::texture;

/// WebGPU's alignment of a uniform's offset.
const SLOT_WORDS: usize = 64;
const CACHED_BIND_GROUPS: usize = 4096;

/// By the id of a pipeline, and what is bound to it.
pub(crate) type BindGroupCache = HashMap<(u64, Vec<BoundKey>), Rc<[wgpu::BindGroup]>>;

/// A dispatch's constants differ only by a dynamic offset, so a key holds their size and not their words.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum BoundKey {
    Constants(usize),
    Other(Resource),
}

pub(crate) fn layout_entry(
    binding: &Binding,
    bound: Option<TextureInfo>,
    features: wgpu::Features,
) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty| BindingType::Buffer {
        ty,
        has_dynamic_offset: matches!(binding.resource, Resource::Constants(_)),
        min_binding_size: None,
    };
    let ty = match binding.slot.kind {
        SlotKind::Uniform => buffer(wgpu::BufferBindingType::Uniform),
        SlotKind::Storage { writable } => buffer(wgpu::BufferBindingType::Storage { read_only: !writable }),
        SlotKind::Texture { dimension, scalar, depth } => BindingType::Texture {
            sample_type: if depth { TextureSampleType::Depth } else { sample_type(scalar, bound, features) },
            view_dimension: texture::view_dimension(dimension),
            multisampled: false,
        },
        SlotKind::StorageTexture { dimension, format, readable, writable, atomic } => {
            BindingType::StorageTexture {
                access: match (readable, writable) {
                    _ if atomic => StorageTextureAccess::Atomic,
                    (true, true) => StorageTextureAccess::ReadWrite,
                    (true, false) => StorageTextureAccess::ReadOnly,
                    (false, _) => StorageTextureAccess::WriteOnly,
                },
                format: texture::format(format),
                view_dimension: texture::view_dimension(dimension),
            }
        }
        SlotKind::Sampler { comparison: true } => BindingType::Sampler(SamplerBindingType::Comparison),
        SlotKind::Sampler { comparison: false } => BindingType::Sampler(sampler_type(&binding.resource)),
    };
    wgpu::BindGroupLayoutEntry {
        binding: binding.slot.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty,
        count: None,
    }
}

/// WGSL does not say whether a float texture will be filtered, so the layout allows it wherever the format does.
fn sample_type(scalar: Scalar, bound: Option<TextureInfo>, features: wgpu::Features) -> TextureSampleType {
    match scalar {
        Scalar::U32 | Scalar::U64 => TextureSampleType::Uint,
        Scalar::I32 => TextureSampleType::Sint,
        _ => {
            let offered =
                bound.and_then(|info| texture::format(info.format).sample_type(None, Some(features)));
            TextureSampleType::Float {
                filterable: offered == Some(TextureSampleType::Float { filterable: true }),
            }
        }
    }
}

fn sampler_type(resource: &Resource) -> SamplerBindingType {
    let Resource::Sampler(sampler) = resource else { return SamplerBindingType::NonFiltering };
    if [sampler.mag_filter, sampler.min_filter, sampler.mipmap_filter].contains(&Filter::Linear) {
        SamplerBindingType::Filtering
    } else {
        SamplerBindingType::NonFiltering
    }
}

/// The binding of a dispatch that holds constants, and their words.
pub(crate) fn constants(dispatch: &Dispatch) -> Option<(&Binding, &[u32])> {
    dispatch.bindings.iter().find_map(|binding| match &binding.resource {
        Resource::Constants(words) => Some((binding, &**words)),
        _ => None,
    })
}

pub(crate) fn slot_words(words: &[u32]) -> usize {
    words.len().max(1).next_multiple_of(SLOT_WORDS)
}

/// Gives each dispatch its own slot, since a queue's write lands before the whole submit.
pub(crate) fn upload_constants(context: &mut Context, commands: &[Command]) {
    let mut slots = Vec::new();
    for command in commands {
        if let Command::Dispatch(dispatch) = command
            && let Some((_, words)) = constants(dispatch)
        {
            let end = slots.len() + slot_words(words);
            slots.extend(words);
            slots.resize(end, 0u32);
        }
    }

    let bytes = slots.len() as u64 * 4;
    if bytes > context.constants.as_ref().map_or(0, wgpu::Buffer::size) {
        let size = bytes.next_power_of_two().max(1 << 16);
        context.constants = Some(context.gpu.new_buffer(
            "arguments",
            size,
            Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST,
        ));
        context.bind_groups.clear();
    }
    if bytes > 0
        && let Some(buffer) = &context.constants
    {
        context.gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&slots));
    }
}

pub(crate) fn bind_groups(
    context: &mut Context,
    dispatch: &Dispatch,
    pipeline: &Pipeline,
) -> Rc<[wgpu::BindGroup]> {
    let bound = |binding: &Binding| match &binding.resource {
        Resource::Constants(words) => BoundKey::Constants(slot_words(words)),
        other => BoundKey::Other(other.clone()),
    };
    let key = (pipeline.id, dispatch.bindings.iter().map(bound).collect());
    if let Some(groups) = context.bind_groups.get(&key) {
        return groups.clone();
    }

    let groups: Rc<[_]> = (0..)
        .zip(&pipeline.groups)
        .map(|(index, layout)| bind_group(context, dispatch, index, layout))
        .collect();
    if context.bind_groups.len() >= CACHED_BIND_GROUPS {
        context.bind_groups.clear();
    }
    context.bind_groups.insert(key, groups.clone());
    groups
}

/// A resource that does not exist is left out, and wgpu then reports the binding.
fn bind_group(
    context: &Context,
    dispatch: &Dispatch,
    index: u32,
    layout: &wgpu::BindGroupLayout,
) -> wgpu::BindGroup {
    let bindings = dispatch.bindings.iter().filter(|binding| binding.slot.group == index);
    let held: Vec<_> = bindings
        .filter_map(|binding| Some((binding.slot.binding, hold(context, dispatch, binding)?)))
        .collect();
    let entries = held.iter().map(|(binding, held)| wgpu::BindGroupEntry {
        binding: *binding,
        resource: match held {
            Held::Buffer(buffer) => wgpu::BindingResource::Buffer(buffer.clone()),
            Held::View(view) => wgpu::BindingResource::TextureView(view),
            Held::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        },
    });
    let descriptor = wgpu::BindGroupDescriptor {
        label: Some(&dispatch.name),
        layout,
        entries: &entries.collect::<Vec<_>>(),
    };
    context.gpu.device.create_bind_group(&descriptor)
}

/// Owns what a bind group's entry only borrows.
enum Held<'a> {
    Buffer(wgpu::BufferBinding<'a>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

fn hold<'a>(context: &'a Context, dispatch: &Dispatch, binding: &Binding) -> Option<Held<'a>> {
    Some(match &binding.resource {
        Resource::Buffer(id) => Held::Buffer(context.buffer(*id)?.as_entire_buffer_binding()),
        Resource::Part { buffer, offset, bytes } => Held::Buffer(wgpu::BufferBinding {
            buffer: context.buffer(*buffer)?,
            offset: (*offset).into(),
            size: wgpu::BufferSize::new((*bytes).into()),
        }),
        Resource::Constants(words) => Held::Buffer(wgpu::BufferBinding {
            size: wgpu::BufferSize::new(slot_words(words) as u64 * 4),
            ..context.constants.as_ref()?.as_entire_buffer_binding()
        }),
        Resource::Sampler(sampler) => Held::Sampler(texture::sampler(&context.gpu.device, sampler)),
        Resource::Texture { buffer, view } => {
            let Object::Texture(object, info) = context.objects.get(buffer)? else { return None };
            let dimension = binding.slot.kind.dimension()?;
            let is_storage = matches!(binding.slot.kind, SlotKind::StorageTexture { .. });
            // WebGPU lets a dispatch read one level and write another only through views that are apart.
            let is_written = dispatch.written_buffers().any(|written| written == *buffer);
            Held::View(object.create_view(&wgpu::TextureViewDescriptor {
                format: view.format.map(texture::format),
                dimension: Some(texture::view_dimension(dimension)),
                // An sRGB view cannot have its texture's use as storage.
                usage: (!is_storage).then_some(wgpu::TextureUsages::TEXTURE_BINDING),
                base_mip_level: view.level,
                mip_level_count: if is_storage { Some(1) } else { view.levels.or(is_written.then_some(1)) },
                base_array_layer: view.layer,
                array_layer_count: Some(view.layer_range(info, dimension).len() as u32),
                ..Default::default()
            }))
        }
    })
}
