//! Joins what has been read and guessed into the buffers and commands of a launch.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::command::{Binding, Dispatch, Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::limits::within_memory;
use warpscope_base::memory::BufferId;
use warpscope_base::texture::Sampler;

use super::modules::{Modules, Variant};
use super::names::{Made, Named, Names};
use super::places::Place;
use super::play::{self, Play};
use super::steps::{Job, Listed, Request, Size};
use super::transfers::Found;
use super::{
    Guessed, Module, Node, Patch, Planned, PlannedDispatch, Reader, Step, WgslLaunch, Work, bindings,
};
use crate::Launch;

/// What a launch's names stand for.
#[derive(Default)]
pub(super) struct Resources {
    buffers: Vec<Planned>,
    total_bytes: u64,
    /// Indices into the buffers.
    numbers: BTreeMap<String, usize>,
    pub samplers: BTreeMap<String, Sampler>,
    /// Those of a capture that cannot be made, each with the reason.
    refused: BTreeMap<String, Finding>,
}

pub(super) fn assemble<M: Module>(
    reader: &mut Reader,
    root: &Node,
    modules: &Modules<M>,
    listed: &[Listed<Job>],
    names: &Names,
) -> Result<WgslLaunch<M>, Finding> {
    let mut resources = Resources::default();
    for named in names.iter() {
        let made = named.made.as_ref().ok_or_else(|| Finding::internal("every name is given or guessed"))?;
        resources.add(reader, named, made)?;
    }
    let mut steps = Vec::new();
    for (index, step) in listed.iter().enumerate() {
        // Where the launch lists no steps, all are the main file's.
        let variant = modules.by_step.get(index).and_then(Option::as_ref).unwrap_or(&modules.main);
        let mut work = work(reader, &step.job, variant, &resources)?;
        if let (Work::Dispatch(planned), Job::Dispatch(request)) = (&mut work, &step.job) {
            planned.guessed = Guessed::of(request, names)?;
        }
        let results = step.results.iter().map(|given| given.fit(&resources)).collect::<Result<_, _>>()?;
        push(&mut steps, step, work, results);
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
        limits: reader.limits.raised_by_launch(),
        capture: None,
    })
}

/// `variant` is the module, if the job is a dispatch.
pub(super) fn work<M: Module>(
    reader: &mut Reader,
    job: &Job,
    variant: &Variant<M>,
    resources: &Resources,
) -> Result<Work<M>, Finding> {
    Ok(match job {
        Job::Transfer(transfer) => Work::Transfer(transfer.command(|place| resources.buffer(place))?),
        Job::Texels(transfer) => Work::Transfer(transfer.command(resources)?),
        Job::Upload(patch) => Work::Upload(patch.fit(resources)?),
        Job::Dispatch(request) => Work::Dispatch(PlannedDispatch {
            module: variant.module.clone(),
            file: variant.file,
            dispatch: Rc::new(dispatch(reader, request, resources)?),
            guessed: Guessed::default(),
        }),
    })
}

/// As a step of its own, or as the `then` of the last.
pub(super) fn push<M, J>(steps: &mut Vec<Step<M>>, listed: &Listed<J>, work: Work<M>, results: Vec<Patch>) {
    let &Listed { repeat, is_once, .. } = listed;
    match (work, steps.last_mut()) {
        (Work::Transfer(command), Some(Step { then, .. })) if listed.is_follower => *then = Some(command),
        (work, _) => {
            steps.push(Step { work, repeat, is_once, then: None, results, caption: listed.caption.clone() });
        }
    }
}

impl Resources {
    /// Gives a buffer or a texture its id, and refuses it if together they are too large.
    pub fn add(&mut self, reader: &Reader, named: &Named, made: &Made) -> Result<(), Finding> {
        match made {
            Made::Buffer(info, contents) => {
                self.total_bytes += u64::from(info.bytes);
                within_memory(&info.name, self.total_bytes, Some(named.span()))?;
                self.numbers.insert(named.name.clone(), self.buffers.len());
                self.buffers.push(Planned {
                    info: Rc::new(info.clone()),
                    label: named.given.as_ref().map_or(Ok(None), |entry| entry.text_of("label"))?,
                    contents: contents.clone(),
                    file: reader.files.get(&named.name).cloned(),
                    is_writable: named.is_writable(),
                    span: named.span(),
                });
            }
            Made::Sampler(sampler) => {
                self.samplers.insert(named.name.clone(), *sampler);
            }
        }
        Ok(())
    }

    /// Any step that names it gets this refusal.
    pub fn refuse(&mut self, name: &str, refusal: Finding) {
        self.refused.insert(name.into(), refusal);
    }

    pub fn into_buffers(self) -> Vec<Planned> {
        self.buffers
    }

    /// Or a texture.
    pub fn buffer(&self, place: &Place) -> Result<Found<'_>, Finding> {
        let name = &place.name;
        if let Some(&number) = self.numbers.get(name) {
            return Ok((BufferId(number as u64), &self.buffers[number].info));
        }
        if self.samplers.contains_key(name) {
            return Err(place.error(format!("`{name}` is a sampler, and this needs a buffer")));
        }
        let undeclared = || place.error(format!("`{name}` is not among the launch's `buffers`"));
        Err(self.refused.get(name).cloned().unwrap_or_else(undeclared))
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
        sharing: Default::default(),
        waits_for: Vec::new(),
    })
}
