//! Guesses what a launch leaves out, so that a pasted shader runs at once and does some work.
//!
//! A guess must not be the cause of a fault. It starts from what the shader's code says, and a short trial on the
//! simulator then corrects sizes that the shader plainly does not mean.

mod extent;
mod resources;
mod trial;
mod values;

use warpscope_base::finding::Finding;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texel::{Purpose, Support};

use self::extent::{PLAIN_EXTENT, problem_extent};
use self::resources::Guess;
pub(super) use self::resources::Taken;
pub(super) use self::trial::{Caution, correct, is_worth_trying};
pub use self::trial::{Overrun, Reached, Trial};
use super::Reader;
use super::names::{Named, Names};
use super::steps::{Job, Listed, Request, Size};
use super::transfers::Transfer;

/// What the launch left to a guess, of one dispatch.
#[derive(Default)]
pub struct Guessed {
    pub workgroups: bool,
    pub variables: Vec<GuessedVariable>,
    pub overrides: Vec<String>,
}

pub struct GuessedVariable {
    pub variable: String,
    /// The name under which the launch would give it.
    pub entry: String,
    /// Its size is guessed too, and not only what it holds.
    pub has_free_size: bool,
}

impl Guessed {
    pub(super) fn of(request: &Request, names: &Names) -> Result<Self, Finding> {
        let mut variables = Vec::new();
        for bound in &request.bound {
            if let Some(taken) = &names.get(&bound.place.name)?.guess {
                variables.push(GuessedVariable {
                    variable: bound.variable.name.clone(),
                    entry: bound.place.name.clone(),
                    has_free_size: taken.guess.has_free_size() && bound.place.size.is_none(),
                });
            }
        }
        let workgroups = matches!(request.size, Size::Guessed { .. });
        Ok(Self { workgroups, variables, overrides: request.guessed_overrides.clone() })
    }

    pub fn is_empty(&self) -> bool {
        !self.workgroups && self.variables.is_empty() && self.overrides.is_empty()
    }
}

/// Gives each dispatch a size, and makes each resource that the launch does not give.
pub(super) fn complete(
    reader: &mut Reader,
    steps: &mut [Listed<Job>],
    names: &mut Names,
) -> Result<(), Finding> {
    for step in steps.iter_mut() {
        match &mut step.job {
            Job::Dispatch(request) => complete_dispatch(reader, request, names)?,
            Job::Transfer(transfer) => fit_target(reader, transfer, names)?,
            Job::Texels(_) | Job::Upload(_) => {}
        }
    }
    for step in steps.iter().rev() {
        if let Job::Transfer(transfer) = &step.job {
            fit_source(reader, transfer, names)?;
        }
    }
    fit_targets(reader, steps, names)?;

    for named in names.iter_mut().filter(|named| named.made.is_none() && !is_sampler(named)) {
        resources::guess(reader, named, PLAIN_EXTENT)?;
    }
    guess_samplers(reader, steps, names)
}

fn is_sampler(named: &Named) -> bool {
    matches!(named.kind(), SlotKind::Sampler { .. })
}

