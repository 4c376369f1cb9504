//! Corrects a guess by what a trial of it did.
//!
//! Only what is far off is put down to the guess: several elements for each thread, or whole workgroups too many.
//! An index just past the end is what a missing guard looks like, so it stays for the checks to report.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::Finding;
use warpscope_base::memory::BufferId;
use warpscope_base::source::Span;
use warpscope_base::texture::{Dimension, TextureInfo};

use super::resources::{self, Guess, LONGEST_SIDE};
use super::{describe_size, fit_targets};
use crate::wgsl::names::{Named, Names};
use crate::wgsl::steps::{Job, Listed, Request, Size};
use crate::wgsl::{Reader, WgslLaunch, textures};

/// Of all the buffers. A trial is part of compiling, so it must take no time to speak of.
const MOST_BYTES_TRIED: u64 = 16 << 20;
/// Of one. An index beyond that is no element's.
const MOST_BYTES_GROWN: u64 = 4 << 20;

/// What the start of a launch did on the simulator.
#[derive(Default)]
pub struct Trial {
    pub overruns: Vec<Overrun>,
    /// Any index was out of bounds, in any memory.
    pub has_bad_index: bool,
    /// One workgroup took most of the fuel, and did not end.
    pub is_stuck: bool,
    pub has_finished: bool,
}

/// How far guessed values are dulled. Each step includes the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::wgsl) enum Caution {
    None,
    /// A parameter whose name may stand for a position is 0.
    ZeroPositions,
    /// Inputs are zero too, which most often ends a list of commands or of links.
    ZeroInputs,
}

impl Trial {
    /// What may cure the faults that other sizes have not.
    pub(in crate::wgsl) fn remedy(&self) -> Option<Caution> {
        if self.is_stuck {
            Some(Caution::ZeroInputs)
        } else {
            self.has_bad_index.then_some(Caution::ZeroPositions)
        }
    }

    pub(in crate::wgsl) fn shows_cure(&self, remedy: Caution) -> bool {
        self.has_finished && (remedy == Caution::ZeroInputs || !self.has_bad_index)
    }
}

