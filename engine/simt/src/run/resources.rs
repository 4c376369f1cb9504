//! Ties a kernel's variables to the memory of one dispatch.

use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::command::{self, Dispatch};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::{Member, StructType, Type};
use warpscope_base::machine::{Region, RegionInfo};
use warpscope_base::memory::{Buffer, BufferId, Memory, PAGE_WORDS};
use warpscope_base::reflection::Slot;
use warpscope_base::texture::{Dimension, Sampler, TextureInfo, TextureView};

use crate::code::kernel::{KernelIr, Resource};

/// What one of the kernel's resources is in this launch.
#[derive(Clone, Debug, Default)]
pub struct BoundResource {
    /// Its place among the [`View`]s. Two variables may share one.
    pub view: usize,
    /// `None` where accesses are not announced.
    pub region: Option<Region>,
    /// The byte of that view at which the variable starts.
    pub offset: u32,
    /// Of its runtime-sized array.
    pub length: u32,
    pub texture: Option<BoundTexture>,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug)]
pub struct BoundTexture {
    pub info: TextureInfo,
    pub view: TextureView,
    /// The variable's.
    pub dimension: Dimension,
}

/// Memory that belongs to the launch: workgroup variables, and the dispatch's constants.
#[derive(Clone, Debug)]
pub struct Owned {
    pub words: Vec<u32>,
    pub is_shared: bool,
}

/// The words of a buffer or of owned memory, borrowed for one run.
#[derive(Default)]
pub struct View<'a> {
    pub words: &'a mut [u32],
    /// A flag for each page. Empty where nobody needs to know which pages changed.
    dirty: &'a mut [bool],
}

