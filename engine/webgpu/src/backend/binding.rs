//! Samplers and bind groups.

use std::collections::BTreeMap;
use std::sync::Arc;

use warpscope_base::texture::{self, Address, Compare, Filter, Lod};
use wgpu_hal as hal;
use wgpu_types::{self as wgt, BindingType};

use super::{Buffer, Unused, View};
use crate::work::{Binding, Bound};

#[derive(Debug)]
pub struct Sampler(texture::Sampler);

impl Sampler {
    pub fn new(descriptor: &hal::SamplerDescriptor) -> Self {
        let filter = |is_linear| if is_linear { Filter::Linear } else { Filter::Nearest };
        Self(texture::Sampler {
            mag_filter: filter(descriptor.mag_filter == wgt::FilterMode::Linear),
            min_filter: filter(descriptor.min_filter == wgt::FilterMode::Linear),
            mipmap_filter: filter(descriptor.mipmap_filter == wgt::MipmapFilterMode::Linear),
            address: descriptor.address_modes.map(address),
            compare: descriptor.compare.map(compare),
            lod: [descriptor.lod_clamp.start, descriptor.lod_clamp.end].map(Lod::new),
            max_anisotropy: descriptor.anisotropy_clamp,
        })
    }
}

fn address(mode: wgt::AddressMode) -> Address {
    match mode {
        // A border needs a feature that the adapter does not offer.
        wgt::AddressMode::ClampToEdge | wgt::AddressMode::ClampToBorder => Address::ClampToEdge,
        wgt::AddressMode::Repeat => Address::Repeat,
        wgt::AddressMode::MirrorRepeat => Address::MirrorRepeat,
    }
}

fn compare(function: wgt::CompareFunction) -> Compare {
    use wgt::CompareFunction as Theirs;
    match function {
        Theirs::Never => Compare::Never,
        Theirs::Less => Compare::Less,
        Theirs::Equal => Compare::Equal,
        Theirs::LessEqual => Compare::LessEqual,
        Theirs::Greater => Compare::Greater,
        Theirs::NotEqual => Compare::NotEqual,
        Theirs::GreaterEqual => Compare::GreaterEqual,
        Theirs::Always => Compare::Always,
    }
}

/// By binding.
#[derive(Debug)]
pub struct BindGroupLayout(BTreeMap<u32, wgt::BindGroupLayoutEntry>);

impl BindGroupLayout {
    pub fn new(descriptor: &hal::BindGroupLayoutDescriptor) -> Self {
        Self(descriptor.entries.iter().map(|entry| (entry.binding, *entry)).collect())
    }
}

#[derive(Debug)]
pub struct PipelineLayout {
    /// Those that have any bindings.
    pub bind_groups: Vec<u32>,
}

impl PipelineLayout {
    pub fn new(descriptor: &hal::PipelineLayoutDescriptor<BindGroupLayout>) -> Self {
        let groups = (0..).zip(descriptor.bind_group_layouts);
        let filled = groups.filter(|(_, layout)| layout.is_some_and(|layout| !layout.0.is_empty()));
        Self { bind_groups: filled.map(|(index, _)| index).collect() }
    }
}

/// In the order of their bindings, which is that of their dynamic offsets too.
#[derive(Clone, Debug)]
pub struct BindGroup(Arc<[Entry]>);

#[derive(Debug)]
struct Entry {
    binding: u32,
    resource: Bound,
    has_dynamic_offset: bool,
    is_writable_in_compute: bool,
}

pub type BindGroupDescriptor<'a> =
    hal::BindGroupDescriptor<'a, BindGroupLayout, Buffer, Sampler, View, Unused>;

impl BindGroup {
    /// `None` where it holds what the adapter does not offer.
    pub fn new(descriptor: &BindGroupDescriptor) -> Option<Self> {
        let entries = descriptor.entries.iter().map(|entry| Entry::new(descriptor, entry));
        entries.collect::<Option<_>>().map(Self)
    }

    pub fn bindings(&self, group: u32, dynamic_offsets: &[u32]) -> impl Iterator<Item = Binding> {
        let mut dynamic_offsets = dynamic_offsets.iter();
        self.0.iter().map(move |entry| {
            let mut resource = entry.resource.clone();
            if entry.has_dynamic_offset
                && let (Bound::Buffer { offset, .. }, Some(more)) = (&mut resource, dynamic_offsets.next())
            {
                *offset += more;
            }
            Binding { group, binding: entry.binding, resource }
        })
    }

    pub fn writable_bindings(&self, group: u32, dynamic_offsets: &[u32]) -> impl Iterator<Item = Binding> {
        let all = self.bindings(group, dynamic_offsets).zip(self.0.iter());
        all.filter(|(_, entry)| entry.is_writable_in_compute).map(|(binding, _)| binding)
    }
}

impl Entry {
    fn new(descriptor: &BindGroupDescriptor, entry: &hal::BindGroupEntry) -> Option<Self> {
        let index = entry.resource_index as usize;
        let wgt::BindGroupLayoutEntry { ty, visibility, .. } = descriptor.layout.0.get(&entry.binding)?;
        let resource = match ty {
            BindingType::Buffer { .. } => {
                let part = descriptor.buffers.get(index)?;
                let storage = part.buffer().storage()?;
                Bound::Buffer { storage, offset: part.offset as u32, bytes: part.size.get() as u32 }
            }
            BindingType::Sampler(_) => Bound::Sampler(descriptor.samplers.get(index)?.0),
            BindingType::Texture { .. } | BindingType::StorageTexture { .. } => {
                descriptor.textures.get(index)?.view.bound()
            }
            // The adapter has no formats of video, so it is a plain picture.
            BindingType::ExternalTexture => descriptor.external_textures.get(index)?.planes[0].view.bound(),
            BindingType::AccelerationStructure { .. } => return None,
        };
        let is_writable = match ty {
            BindingType::Buffer { ty, .. } => *ty == wgt::BufferBindingType::Storage { read_only: false },
            BindingType::StorageTexture { access, .. } => *access != wgt::StorageTextureAccess::ReadOnly,
            _ => false,
        };
        Some(Self {
            binding: entry.binding,
            resource,
            has_dynamic_offset: ty.has_dynamic_offset(),
            is_writable_in_compute: is_writable && visibility.contains(wgt::ShaderStages::COMPUTE),
        })
    }
}
