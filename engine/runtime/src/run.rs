//! A run on whichever device, behind one set of methods.

use std::ops::{DerefMut, Range};
use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::driver::{Driver, Output, OutputData, StandaloneMachine};
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Machine, Pause, Snapshot, Until};
use warpscope_base::memory::{BufferId, SavedMemory};
use warpscope_base::observer::Observer;
use warpscope_base::source::Span;

use crate::gpu_run::GpuRun;
use crate::ledger::Ledger;
use crate::saved::{Buffers, SavedRun};
use crate::simulation::Simulation;

/// `D` holds the driver, in whatever type its owner wants it back.
pub enum Run<D = Box<dyn Driver>> {
    Simulated(Box<Simulation<D>>),
    Gpu(Box<GpuRun<D>>),
    /// It has no driver, and so no commands, buffers or actions.
    Standalone(Box<dyn StandaloneMachine>),
}

impl<D: DerefMut<Target = dyn Driver> + 'static> Run<D> {
    /// Runs to the end of the next dispatch and gives it, or says why it paused first.
    pub async fn run_dispatch(
        &mut self,
        until: Until,
        observer: &mut dyn Observer,
    ) -> Result<Rc<Dispatch>, Pause> {
        match self {
            Self::Simulated(simulation) => simulation.run_dispatch(until, observer),
            Self::Gpu(run) => run.run_dispatch(until, observer).await,
            Self::Standalone(machine) => Err(machine.run(until, observer)),
        }
    }

    /// Waits until every dispatch that [`Run::run_dispatch`] has given has taken effect.
    pub async fn wait_for_device(&mut self) -> Result<(), Finding> {
        match self {
            Self::Gpu(run) => run.finish().await,
            Self::Simulated(_) | Self::Standalone(_) => Ok(()),
        }
    }

    pub fn driver(&self) -> Option<&D> {
        match self {
            Self::Simulated(simulation) => Some(&simulation.driver),
            Self::Gpu(run) => Some(&run.driver),
            Self::Standalone(_) => None,
        }
    }

    pub fn driver_mut(&mut self) -> Option<&mut D> {
        match self {
            Self::Simulated(simulation) => Some(&mut simulation.driver),
            Self::Gpu(run) => Some(&mut run.driver),
            Self::Standalone(_) => None,
        }
    }

    /// The GPU is no machine: it cannot be stopped or inspected.
    pub fn machine(&mut self) -> Option<&mut dyn Machine> {
        match self {
            Self::Simulated(simulation) => Some(&mut **simulation),
            Self::Gpu(_) => None,
            Self::Standalone(machine) => Some(&mut **machine),
        }
    }

    pub fn ledger(&self) -> Option<&Ledger> {
        match self {
            Self::Simulated(simulation) => Some(simulation.device().ledger()),
            Self::Gpu(run) => Some(run.ledger()),
            Self::Standalone(_) => None,
        }
    }

    pub fn clock(&self) -> Clock {
        match self {
            Self::Simulated(simulation) => simulation.clock(),
            Self::Gpu(run) => run.clock(),
            Self::Standalone(machine) => machine.clock(),
        }
    }

    /// The clock cycles done, where the program models a machine that has them.
    pub fn cycles(&self) -> Option<u64> {
        match self {
            Self::Simulated(simulation) => simulation.cycles(),
            Self::Gpu(run) => run.driver.cycles(),
            Self::Standalone(machine) => machine.cycles(),
        }
    }

    /// The statement that it stands before.
    pub fn next_span(&self) -> Option<Span> {
        match self {
            Self::Simulated(simulation) => simulation.next().map(|statement| statement.span),
            Self::Gpu(run) => run.next_span(),
            Self::Standalone(machine) => machine.next().map(|statement| statement.span),
        }
    }

    pub fn outputs(&self) -> Vec<Output<'_>> {
        match self {
            Self::Simulated(simulation) => simulation.driver.outputs(),
            Self::Gpu(run) => run.driver.outputs(),
            Self::Standalone(machine) => machine.outputs(),
        }
    }

    pub fn output_named(&self, name: &str) -> Option<Output<'_>> {
        match self {
            Self::Simulated(simulation) => simulation.driver.output_named(name),
            Self::Gpu(run) => run.driver.output_named(name),
            Self::Standalone(machine) => machine.outputs().into_iter().find(|output| output.name == name),
        }
    }

    /// Some words of a buffer, cut short at its end. It counts as no transfer.
    pub async fn read(&self, buffer: BufferId, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        match self {
            Self::Simulated(simulation) => {
                Ok(window(simulation.device().read(buffer).unwrap_or_default(), words))
            }
            Self::Gpu(run) => run.context.read(buffer, words).await,
            Self::Standalone(_) => Ok(Vec::new()),
        }
    }

    /// Some words of one of its [`Run::outputs`], cut short at its end.
    pub async fn read_output(&self, data: &OutputData<'_>, wanted: Range<u32>) -> Result<Vec<u32>, Finding> {
        match data {
            OutputData::Device { buffer, words, .. } => {
                let in_buffer = |offset| words.start.saturating_add(offset).min(words.end);
                self.read(*buffer, in_buffer(wanted.start)..in_buffer(wanted.end)).await
            }
            OutputData::Host { words, .. } => Ok(window(words, wanted)),
            OutputData::Json(_) => Ok(Vec::new()),
        }
    }
}

/// Saving a run, between two actions.
impl<D: DerefMut<Target = dyn Driver> + 'static> Run<D> {
    pub fn save(&mut self) -> SavedRun {
        match self {
            Self::Simulated(simulation) => simulation.save(),
            Self::Gpu(run) => run.save(),
            // Its snapshot is all of it, and takes the place of a driver's.
            Self::Standalone(machine) => SavedRun {
                driver: machine.snapshot(),
                ledger: Ledger::default(),
                clock: machine.clock(),
                buffers: Buffers::Simulated(SavedMemory::default()),
            },
        }
    }

    /// Goes on from a run of the same program. One with a driver may have been on the other device.
    pub async fn resume(&mut self, saved: &SavedRun) -> Result<(), Finding> {
        match self {
            Self::Simulated(simulation) => simulation.resume(saved).await?,
            Self::Gpu(run) => run.resume(saved).await?,
            Self::Standalone(machine) => machine.restore(&saved.driver),
        }
        Ok(())
    }

    /// All that work which only reads the buffers can change. On the GPU it is far cheaper than [`Run::save`].
    pub fn mark(&mut self) -> Snapshot {
        match self {
            Self::Simulated(simulation) => simulation.snapshot(),
            Self::Gpu(run) => run.mark(),
            Self::Standalone(machine) => machine.snapshot(),
        }
    }

    pub fn go_back(&mut self, mark: &Snapshot) {
        match self {
            Self::Simulated(simulation) => simulation.restore(mark),
            Self::Gpu(run) => run.go_back(mark),
            Self::Standalone(machine) => machine.restore(mark),
        }
    }
}

/// Those of the wanted words that exist.
fn window(words: &[u32], wanted: Range<u32>) -> Vec<u32> {
    let end = words.len().min(wanted.end as usize);
    words.get(wanted.start as usize..end).unwrap_or_default().to_vec()
}