impl View<'_> {
    pub fn tracks_changes(&self) -> bool {
        !self.dirty.is_empty()
    }

    /// Notes that these words were written.
    pub fn touch_all(&mut self, words: std::ops::Range<usize>) {
        let pages = self.dirty.iter_mut().take(words.end.div_ceil(PAGE_WORDS));
        pages.skip(words.start / PAGE_WORDS).for_each(|flag| *flag = true);
    }

    #[inline]
    pub fn touch(&mut self, word: usize) {
        if let Some(flag) = self.dirty.get_mut(word / PAGE_WORDS) {
            *flag = true;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Resources {
    pub bound: Rc<[BoundResource]>,
    /// One for each resource, and the first views. Empty for those that are buffers.
    pub owned: Vec<Owned>,
    /// The views after those.
    buffers: Vec<BoundBuffer>,
}

#[derive(Clone, Debug)]
struct BoundBuffer {
    id: BufferId,
    is_written: bool,
}

impl Resources {
    /// Also gives the regions that observers will hear of.
    pub fn new(
        ir: &KernelIr,
        dispatch: &Dispatch,
        groups_in_batch: usize,
        memory: &Memory,
    ) -> Result<(Self, Vec<RegionInfo>), Finding> {
        let mut all_bound = Vec::new();
        let mut owned = Vec::new();
        let mut buffers = Vec::new();
        let mut regions = Vec::new();
        for (index, resource) in ir.resources.iter().enumerate() {
            let unbound = || unbound(dispatch, resource);
            let given = resource.slot.map(|slot| bound_at(dispatch, slot).ok_or_else(unbound)).transpose()?;

            // These are as the kernel declares them, unless a buffer says more.
            let mut name = &resource.name;
            let mut ty = resource.ty.as_ref();
            let mut bytes = ty.map_or(0, |ty| ty.size().next_multiple_of(4));
            let mut bound = BoundResource { view: index, ..BoundResource::default() };
            let mut words = Vec::new();
            match given {
                None => {
                    words = vec![0; bytes as usize / 4 * groups_in_batch];
                    bound.region = Some(Region::Shared(index as u32));
                }
                Some(command::Resource::Constants(constants)) => words = constants.to_vec(),
                Some(command::Resource::Sampler(sampler)) => bound.sampler = *sampler,
                Some(
                    &command::Resource::Buffer(id)
                    | &command::Resource::Part { buffer: id, .. }
                    | &command::Resource::Texture { buffer: id, .. },
                ) => {
                    let buffer = memory.buffers.get(&id).ok_or_else(unbound)?;
                    bound.view = ir.resources.len() + add_buffer(&mut buffers, id, resource.is_written);
                    bound.region = Some(Region::Buffer(id));
                    if let Some(&command::Resource::Texture { view, .. }) = given
                        && let Some(info) = buffer.info.texture
                        && let Some(dimension) = resource.slot.and_then(|slot| slot.kind.dimension())
                    {
                        bound.texture = Some(BoundTexture { info, view, dimension });
                    }
                    bytes = buffer.words.len() as u32 * 4;
                    if let Some(&command::Resource::Part { offset, bytes: part_bytes, .. }) = given {
                        bound.offset = offset;
                        bytes = part_bytes.min(bytes.saturating_sub(offset));
                    }
                    ty = ty.or(Some(&buffer.info.ty));
                    if !resource.is_visible {
                        name = &buffer.info.name;
                    }
                }
            }

            if let Some((offset, _, stride)) = ty.and_then(|ty| ty.runtime_array()) {
                bound.length = bytes.saturating_sub(offset) / stride.max(1);
            }
            if let (Some(region), Some(ty)) = (bound.region, ty) {
                let writable = resource.is_written;
                let texture = bound.texture.map(|texture| texture.info);
                let info =
                    RegionInfo { region, name: name.clone(), ty: ty.sized(bytes), bytes, writable, texture };
                let is_part = matches!(given, Some(command::Resource::Part { .. }));
                add_region(&mut regions, if is_part { as_member(info, bound.offset) } else { info });
            }
            owned.push(Owned { words, is_shared: resource.slot.is_none() });
            all_bound.push(bound);
        }
        Ok((Self { bound: all_bound.into(), owned, buffers }, regions))
    }

    /// Takes its buffers out of the memory, which is the way to borrow several at once without going through all. The
    /// caller puts them back.
    pub fn take_buffers(&self, memory: &mut Memory) -> Vec<(BufferId, Buffer)> {
        self.buffers.iter().filter_map(|bound| memory.buffers.remove_entry(&bound.id)).collect()
    }

    /// Unless `is_precise`, every page that the kernel could write counts as changed.
    pub fn views<'a>(&'a mut self, taken: &'a mut [(BufferId, Buffer)], is_precise: bool) -> Vec<View<'a>> {
        let first_buffer = self.owned.len();
        let mut views: Vec<View> =
            self.owned.iter_mut().map(|owned| View { words: &mut owned.words, dirty: &mut [] }).collect();
        views.resize_with(first_buffer + self.buffers.len(), View::default);

        for (id, buffer) in taken {
            let Some(index) = self.buffers.iter().position(|bound| bound.id == *id) else { continue };
            let (words, mut dirty) = buffer.words.words_and_dirty_flags();
            if !is_precise && self.buffers[index].is_written {
                dirty.fill(true);
                dirty = &mut [];
            }
            views[first_buffer + index] = View { words, dirty };
        }
        views
    }
}

fn bound_at(dispatch: &Dispatch, slot: Slot) -> Option<&command::Resource> {
    let is_at_slot =
        |given: &&command::Binding| given.slot.group == slot.group && given.slot.binding == slot.binding;
    dispatch.bindings.iter().find(is_at_slot).map(|binding| &binding.resource)
}

fn unbound(dispatch: &Dispatch, resource: &Resource) -> Finding {
    let message = format!("`{}` uses `{}`, and nothing is bound to it", dispatch.name, resource.name);
    Finding::new(Kind::LaunchError, dispatch.span, message).with_variable(&resource.name)
}

/// Gives its index. A buffer that is bound twice is listed once.
fn add_buffer(buffers: &mut Vec<BoundBuffer>, id: BufferId, is_written: bool) -> usize {
    if let Some(known) = buffers.iter().position(|buffer| buffer.id == id) {
        buffers[known].is_written |= is_written;
        return known;
    }
    buffers.push(BoundBuffer { id, is_written });
    buffers.len() - 1
}

/// Events give the addresses of a whole buffer. So one that is bound in parts is a region without a name, and
/// each variable is a member of that, at its part's offset.
fn as_member(variable: RegionInfo, offset: u32) -> RegionInfo {
    let bytes = offset + variable.bytes;
    let align = variable.ty.align();
    let members = vec![Member { name: variable.name, ty: variable.ty, offset }];
    let ty = Type::Struct(StructType { name: "Parts".into(), members, size: bytes, align }.into());
    RegionInfo { name: String::new(), ty, bytes, ..variable }
}

/// A buffer that is bound whole twice goes by its first name.
fn add_region(regions: &mut Vec<RegionInfo>, info: RegionInfo) {
    let Some(known) = regions.iter_mut().find(|known| known.region == info.region) else {
        return regions.push(info);
    };
    known.writable |= info.writable;
    if !known.name.is_empty() && !info.name.is_empty() {
        return;
    }

    let in_parts = |info: RegionInfo| if info.name.is_empty() { info } else { as_member(info, 0) };
    let added = in_parts(info);
    *known = in_parts(known.clone());
    known.bytes = known.bytes.max(added.bytes);
    if let (Type::Struct(parts), Type::Struct(added)) = (&mut known.ty, &added.ty) {
        let parts = Arc::make_mut(parts);
        parts.members.extend(added.members.iter().cloned());
        parts.members.sort_by_key(|member| member.offset);
        parts.size = known.bytes;
    }
}