/// An access past the end of a buffer or a texture.
#[derive(Clone, Copy, Debug)]
pub struct Overrun {
    /// The span of its dispatch.
    pub dispatch: Span,
    pub buffer: BufferId,
    pub reached: Reached,
    /// The workgroup, if this is its first thread, and the trial saw all of the dispatch.
    pub first_of: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Reached {
    Element { index: u32, length: u32 },
    Texel { at: [u32; 3], level: u32 },
}

pub(in crate::wgsl) fn is_worth_trying<M>(launch: &WgslLaunch<M>) -> bool {
    let bytes: u64 = launch.buffers.iter().map(|planned| u64::from(planned.info.bytes)).sum();
    let mut guesses = launch.dispatches().map(|planned| &planned.guessed);
    bytes <= MOST_BYTES_TRIED
        && guesses.any(|guessed| {
            guessed.workgroups || guessed.variables.iter().any(|variable| variable.has_free_size)
        })
}

/// Whether it changed anything.
pub(in crate::wgsl) fn correct<M>(
    reader: &mut Reader,
    steps: &mut [Listed<Job>],
    names: &mut Names,
    tried: &WgslLaunch<M>,
    overruns: &[Overrun],
) -> Result<bool, Finding> {
    let mut by_place: BTreeMap<Span, BTreeMap<BufferId, Vec<Overrun>>> = BTreeMap::new();
    for overrun in overruns {
        by_place.entry(overrun.dispatch).or_default().entry(overrun.buffer).or_default().push(*overrun);
    }

    let mut has_changed = false;
    for step in steps.iter_mut() {
        let Job::Dispatch(request) = &mut step.job else { continue };
        for (buffer, overruns) in by_place.remove(&request.span).unwrap_or_default() {
            // The log of a module that prints is no buffer of the launch.
            let Some(planned) = tried.buffers.get(buffer.0 as usize) else { continue };
            let named = names.get_mut(&planned.info.name)?;
            if let Some(larger) = enlarged(request, named, &overruns)
                && let Some(taken) = &mut named.guess
            {
                taken.is_enlarged = true;
                resources::take(reader, named, larger)?;
                has_changed = true;
            } else if named.info() == Some(&planned.info) {
                has_changed |= drop_surplus_groups(reader, request, &overruns);
            }
        }
    }
    fit_targets(reader, steps, names)?;
    Ok(has_changed)
}

/// A guess that holds what the dispatch reached, if the one before is to blame.
fn enlarged(request: &Request, named: &Named, overruns: &[Overrun]) -> Option<Guess> {
    let taken = named.guess.as_ref()?;
    let bound = request.bound.iter().find(|bound| bound.place.name == named.name)?;
    // A shader that asks for a size has no excuse for passing it.
    let is_measured = request.module.usage(request.entry).measured.contains(&bound.variable.name);
    // No guard on the thread's id would spare the very first thread.
    let is_certain = taken.is_enlarged || overruns.iter().any(|overrun| overrun.first_of == Some([0; 3]));
    let is_far = |furthest: u64, length: u64, group: u64, threads: u64| {
        let has_idle_tail = threads < length + group;
        let end = if has_idle_tail { length.max(threads) } else { length };
        !is_measured && (is_certain || furthest >= end + end / 4)
    };
    let group = request.entry.group_size.map(u64::from);
    let threads = match request.size {
        Size::Groups(groups) | Size::Guessed { groups, .. } => {
            [0, 1, 2].map(|axis| u64::from(groups[axis]) * group[axis])
        }
        Size::Indirect(_) | Size::Open => group,
    };
    let product = |sides: [u64; 3]| sides.into_iter().fold(1, u64::saturating_mul);

    match &taken.guess {
        Guess::Elements { length, header } if !bound.place.is_part() => {
            let (start, _, stride) = bound.variable.ty.as_ref()?.runtime_array()?;
            let bytes = named.info()?.bytes;
            let seen = (bytes - start) / stride;
            let fits_memory = |index: &u64| index * u64::from(stride) < MOST_BYTES_GROWN;
            let indices = overruns.iter().filter_map(|overrun| match overrun.reached {
                Reached::Element { index, length } if length == seen => Some(u64::from(index)),
                _ => None,
            });
            let furthest = indices.filter(fits_memory).max()?;
            let times = (furthest + 1).div_ceil(seen.max(1).into());
            is_far(furthest, seen.into(), product(group), product(threads))
                .then(|| Guess::Elements { length: length * times, header: header.clone() })
        }
        Guess::Texels(info) if bound.place.view.level == 0 => {
            let is_far = |axis: usize, furthest: u32, side: u32| {
                is_far(furthest.into(), side.into(), group[axis], threads[axis])
            };
            let larger =
                overruns.iter().fold(*info, |larger, overrun| holding(larger, info, overrun.reached, is_far));
            (larger != *info).then_some(Guess::Texels(larger))
        }
        _ => None,
    }
}

/// `larger`, grown to hold a texel that `tried` lacked. It stays as it is for a texel that no texture could hold.
fn holding(
    larger: TextureInfo,
    tried: &TextureInfo,
    reached: Reached,
    is_far: impl Fn(usize, u32, u32) -> bool,
) -> TextureInfo {
    let Reached::Texel { at, level } = reached else { return larger };
    if level >= textures::most_levels(tried.dimension, tried.size) || at.iter().any(|&at| at >= LONGEST_SIDE)
    {
        return larger;
    }
    let mut grown = TextureInfo { levels: larger.levels.max(level + 1), ..larger };
    let sides = tried.level_size(level);
    for axis in (0..3).filter(|&axis| at[axis] >= sides[axis]) {
        let is_layer = axis == 2 && tried.dimension == Dimension::D2Array;
        if is_layer || is_far(axis, at[axis], sides[axis]) {
            grown.size[axis] = grown.size[axis].max(tried.size[axis] * (at[axis] + 1).div_ceil(sides[axis]));
        }
    }
    let [width, height, depth] = grown.size;
    let is_possible = width.max(height) <= LONGEST_SIDE && depth <= 256 && grown.bytes() <= MOST_BYTES_GROWN;
    if is_possible { grown } else { larger }
}

/// Cuts a guessed dispatch short of the workgroups that start past the end of a buffer, if those are many.
fn drop_surplus_groups(reader: &mut Reader, request: &mut Request, overruns: &[Overrun]) -> bool {
    let Size::Guessed { groups, sentence } = request.size else { return false };
    let outside: BTreeSet<[u32; 3]> = overruns.iter().filter_map(|overrun| overrun.first_of).collect();
    let fewer = [0, 1, 2].map(|axis| {
        let is_outside =
            |index: &u32| outside.contains(&[0, 1, 2].map(|other| if other == axis { *index } else { 0 }));
        let surplus = (0..groups[axis]).rev().take_while(is_outside).count() as u32;
        let is_many = surplus * 3 >= groups[axis] && (surplus > 1 || request.entry.group_size[axis] > 1);
        if is_many && surplus < groups[axis] { groups[axis] - surplus } else { groups[axis] }
    });
    request.size = Size::Guessed { groups: fewer, sentence };
    reader.assumptions[sentence] = describe_size(request, fewer);
    fewer != groups
}
