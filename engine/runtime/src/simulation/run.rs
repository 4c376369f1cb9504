//! The loop of a simulation: the driver issues commands, the device does them, and then the driver gets what it
//! paused for.

use std::ops::DerefMut;
use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_base::command::{Command, Dispatch};
use warpscope_base::driver::{Driver, Yield};
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Pause, Region, Until};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_base::source::Span;

use super::gpu_queue::{GpuQueue, GpuResults};
use crate::device::{DeviceState, SimulatedDevice};
use crate::mixed::{self, Placement};
use crate::saved::{Buffers, SavedRun};

/// `D` holds the driver, in whatever type its owner wants it back.
pub struct Simulation<D = Box<dyn Driver>> {
    pub driver: D,
    pub(super) device: SimulatedDevice,
    pub(super) state: State,
    /// Only a hybrid has them.
    pub(super) gpu_results: Option<GpuResults>,
    /// What it takes by itself, by index, each when the one before is done.
    action_at: Box<dyn Fn(usize) -> Option<Action>>,
}

/// All that a snapshot holds beside the driver and the device.
#[derive(Clone, Default)]
pub(super) struct State {
    when_idle: WhenIdle,
    pub for_gpu: GpuQueue,
    next_action: usize,
}

/// What to do once the device has done all its commands.
#[derive(Clone, Default)]
enum WhenIdle {
    #[default]
    AdvanceDriver,
    /// The driver stopped before a statement.
    Stop,
    Supply {
        buffer: BufferId,
        cause: Option<Span>,
    },
    /// Or finish, if there is none.
    NextAction,
    Fail(Finding),
}

impl<D: DerefMut<Target = dyn Driver>> Simulation<D> {
    /// It simulates every dispatch, wherever that asks to run.
    pub fn new(driver: D, device: SimulatedDevice) -> Self {
        Self { driver, device, state: State::default(), gpu_results: None, action_at: Box::new(|_| None) }
    }

    /// Makes it simulate only the groups that ask for that, and pause with [`Pause::NeedsGpu`] for the rest.
    pub fn hybrid(self) -> Self {
        Self { gpu_results: Some(GpuResults::default()), ..self }
    }

    /// Makes the run go on with the actions from index `first` on, for as long as `action_at` gives one.
    pub fn go_on_with(&mut self, first: usize, action_at: impl Fn(usize) -> Option<Action> + 'static) {
        self.action_at = Box::new(action_at);
        self.state.next_action = first;
    }

    pub fn device(&self) -> &SimulatedDevice {
        &self.device
    }

    /// Between two actions.
    pub fn save(&mut self) -> SavedRun {
        SavedRun {
            driver: self.driver.snapshot(),
            ledger: self.device.ledger().clone(),
            clock: self.device.clock(),
            buffers: Buffers::Simulated(self.device.memory.save()),
        }
    }

    /// Goes on from a run of the same program, on either device.
    pub async fn resume(&mut self, saved: &SavedRun) -> Result<(), Finding> {
        self.device.memory = saved.memory().await?;
        self.device.state = DeviceState::default();
        self.device.state.clock = saved.clock;
        self.device.state.ledger = saved.ledger.clone();
        self.driver.restore(&saved.driver);
        self.state = State::default();
        Ok(())
    }

    /// As [`Simulation::resume`], but positions and steps count from here.
    pub async fn start_from(&mut self, saved: &SavedRun) -> Result<(), Finding> {
        self.resume(saved).await?;
        self.device.state.clock = Clock::default();
        Ok(())
    }

    /// As `Machine::run`, but it also returns at the end of each simulated dispatch, with that dispatch.
    pub fn run_dispatch(&mut self, until: Until, observer: &mut dyn Observer) -> Result<Rc<Dispatch>, Pause> {
        self.device.state.clock.stop_at(until);
        loop {
            if let Some(dispatch) = self.device.finish_dispatch(observer)? {
                if self.is_hybrid() {
                    self.state.for_gpu.commands.extend(Placement::of(&dispatch).rest());
                }
                return Ok(dispatch);
            }

            if let Some(results) = &self.gpu_results
                && self.needs_gpu_result()
                && !self.state.for_gpu.take_result(results, &mut self.device, observer)
            {
                return Err(Pause::NeedsGpu);
            }

            let Some(command) = self.device.state.queue.pop_front() else {
                self.serve_driver(observer)?;
                continue;
            };
            if let Err(finding) = self.execute(command, observer) {
                self.device.state.queue.clear();
                self.state.when_idle = WhenIdle::Fail(finding);
            }
        }
    }

