//! A driver and the real GPU: the launches between two readbacks go in as few submits as is safe.

use std::collections::VecDeque;
use std::ops::DerefMut;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch};
use warpscope_base::driver::{Driver, Yield};
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Pause, Schedule, Snapshot, Until};
use warpscope_base::memory::BufferId;
use warpscope_base::memory::Memory;
use warpscope_base::observer::Observer;
use warpscope_base::source::Span;
use warpscope_gpu::{Context, Gpu};

use crate::device::SimulatedDevice;
use crate::kernels::Kernels;
use crate::ledger::Ledger;
use crate::mixed::{self, OldContents, Placement};
use crate::saved::{Buffers, SavedRun};

/// `D` holds the driver, in whatever type its owner wants it back.
pub struct GpuRun<D = Box<dyn Driver>> {
    pub driver: D,
    /// The run's buffers.
    pub context: Context,
    /// While it is there, all that is asked of the GPU is added to it.
    pub traffic: Option<Traffic>,
    ledger: Ledger,
    clock: Clock,
    pending: Option<Pending>,
    /// For the next submit.
    batch: Vec<Command>,
    compile_ms: f64,
    /// Milliseconds since any fixed moment.
    now: Box<dyn Fn() -> f64>,
    /// With `kernels`, for the dispatches that are kept off the GPU.
    schedule: Schedule,
    kernels: Rc<Kernels>,
}

/// What is left to do of one [`Driver::advance`], which outlasts a slice where a dispatch is simulated.
struct Pending {
    commands: VecDeque<Command>,
    reason: Yield,
    last_dispatch: Option<Rc<Dispatch>>,
    /// While it runs its share of a dispatch, on a copy of that dispatch's buffers.
    simulator: Option<SimulatedDevice>,
}

/// All that a run asked of the GPU.
#[derive(Default)]
pub struct Traffic {
    pub commands: Vec<Command>,
    /// The bytes of each.
    pub downloads: Vec<u32>,
}

/// All of an idle run but its buffers: enough to take back work that only reads them.
struct Mark {
    driver: Snapshot,
    ledger: Ledger,
    clock: Clock,
}

impl<D: DerefMut<Target = dyn Driver>> GpuRun<D> {
    /// `now` gives milliseconds since any fixed moment, to time the making of pipelines.
    pub fn new(
        driver: D,
        gpu: Rc<Gpu>,
        schedule: Schedule,
        kernels: Rc<Kernels>,
        now: Box<dyn Fn() -> f64>,
    ) -> Self {
        Self {
            driver,
            context: Context::new(gpu),
            traffic: None,
            ledger: Ledger::default(),
            clock: Clock::default(),
            pending: None,
            batch: Vec::new(),
            compile_ms: 0.0,
            now,
            schedule,
            kernels,
        }
    }

    /// It counts the statements of the driver and of simulated groups, and none of the GPU's.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Spent making pipelines.
    pub fn compile_ms(&self) -> f64 {
        self.compile_ms
    }

    /// The statement that it stands before: a simulated thread's, or else the driver's.
    pub fn next_span(&self) -> Option<Span> {
        match self.pending.as_ref().and_then(|pending| pending.simulator.as_ref()?.launch()) {
            Some(launch) => launch.next(self.clock.position).map(|statement| statement.span),
            None => self.driver.stack(&Memory::default()).first().map(|frame| frame.span),
        }
    }

    /// Runs until the driver has issued a dispatch, and gives that. It may still wait in the batch: see
    /// [`GpuRun::finish`].
    pub async fn run_dispatch(
        &mut self,
        until: Until,
        observer: &mut dyn Observer,
    ) -> Result<Rc<Dispatch>, Pause> {
        self.clock.stop_at(until);
        loop {
            let mut pending = self.pending.take().unwrap_or_else(|| self.advance_driver(observer));
            if let Err(pause) = self.issue(&mut pending, observer).await {
                if pause == Pause::Stopped {
                    self.pending = Some(pending);
                }
                return Err(pause);
            }
            self.submit_if_full().await.map_err(Pause::Fault)?;

            let pause = match pending.reason {
                Yield::Dispatched => None,
                Yield::Read { buffer, cause } => {
                    self.download(buffer, cause).await.map_err(Pause::Fault)?;
                    None
                }
                Yield::Paused => Some(Pause::Stopped),
                Yield::Idle => Some(Pause::Finished),
                Yield::Fault(finding) => return Err(Pause::Fault(finding)),
            };
            // The dispatch comes first. A driver that has paused or is idle says so again when it is next asked.
            if let Some(dispatch) = pending.last_dispatch {
                return Ok(dispatch);
            }
            if let Some(pause) = pause {
                return Err(pause);
            }
        }
    }

    /// Submits the batch, and waits until the GPU has done all its work.
    pub async fn finish(&mut self) -> Result<(), Finding> {
        self.submit().await?;
        self.context.gpu.finish().await
    }

    fn advance_driver(&mut self, observer: &mut dyn Observer) -> Pending {
        let mut commands = Vec::new();
        let reason = self.driver.advance(&mut self.clock, observer, &mut commands);
        Pending { commands: commands.into(), reason, last_dispatch: None, simulator: None }
    }

