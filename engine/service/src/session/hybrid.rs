//! Part on the CPU: the ways in which a dispatch crosses from one device to the other.

use std::any::Any;
use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch, Groups, Resource};
use warpscope_base::limits::within_memory;
use warpscope_base::machine::{Machine, Region};
use warpscope_base::memory::{BufferId, Memory, PAGE_WORDS};
use warpscope_base::observer::Observer;
use warpscope_gpu::Context;
use warpscope_protocol::Failure;

use super::Simulation;
use super::simulation::apply;
use crate::gpu::GpuSlot;

/// For each hand-over, writes that bring the simulator's memory to what the GPU left.
#[derive(Default)]
pub(super) struct GpuResults {
    writes: Vec<Vec<Command>>,
    bytes: u64,
}

/// The groups of a dispatch that are left for the GPU after its simulated ones.
pub(super) fn rest_of(dispatch: &Dispatch) -> Option<Command> {
    let (word, Groups::Direct(groups)) = (dispatch.skip_groups_word?, dispatch.groups) else { return None };
    let count: u64 = groups.iter().map(|&it| u64::from(it)).product();
    if dispatch.simulated_groups == u32::MAX || u64::from(dispatch.simulated_groups) >= count {
        return None;
    }
    let mut rest = Dispatch { simulated_groups: 0, ..dispatch.clone() };
    for binding in &mut rest.bindings {
        if let Resource::Constants(words) = &mut binding.resource {
            *Rc::make_mut(words).get_mut(word as usize)? = dispatch.simulated_groups;
        }
    }
    Some(Command::Dispatch(Rc::new(rest)))
}

/// The commands that give another device a copy of a buffer.
pub(super) fn copy_of(memory: &Memory, buffer: BufferId) -> impl Iterator<Item = Command> {
    memory.buffers.get(&buffer).into_iter().flat_map(move |it| {
        let runs = vec![(0, Rc::from(&*it.words))];
        [Command::Create { buffer, info: it.info.clone() }, Command::Write { buffer, runs, cause: None }]
    })
}

impl Simulation {
    /// Applies the GPU's result for the gathered commands, if it has given one.
    pub(super) fn take_gpu_result(&mut self, observer: &mut dyn Observer) -> bool {
        let Some(writes) = self.gpu_results.as_ref().and_then(|it| it.writes.get(self.state.hand_overs))
        else {
            return false;
        };
        let position = self.clock().position;
        let makes_or_frees = |it: &Command| matches!(it, Command::Create { .. } | Command::Free(_));
        for command in self.state.for_gpu.drain(..).filter(makes_or_frees).chain(writes.iter().cloned()) {
            announce_changes(&self.memory, &command, position, observer);
            apply(&mut self.memory, command, position, &mut ());
        }
        self.state.hand_overs += 1;
        true
    }
}

/// The GPU's results come in whole pages, of which only some words are new.
fn announce_changes(memory: &Memory, result: &Command, position: u64, observer: &mut dyn Observer) {
    let Command::Write { buffer, runs, .. } = result else { return };
    let Some(before) = memory.buffers.get(buffer).filter(|_| observer.interest().accesses) else { return };
    for (start, words) in runs {
        for (index, word) in (*start..).zip(words.iter()) {
            if before.words.get(index as usize) != Some(word) {
                observer.changed_on_gpu(position, Region::Buffer(*buffer), index * 4..index * 4 + 4);
            }
        }
    }
}

/// Runs on the GPU what a hybrid machine paused for.
pub(crate) async fn serve_gpu(gpu: &mut GpuSlot, machine: &mut dyn Machine) -> Result<(), Failure> {
    let Some(simulation) = (machine as &mut dyn Any).downcast_mut::<Simulation>() else { return Ok(()) };
    let (mut used, mut changed, mut created) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for command in &simulation.state.for_gpu {
        match command {
            Command::Dispatch(dispatch) => {
                used.extend(dispatch.buffers());
                changed.extend(dispatch.written_buffers());
            }
            Command::Copy { from, to, .. } => _ = (used.insert(*from), changed.insert(*to)),
            Command::Write { buffer, .. } => _ = changed.insert(*buffer),
            Command::Create { buffer, .. } => _ = created.insert(*buffer),
            Command::Free(_) => {}
        }
    }
    let mut context = Context::new(gpu.get().await?);
    let copies: Vec<_> = used.union(&changed).flat_map(|id| copy_of(&simulation.memory, *id)).collect();
    context.submit(&copies).await?;
    drop(copies);
    context.submit(&simulation.state.for_gpu).await?;

    let Some(results) = &mut simulation.gpu_results else { return Ok(()) };
    let mut writes = Vec::new();
    for buffer in changed {
        let after = context.read(buffer, 0..u32::MAX).await?;
        let before = simulation.memory.buffers.get(&buffer).filter(|_| !created.contains(&buffer));
        let differs = |(start, page): &(usize, &[u32])| match before {
            Some(before) => before.words.get(*start..start + page.len()) != Some(page),
            None => page.iter().any(|&word| word != 0),
        };
        let pages = (0..).step_by(PAGE_WORDS).zip(after.chunks(PAGE_WORDS)).filter(differs);
        let runs: Vec<(u32, Rc<[u32]>)> = pages.map(|(start, page)| (start as u32, page.into())).collect();
        results.bytes += (runs.len() * PAGE_WORDS * 4) as u64;
        writes.push(Command::Write { buffer, runs, cause: None });
    }
    within_memory("the GPU's results so far", results.bytes, None)?;
    results.writes.push(writes);
    Ok(())
}