    fn is_hybrid(&self) -> bool {
        self.gpu_results.is_some()
    }

    /// Whether what comes next would see the buffers, while the GPU still has commands to do.
    fn needs_gpu_result(&self) -> bool {
        if self.state.for_gpu.is_empty() {
            return false;
        }
        match self.device.state.queue.front() {
            Some(Command::Dispatch(dispatch)) => !matches!(Placement::of(dispatch), Placement::Gpu),
            Some(_) => false,
            None => !matches!(self.state.when_idle, WhenIdle::AdvanceDriver | WhenIdle::Stop),
        }
    }

    fn execute(&mut self, command: Command, observer: &mut dyn Observer) -> Result<(), Finding> {
        if !self.is_hybrid() {
            return self.device.execute(command, observer);
        }

        let launches_before = self.device.ledger().dispatches;
        self.device.record(&command)?;
        match &command {
            Command::Dispatch(dispatch) if !matches!(Placement::of(dispatch), Placement::Gpu) => {
                mixed::start_simulated_share(&mut self.device, dispatch, launches_before)?;
            }
            Command::Dispatch(_) => self.state.for_gpu.commands.push(command),
            // Commands keep their order, so this one must follow those that wait for the GPU.
            _ if !self.state.for_gpu.is_empty() => self.state.for_gpu.commands.push(command),
            _ => self.device.apply(command, observer),
        }
        Ok(())
    }

    /// Does what the driver last returned for, now that its commands have taken effect.
    fn serve_driver(&mut self, observer: &mut dyn Observer) -> Result<(), Pause> {
        match std::mem::take(&mut self.state.when_idle) {
            WhenIdle::AdvanceDriver => self.advance_driver(observer),
            WhenIdle::Supply { buffer, cause } => self.supply(buffer, cause, observer),
            WhenIdle::NextAction => self.begin_next_action()?,
            WhenIdle::Stop => return Err(Pause::Stopped),
            WhenIdle::Fail(finding) => {
                // Running a machine again gives the same fault.
                self.state.when_idle = WhenIdle::Fail(finding.clone());
                return Err(Pause::Fault(finding));
            }
        }
        Ok(())
    }

    fn advance_driver(&mut self, observer: &mut dyn Observer) {
        let mut commands = Vec::new();
        self.state.when_idle =
            match self.driver.advance(&mut self.device.state.clock, observer, &mut commands) {
                Yield::Idle => WhenIdle::NextAction,
                Yield::Dispatched => WhenIdle::AdvanceDriver,
                Yield::Read { buffer, cause } => WhenIdle::Supply { buffer, cause },
                Yield::Paused => WhenIdle::Stop,
                Yield::Fault(finding) => WhenIdle::Fail(finding),
            };
        self.device.state.queue.extend(commands);
    }

    /// Answers [`Yield::Read`]. A buffer that does not exist has no words, as on the GPU.
    fn supply(&mut self, buffer: BufferId, cause: Option<Span>, observer: &mut dyn Observer) {
        let ledger = &mut self.device.state.ledger;
        ledger.record_submit();
        ledger.record_read(buffer, cause);

        let words = self.device.read(buffer).unwrap_or_default().to_vec();
        if cause.is_some() {
            observer.downloaded(
                self.device.clock().position,
                Region::Buffer(buffer),
                0..words.len() as u32 * 4,
            );
        }
        self.driver.supply(buffer, words);
    }

    fn begin_next_action(&mut self) -> Result<(), Pause> {
        self.device.state.ledger.record_submit();
        let Some(action) = (self.action_at)(self.state.next_action) else { return Err(Pause::Finished) };
        self.state.next_action += 1;
        if let Err(finding) = self.driver.act(&action) {
            self.state.when_idle = WhenIdle::Fail(finding);
        }
        Ok(())
    }
}
