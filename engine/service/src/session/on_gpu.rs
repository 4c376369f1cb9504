//! A driver and the real GPU: the launches between two readbacks go in as few submits as is safe.

use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch};
use warpscope_base::driver::{Driver, Yield};
use warpscope_base::machine::{Clock, Pause, Schedule, Snapshot};
use warpscope_base::memory::{Buffer, Memory};
use warpscope_base::observer::Observer;
use warpscope_gpu::Context;
use warpscope_protocol::Failure;

use super::ledger::Ledger;
use super::{Budget, Checkpoint, Kernels, hybrid};
use crate::platform::PlatformHandle;

pub(super) struct GpuRun {
    pub driver: Box<dyn Driver>,
    pub context: Context,
    pub ledger: Ledger,
    pub clock: Clock,
    /// Spent making pipelines.
    pub compile_ms: f64,
    pub traffic: Option<Traffic>,
    batch: Vec<Command>,
    kernels: Rc<Kernels>,
    schedule: Schedule,
    platform: PlatformHandle,
}

/// All that a run asked of the GPU.
#[derive(Default)]
pub(crate) struct Traffic {
    pub commands: Vec<Command>,
    /// The bytes of each.
    pub downloads: Vec<u32>,
}

type Mark = (Snapshot, Ledger, Clock);

impl GpuRun {
    pub fn new(
        driver: Box<dyn Driver>,
        context: Context,
        kernels: Rc<Kernels>,
        schedule: Schedule,
        platform: PlatformHandle,
    ) -> Self {
        let (ledger, clock, batch) = Default::default();
        Self {
            driver,
            context,
            ledger,
            clock,
            compile_ms: 0.0,
            traffic: None,
            batch,
            kernels,
            schedule,
            platform,
        }
    }

    /// Takes up a run from a checkpoint, whose buffers are `memory`.
    pub async fn resume(&mut self, checkpoint: &Checkpoint, memory: &Memory) -> Result<(), Failure> {
        self.driver.restore(&checkpoint.driver);
        (self.ledger, self.clock) = (checkpoint.ledger.clone(), checkpoint.clock);
        self.context = Context::new(self.context.gpu.clone());
        self.batch = memory.buffers.keys().flat_map(|id| hybrid::copy_of(memory, *id)).collect();
        self.flush().await
    }

    /// All but the buffers.
    pub fn mark(&mut self) -> Snapshot {
        let mark: Mark = (self.driver.snapshot(), self.ledger.clone(), self.clock);
        Snapshot { bytes: mark.0.bytes, state: Rc::new(mark) }
    }

    pub fn go_back(&mut self, mark: &Snapshot) {
        if let Some((driver, ledger, clock)) = mark.state.downcast_ref::<Mark>() {
            self.driver.restore(driver);
            (self.ledger, self.clock) = (ledger.clone(), *clock);
        }
    }

    /// Runs until the driver has issued a dispatch, which may still wait in the batch, or has nothing left.
    pub async fn run_dispatch(
        &mut self,
        platform: &PlatformHandle,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Result<Option<Rc<Dispatch>>, Failure> {
        loop {
            platform.yield_now().await?;
            let until = budget.slice(self.clock, None).map_err(|mut limit| {
                limit.span = self.driver.stack().first().map(|frame| frame.span);
                limit
            })?;
            (self.clock.stop_position, self.clock.stop_steps) = (until.position, until.steps);
            let (mut commands, mut last) = (Vec::new(), None);
            let reason = self.driver.advance(&mut self.clock, observer, &mut commands);
            for command in commands {
                self.ledger.record(&command)?;
                if let Command::Dispatch(dispatch) = &command {
                    last = Some(dispatch.clone());
                    if dispatch.simulated_groups > 0 {
                        self.simulate(dispatch, platform, budget, observer).await?;
                        continue;
                    }
                }
                self.batch.push(command);
            }
            if self.ledger.is_batch_full() {
                // The device has the last batch to work on meanwhile. With more queued, Stop would stop nothing.
                self.context.gpu.finish().await?;
                self.flush().await?;
            }
            match reason {
                Yield::Dispatched | Yield::Paused => {}
                Yield::Read { buffer, cause } => {
                    self.flush().await?;
                    self.ledger.read(buffer, cause);
                    let words = self.context.read(buffer, 0..u32::MAX).await?;
                    if let Some(traffic) = self.traffic.as_mut().filter(|_| cause.is_some()) {
                        traffic.downloads.push(words.len() as u32 * 4);
                    }
                    self.driver.supply(buffer, words);
                }
                Yield::Idle if last.is_none() => return Ok(None),
                Yield::Idle => {}
                Yield::Fault(finding) => return Err(finding.into()),
            }
            if last.is_some() {
                return Ok(last);
            }
        }
    }

    pub async fn flush(&mut self) -> Result<(), Failure> {
        let batch = std::mem::take(&mut self.batch);
        self.ledger.submitted();
        if !batch.is_empty() {
            let start = self.platform.now();
            self.context.compile(&batch).await?;
            self.compile_ms += self.platform.now() - start;
            self.context.submit_compiled(&batch).await?;
            self.traffic.iter_mut().for_each(|traffic| traffic.commands.extend_from_slice(&batch));
        }
        Ok(())
    }

    /// Brings a dispatch's buffers to the simulator, runs its share of the groups, and sends the result back.
    async fn simulate(
        &mut self,
        dispatch: &Dispatch,
        platform: &PlatformHandle,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Result<(), Failure> {
        self.flush().await?;
        let mut memory = Memory::default();
        for id in dispatch.buffers() {
            if let Some(info) = self.ledger.buffers.get(&id).cloned() {
                memory
                    .buffers
                    .insert(id, Buffer { info, words: self.context.read(id, 0..u32::MAX).await?.into() });
            }
        }
        let place = (self.ledger.stats.dispatches - 1, self.clock.position);
        let mut launch = self.kernels.launch(dispatch, place, self.schedule, &memory)?;
        let rest = hybrid::rest_of(dispatch);
        if rest.is_some() {
            launch.limit_groups(dispatch.simulated_groups.into());
        }
        loop {
            platform.yield_now().await?;
            let until = budget.slice(self.clock, launch.next(self.clock.position).map(|it| it.span))?;
            (self.clock.stop_position, self.clock.stop_steps) = (until.position, until.steps);
            match launch.run(&mut memory, &mut self.clock, observer) {
                Pause::Finished => break,
                Pause::Fault(finding) => return Err(finding.into()),
                Pause::Stopped | Pause::NeedsGpu => {}
            }
        }
        let results = dispatch.written_buffers().flat_map(|id| hybrid::copy_of(&memory, id));
        self.batch.extend(results.filter(|it| matches!(it, Command::Write { .. })).chain(rest));
        Ok(())
    }
}