    /// Moves the pending commands to the batch, and on the way simulates what is kept off the GPU.
    async fn issue(&mut self, pending: &mut Pending, observer: &mut dyn Observer) -> Result<(), Pause> {
        loop {
            if let Some(simulator) = &mut pending.simulator {
                self.finish_simulated_share(simulator, observer)?;
                pending.simulator = None;
            }

            let Some(command) = pending.commands.pop_front() else { return Ok(()) };
            let launches_before = self.ledger.dispatches;
            self.ledger.record(&command).map_err(Pause::Fault)?;
            if let Command::Dispatch(dispatch) = &command {
                pending.last_dispatch = Some(dispatch.clone());
                if !matches!(Placement::of(dispatch), Placement::Gpu) {
                    let simulator = self.start_simulated_share(dispatch, launches_before).await;
                    pending.simulator = Some(simulator.map_err(Pause::Fault)?);
                    continue;
                }
            }
            self.batch.push(command);
        }
    }

    async fn start_simulated_share(
        &mut self,
        dispatch: &Rc<Dispatch>,
        index: u64,
    ) -> Result<SimulatedDevice, Finding> {
        self.submit().await?;
        let mut simulator = SimulatedDevice::with_kernels(self.schedule, self.kernels.clone());
        simulator.memory = mixed::copy_from_gpu(&self.context, &self.ledger, dispatch.buffers()).await?;
        simulator.state.clock = self.clock;
        mixed::start_simulated_share(&mut simulator, dispatch, index)?;
        Ok(simulator)
    }

    /// Once the share is done, the batch gets its results and then the dispatch's other groups.
    fn finish_simulated_share(
        &mut self,
        simulator: &mut SimulatedDevice,
        observer: &mut dyn Observer,
    ) -> Result<(), Pause> {
        // The simulator's turns are the run's, so it borrows the run's clock.
        simulator.state.clock = self.clock;
        let outcome = simulator.finish_dispatch(observer);
        self.clock = simulator.clock();
        let Some(dispatch) = outcome? else { return Ok(()) };

        for buffer in dispatch.written_buffers() {
            if let Some(words) = simulator.read(buffer) {
                self.batch.push(mixed::write_back(buffer, OldContents::Unknown, words));
            }
        }
        self.batch.extend(Placement::of(&dispatch).rest());
        Ok(())
    }

    /// Answers [`Yield::Read`].
    async fn download(&mut self, buffer: BufferId, cause: Option<Span>) -> Result<(), Finding> {
        self.submit().await?;
        self.ledger.record_read(buffer, cause);
        let words = self.context.read(buffer, 0..u32::MAX).await?;
        if cause.is_some()
            && let Some(traffic) = &mut self.traffic
        {
            traffic.downloads.push(words.len() as u32 * 4);
        }
        self.driver.supply(buffer, words);
        Ok(())
    }

    async fn submit_if_full(&mut self) -> Result<(), Finding> {
        if self.ledger.is_batch_full() {
            // The device had the last batch to work on meanwhile. With more queued, Stop would stop nothing.
            self.context.gpu.finish().await?;
            self.submit().await?;
        }
        Ok(())
    }

    async fn submit(&mut self) -> Result<(), Finding> {
        let batch = std::mem::take(&mut self.batch);
        self.ledger.record_submit();
        if batch.is_empty() {
            return Ok(());
        }

        let start = (self.now)();
        self.context.compile(&batch).await?;
        self.compile_ms += (self.now)() - start;

        self.context.submit_compiled(&batch).await?;
        if let Some(traffic) = &mut self.traffic {
            traffic.commands.extend(batch);
        }
        Ok(())
    }
}

/// Saving a run, between two actions.
impl<D: DerefMut<Target = dyn Driver>> GpuRun<D> {
    pub fn save(&mut self) -> SavedRun {
        SavedRun {
            driver: self.driver.snapshot(),
            ledger: self.ledger.clone(),
            clock: self.clock,
            buffers: Buffers::Gpu(self.context.save()),
        }
    }

    /// Goes on from a run of the same program, on either device.
    pub async fn resume(&mut self, saved: &SavedRun) -> Result<(), Finding> {
        let memory = saved.memory().await?;
        self.driver.restore(&saved.driver);
        self.ledger = saved.ledger.clone();
        self.clock = saved.clock;
        self.pending = None;

        self.context = Context::new(self.context.gpu.clone());
        self.batch = mixed::copy_to_gpu(&memory, memory.buffers.keys().copied());
        self.submit().await
    }

    pub(crate) fn mark(&mut self) -> Snapshot {
        let mark = Mark { driver: self.driver.snapshot(), ledger: self.ledger.clone(), clock: self.clock };
        Snapshot { bytes: mark.driver.bytes, state: Rc::new(mark) }
    }

    pub(crate) fn go_back(&mut self, mark: &Snapshot) {
        let Some(mark) = mark.own_state::<Mark>() else { return };
        self.driver.restore(&mark.driver);
        self.ledger = mark.ledger.clone();
        self.clock = mark.clock;
        self.pending = None;
    }
}