fn complete_dispatch(reader: &mut Reader, request: &mut Request, names: &mut Names) -> Result<(), Finding> {
    let extent = problem_extent(request, names)?;
    if let Size::Open = request.size {
        let most = reader.limits.allowed.max_compute_workgroups_per_dimension.min(u32::MAX.into()) as u32;
        let usage = request.module.usage(request.entry);
        // Workgroups that the shader cannot tell apart would all do the same, and race. One that only counts may
        // tell none apart.
        let only_counts = usage.axes == [false; 3] && !usage.stores_plainly;
        let axes = usage.axes.map(|is_used| is_used || only_counts);
        let groups = std::array::from_fn(|axis| match axes[axis] {
            true => extent[axis].div_ceil(request.entry.group_size[axis].max(1)).clamp(1, most),
            false => 1,
        });
        request.size = Size::Guessed { groups, sentence: reader.assumptions.len() };
        reader.assumptions.push(describe_size(request, groups));
    }

    for bound in &request.bound {
        let named = names.get_mut(&bound.place.name)?;
        if named.made.is_none() && !is_sampler(named) {
            // Each thread needs an element of the part, and not only of the buffer.
            if let Some((start, _, stride)) = bound.variable.ty.as_ref().and_then(|ty| ty.runtime_array())
                && bound.place.offset > 0
                && bound.place.size.is_none()
            {
                let elements = resources::length_for(extent, stride);
                named.need(u64::from(bound.place.offset) + u64::from(start) + elements * u64::from(stride));
            }
            resources::guess(reader, named, extent)?;
        }
    }
    if let Size::Indirect(place) = &request.size {
        let named = names.get_mut(&place.name)?;
        if named.made.is_none() && named.variables.is_empty() {
            resources::take(reader, named, Guess::one_workgroup(named))?;
        }
    }
    Ok(())
}

fn describe_size(request: &Request, [x, y, z]: [u32; 3]) -> String {
    format!("`{}` has no size: took {x} × {y} × {z} workgroups.", request.name)
}

fn fit_targets(reader: &mut Reader, steps: &[Listed<Job>], names: &mut Names) -> Result<(), Finding> {
    for step in steps {
        if let Job::Transfer(transfer) = &step.job {
            fit_target(reader, transfer, names)?;
        }
    }
    Ok(())
}

/// Makes a copy's target hold what it is given, unless the launch gives its size.
fn fit_target(reader: &mut Reader, transfer: &Transfer, names: &mut Names) -> Result<(), Finding> {
    let Some(from) = &transfer.from else { return Ok(()) };
    let Some(source) = names.get(&from.name)?.info() else { return Ok(()) };
    let end = u64::from(transfer.to.offset) + u64::from(from.bytes_of(source.bytes));
    let texture = source.texture;
    resources::fit(reader, names.get_mut(&transfer.to.name)?, end, texture)
}

/// Makes a source that nothing else has made as large as its target.
fn fit_source(reader: &mut Reader, transfer: &Transfer, names: &mut Names) -> Result<(), Finding> {
    let Some(from) = &transfer.from else { return Ok(()) };
    let Some(target) = names.get(&transfer.to.name)?.info() else { return Ok(()) };
    let end = u64::from(from.offset) + u64::from(transfer.to.bytes_of(target.bytes));
    let texture = target.texture;
    let source = names.get_mut(&from.name)?;
    if source.made.is_some() { Ok(()) } else { resources::fit(reader, source, end, texture) }
}

/// Last, since a sampler may filter only if every texture that it samples can be filtered.
fn guess_samplers(reader: &mut Reader, steps: &[Listed<Job>], names: &mut Names) -> Result<(), Finding> {
    let mut unfiltering = std::collections::BTreeSet::new();
    for step in steps {
        let Job::Dispatch(request) = &step.job else { continue };
        let bound_to = |variable: &str| {
            let bound = request.bound.iter().find(|bound| bound.variable.name == variable)?;
            names.get(&bound.place.name).ok()
        };
        if request
            .bound
            .iter()
            .all(|bound| names.get(&bound.place.name).is_ok_and(|named| named.made.is_some()))
        {
            continue;
        }
        for (texture, sampler) in request.module.usage(request.entry).sampled {
            if let Some(texture) = bound_to(&texture).and_then(|named| named.info()?.texture)
                && texture.format.support(Purpose::Filtered) != Support::Always
                && let Some(sampler) = bound_to(&sampler)
                && sampler.kind() != (SlotKind::Sampler { comparison: true })
            {
                unfiltering.insert(sampler.name.clone());
            }
        }
    }
    for named in names.iter_mut().filter(|named| named.made.is_none()) {
        resources::take(reader, named, Guess::sampler(!unfiltering.contains(&named.name)))?;
    }
    Ok(())
}
