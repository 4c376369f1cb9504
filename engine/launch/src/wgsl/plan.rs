//! Joins what has been read and guessed into the buffers and commands of a launch.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Binding, Dispatch, Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::limits::within_memory;
use warpscope_base::memory::BufferId;
use warpscope_base::texture::Sampler;

use super::modules::Modules;
use super::names::{Made, Names};
use super::play::{self, Play};
use super::steps::{Job, Listed, Place, Request, Size};
use super::transfers::Found;
use super::{Guessed, Module, Node, Planned, PlannedDispatch, Reader, Step, WgslLaunch, Work, bindings};
use crate::Launch;

/// What a launch's names stand for.
#[derive(Default)]
pub(super) struct Resources<'a> {
    buffers: Vec<Planned>,
    /// Indices into those.
    numbers: BTreeMap<&'a str, usize>,
    pub samplers: BTreeMap<&'a str, Sampler>,
}

pub(super) fn assemble<M: Module>(
    reader: &mut Reader,
    root: &Node,
    modules: &Modules<M>,
    listed: &[Listed],
    names: &Names,
) -> Result<WgslLaunch<M>, Finding> {
    let resources = Resources::new(reader, names)?;
    let mut steps = Vec::new();
    for (index, step) in listed.iter().enumerate() {
        let work = match &step.job {
            Job::Transfer(transfer) => Work::Transfer(transfer.command(|place| resources.buffer(place))?),
            Job::Dispatch(request) => {
                // Where the launch lists no steps, all are the main file's.
                let variant = modules.by_step.get(index).and_then(Option::as_ref).unwrap_or(&modules.main);
                Work::Dispatch(PlannedDispatch {
                    module: variant.module.clone(),
                    dispatch: Rc::new(dispatch(reader, request, &resources)?),
                    guessed: Guessed::of(request, names)?,
                })
            }
        };
        match (work, steps.last_mut()) {
            (Work::Transfer(command), Some(Step { then, .. })) if step.is_follower => *then = Some(command),
            (work, _) => steps.push(Step { work, repeat: step.repeat, is_once: step.is_once, then: None }),
        }
    }
    reader.defaults["dispatches"] =
        listed.iter().filter(|step| !step.is_follower).map(Listed::to_json).collect();

    let mut assumptions = reader.distinct_assumptions();
    assumptions.extend(reader.limits.assumptions());
    let play =
        if listed.is_empty() { Play::STILL } else { play::read(root, &resources.buffers, &mut assumptions)? };
    if play.is_animation {
        reader.defaults["play"] = play.to_json();
    }
    Ok(WgslLaunch {
        module: modules.main.module.clone(),
        modules: modules.distinct.iter().map(|variant| variant.module.clone()).collect(),
        kernels: modules.kernels(),
        buffers: resources.buffers,
        steps,
        rounds: root.whole_or("repeat", 0..=u32::MAX, 1)?,
        play,
        subgroup_size: crate::subgroup_size(root)?,
        warnings: reader.limits.warnings(),
        assumptions,
        defaults: Launch::from_json(reader.defaults.clone()),
    })
}

impl<'a> Resources<'a> {
    /// Gives each buffer and texture its id, and refuses them if together they are too large.
    fn new(reader: &Reader, names: &'a Names) -> Result<Self, Finding> {
        let mut resources = Self::default();
        let mut total_bytes = 0;
        for named in names.iter() {
            match named.made.as_ref().ok_or_else(|| Finding::internal("every name is given or guessed"))? {
                Made::Buffer(info, contents) => {
                    total_bytes += u64::from(info.bytes);
                    within_memory(&info.name, total_bytes, Some(named.span()))?;
                    resources.numbers.insert(&named.name, resources.buffers.len());
                    resources.buffers.push(Planned {
                        info: Rc::new(info.clone()),
                        contents: contents.clone(),
                        file: reader.files.get(&named.name).cloned(),
                        is_writable: named.is_writable(),
                        span: named.span(),
                    });
                }
                Made::Sampler(sampler) => {
                    resources.samplers.insert(&named.name, *sampler);
                }
            }
        }
        Ok(resources)
    }

    /// Or a texture.
    pub fn buffer(&self, place: &Place) -> Result<Found<'_>, Finding> {
        match self.numbers.get(place.name.as_str()) {
            Some(&number) => Ok((BufferId(number as u64), &self.buffers[number].info)),
            None => Err(place.error(format!("`{}` is a sampler, and this needs a buffer", place.name))),
        }
    }
}

fn dispatch(reader: &mut Reader, request: &Request, resources: &Resources) -> Result<Dispatch, Finding> {
    reader.limits.admit(request)?;
    let mut bindings = bindings::bind(request, resources, &mut reader.limits)?;
    if let Some(slot) = request.module.log_slot() {
        // The log's buffer comes after all the launch's own.
        bindings.push(Binding { slot, resource: Resource::Buffer(BufferId(resources.buffers.len() as u64)) });
    }

    let groups = match &request.size {
        Size::Groups(groups) | Size::Guessed { groups, .. } => Groups::Direct(*groups),
        Size::Indirect(place) => bindings::indirect(request, place, resources)?,
        Size::Open => return Err(Finding::internal("every dispatch is given a size or guessed one")),
    };
    Ok(Dispatch {
        shader: request.module.shader().clone(),
        entry: request.entry.name.clone(),
        name: request.name.clone(),
        span: Some(request.span),
        bindings,
        groups,
        group_size: request.entry.group_size,
        threads: None,
        stream: 0,
        simulated_groups: 0,
        skip_groups_word: None,
        packed: Vec::new(),
    })
}
