//! Ties a kernel's variables to the memory of one dispatch.

use std::rc::Rc;

use warpscope_base::command::{self, Dispatch};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::{Region, RegionInfo};
use warpscope_base::memory::{BufferId, Memory, PAGE_WORDS};
use warpscope_base::texture::{Sampler, TextureInfo};

use crate::code::kernel::Program;

/// What one of the kernel's resources is in this launch.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    /// Its place among the [`View`]s. Two variables may share one.
    pub view: usize,
    /// `None` where accesses are not announced.
    pub region: Option<Region>,
    /// Of its runtime-sized array.
    pub length: u32,
    /// With the first mip level that the shader sees.
    pub texture: Option<(TextureInfo, u32)>,
    pub sampler: Sampler,
}

/// Memory that belongs to the launch: workgroup variables, and the dispatch's constants.
#[derive(Clone, Debug)]
pub struct Owned {
    pub words: Vec<u32>,
    pub is_shared: bool,
}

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
    pub bound: Rc<[Bound]>,
    /// One for each resource, and the first views. Empty for those that are buffers.
    pub owned: Vec<Owned>,
    /// The views after those, each with whether the kernel writes it.
    buffers: Vec<(BufferId, bool)>,
}

impl Resources {
    pub fn new(
        program: &Program,
        dispatch: &Dispatch,
        groups_in_batch: usize,
        memory: &Memory,
    ) -> Result<(Self, Vec<RegionInfo>), Finding> {
        let (mut bound, mut owned, mut regions) = (Vec::new(), Vec::new(), Vec::<RegionInfo>::new());
        let mut buffers: Vec<(BufferId, bool)> = Vec::new();
        for (index, resource) in program.resources.iter().enumerate() {
            let unbound = || {
                let message =
                    format!("`{}` uses `{}`, and nothing is bound to it", dispatch.name, resource.name);
                Finding::new(Kind::LaunchError, dispatch.span, message).with_variable(&resource.name)
            };
            let mut it = Bound { view: index, ..Bound::default() };
            let (mut words, mut name, mut ty) = (Vec::new(), &resource.name, resource.ty.as_ref());
            let mut bytes = ty.map_or(0, |ty| ty.size().next_multiple_of(4));
            let given = resource.slot.map(|slot| {
                let is_its =
                    |it: &&command::Binding| (it.slot.group, it.slot.binding) == (slot.group, slot.binding);
                dispatch.bindings.iter().find(is_its).map(|binding| &binding.resource).ok_or_else(unbound)
            });
            match given.transpose()? {
                None => {
                    words = vec![0; bytes as usize / 4 * groups_in_batch];
                    it.region = Some(Region::Shared(index as u32));
                }
                Some(command::Resource::Constants(constants)) => words = constants.to_vec(),
                Some(command::Resource::Sampler(sampler)) => it.sampler = *sampler,
                Some(
                    given @ (&command::Resource::Buffer(id) | &command::Resource::Texture { buffer: id, .. }),
                ) => {
                    let buffer = memory.buffers.get(&id).ok_or_else(unbound)?;
                    let known = buffers.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
                        buffers.push((id, false));
                        buffers.len() - 1
                    });
                    buffers[known].1 |= resource.is_written;
                    (it.view, it.region) = (program.resources.len() + known, Some(Region::Buffer(id)));
                    (bytes, ty) = (buffer.words.len() as u32 * 4, ty.or(Some(&buffer.info.ty)));
                    if let command::Resource::Texture { level, .. } = given {
                        it.texture = buffer.info.texture.map(|info| (info, *level));
                    }
                    if !resource.is_visible {
                        name = &buffer.info.name;
                    }
                }
            }
            if let Some((offset, _, stride)) = ty.and_then(|ty| ty.runtime_array()) {
                it.length = bytes.saturating_sub(offset) / stride.max(1);
            }
            if let (Some(region), Some(ty)) = (it.region, ty) {
                let (ty, texture) = (ty.sized(bytes), it.texture.map(|(info, _)| info));
                match regions.iter_mut().find(|known| known.region == region) {
                    Some(known) => known.writable |= resource.is_written,
                    None => regions.push(RegionInfo {
                        region,
                        name: name.clone(),
                        ty,
                        bytes,
                        writable: resource.is_written,
                        texture,
                    }),
                }
            }
            owned.push(Owned { words, is_shared: resource.slot.is_none() });
            bound.push(it);
        }
        Ok((Self { bound: bound.into(), owned, buffers }, regions))
    }

    /// Unless `is_precise`, every page that the kernel could write counts as changed.
    pub fn views<'a>(&'a mut self, memory: &'a mut Memory, is_precise: bool) -> Vec<View<'a>> {
        let owned = self.owned.len();
        let mut views: Vec<View> =
            self.owned.iter_mut().map(|it| View { words: &mut it.words, dirty: &mut [] }).collect();
        views.resize_with(owned + self.buffers.len(), View::default);
        for (id, buffer) in &mut memory.buffers {
            let Some(index) = self.buffers.iter().position(|(known, _)| known == id) else { continue };
            let (words, mut dirty) = buffer.words.words_and_dirty_flags();
            if !is_precise && self.buffers[index].1 {
                std::mem::take(&mut dirty).fill(true);
            }
            views[owned + index] = View { words, dirty };
        }
        views
    }
}
