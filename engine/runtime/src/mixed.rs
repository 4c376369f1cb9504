//! Mixing the two devices in one run.
//!
//! A run's buffers live on one device, its home: the GPU for a [`GpuRun`](crate::GpuRun), which draws from them, and
//! the simulator for a [`Simulation`](crate::Simulation), which a debugger inspects at every stop. All else is the
//! same from either side. [`Placement`] says which groups of a dispatch run where. Work that is not for the home is an
//! excursion: the other device gets a copy of the buffers that it uses, and [`write_back`] brings home what changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch, Groups, Resource};
use warpscope_base::finding::Finding;
use warpscope_base::machine::GpuWork;
use warpscope_base::memory::{Buffer, BufferId, Memory, PAGE_WORDS};
use warpscope_gpu::{Context, Gpu};

use crate::device::SimulatedDevice;
use crate::ledger::Ledger;

/// Where the groups of a dispatch run, when both devices are there.
pub(crate) enum Placement {
    Gpu,
    Simulator,
    /// Its first `simulated_groups` run on the simulator, and then `rest` on the GPU.
    Split {
        rest: Rc<Dispatch>,
    },
}

impl Placement {
    pub fn of(dispatch: &Dispatch) -> Self {
        if dispatch.simulated_groups == 0 {
            return Self::Gpu;
        }
        match rest_of(dispatch) {
            Some(rest) => Self::Split { rest: Rc::new(rest) },
            None => Self::Simulator,
        }
    }

    /// What the GPU must do once the simulator has done its share.
    pub fn rest(self) -> Option<Command> {
        match self {
            Self::Split { rest } => Some(Command::Dispatch(rest)),
            Self::Gpu | Self::Simulator => None,
        }
    }
}

/// The same dispatch, with its shader told to skip the simulated groups. `None` where it cannot be told, or no group
/// is left.
fn rest_of(dispatch: &Dispatch) -> Option<Dispatch> {
    let skip_word = dispatch.skip_groups_word? as usize;
    let Groups::Direct(counts) = dispatch.groups else { return None };
    let group_count: u64 = counts.iter().map(|&count| u64::from(count)).product();
    if dispatch.simulated_groups == u32::MAX || u64::from(dispatch.simulated_groups) >= group_count {
        return None;
    }

    let mut rest = Dispatch { simulated_groups: 0, ..dispatch.clone() };
    for binding in &mut rest.bindings {
        if let Resource::Constants(words) = &mut binding.resource {
            *Rc::make_mut(words).get_mut(skip_word)? = dispatch.simulated_groups;
        }
    }
    Some(rest)
}

/// Starts the simulator's share of a dispatch. `index` is the number of launches before it in its run.
pub(crate) fn start_simulated_share(
    device: &mut SimulatedDevice,
    dispatch: &Rc<Dispatch>,
    index: u64,
) -> Result<(), Finding> {
    device.start_dispatch(dispatch.clone(), index)?;
    if matches!(Placement::of(dispatch), Placement::Split { .. }) {
        device.limit_groups(dispatch.simulated_groups);
    }
    Ok(())
}

/// The commands that give the GPU a copy of some of the simulator's buffers. It skips those that do not exist yet.
pub(crate) fn copy_to_gpu(memory: &Memory, buffers: impl IntoIterator<Item = BufferId>) -> Vec<Command> {
    let mut commands = Vec::new();
    for buffer in buffers {
        if let Some(Buffer { info, words }) = memory.buffers.get(&buffer) {
            commands.push(Command::Create { buffer, info: info.clone() });
            commands.push(write_back(buffer, OldContents::Unknown, words));
        }
    }
    commands
}

/// A copy for the simulator of some of the GPU's buffers. `ledger` is that of the run that made them.
pub(crate) async fn copy_from_gpu(
    context: &Context,
    ledger: &Ledger,
    buffers: impl IntoIterator<Item = BufferId>,
) -> Result<Memory, Finding> {
    let mut memory = Memory::default();
    for buffer in buffers {
        if let Some(info) = ledger.buffers.get(&buffer) {
            let words = context.read(buffer, 0..u32::MAX).await?;
            memory.buffers.insert(buffer, Buffer { info: info.clone(), words: words.into() });
        }
    }
    Ok(memory)
}

/// What is known to be in a buffer that is to be brought up to date.
#[derive(Clone, Copy)]
pub(crate) enum OldContents<'a> {
    Unknown,
    Zeros,
    Words(&'a [u32]),
}

/// The write that gives a buffer these words. It leaves out the pages that are known to have them already.
pub(crate) fn write_back(buffer: BufferId, old_contents: OldContents<'_>, words: &[u32]) -> Command {
    let runs = match old_contents {
        OldContents::Unknown => vec![(0, words.into())],
        OldContents::Zeros => pages_where(words, |_, page| page.iter().any(|&word| word != 0)),
        OldContents::Words(old) => {
            pages_where(words, |start, page| old.get(start..start + page.len()) != Some(page))
        }
    };
    Command::Write { buffer, runs, cause: None }
}

/// Each with the index of its first word.
fn pages_where(words: &[u32], is_wanted: impl Fn(usize, &[u32]) -> bool) -> Vec<(u32, Rc<[u32]>)> {
    let pages = (0..).step_by(PAGE_WORDS).zip(words.chunks(PAGE_WORDS));
    let wanted = pages.filter(|&(start, page)| is_wanted(start, page));
    wanted.map(|(start, page)| (start as u32, page.into())).collect()
}

/// The buffers that some commands touch.
#[derive(Default)]
struct Footprint {
    read: BTreeSet<BufferId>,
    written: BTreeSet<BufferId>,
    created: BTreeSet<BufferId>,
}

impl Footprint {
    fn of(commands: &[Command]) -> Self {
        let mut footprint = Self::default();
        for command in commands {
            match command {
                Command::Dispatch(dispatch) => {
                    footprint.read.extend(dispatch.buffers());
                    footprint.written.extend(dispatch.written_buffers());
                }
                Command::Copy { from, to, .. } => {
                    footprint.read.insert(*from);
                    footprint.written.insert(*to);
                }
                Command::Write { buffer, .. } | Command::Clear { buffer, .. } => {
                    footprint.written.insert(*buffer);
                }
                Command::CopyTexels(copy) => {
                    footprint.read.extend(copy.source().map(|source| source.buffer()));
                    footprint.written.insert(copy.to.buffer());
                }
                Command::Create { buffer, .. } => {
                    footprint.created.insert(*buffer);
                }
                Command::Free(_) => {}
            }
        }
        footprint
    }
}

/// Does what a machine paused for with `Pause::NeedsGpu`, and gives the writes for `Machine::supply_gpu_result`.
pub async fn run_on_gpu(gpu: Rc<Gpu>, work: GpuWork<'_>) -> Result<Vec<Command>, Finding> {
    let Footprint { read, written, created } = Footprint::of(work.commands);
    let mut context = Context::new(gpu);
    context.submit(&copy_to_gpu(work.memory, read.union(&written).copied())).await?;
    context.submit(work.commands).await?;

    let mut writes = Vec::new();
    for buffer in written {
        let old_contents = match work.memory.buffers.get(&buffer) {
            Some(old) if !created.contains(&buffer) => OldContents::Words(&old.words),
            // The machine creates it afresh before it takes these writes.
            _ => OldContents::Zeros,
        };
        writes.push(write_back(buffer, old_contents, &context.read(buffer, 0..u32::MAX).await?));
    }
    Ok(writes)
}
