//! A run on either device, which takes one action after another.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_base::command::Dispatch;
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Machine, Order, Pause, Schedule, Until};
use warpscope_base::observer::Observer;
use warpscope_base::words;
use warpscope_checks::faults::FaultReport;
use warpscope_gpu::{Context, Gpu};
use warpscope_host::Host;
use warpscope_launch::recording::Actions;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Ending};
use warpscope_runtime::{Budget, GpuRun, Ledger, Run, SimulatedDevice, Simulation, Traffic};
use warpscope_script::ir::FunctionId;

use super::checkpoints::Checkpoint;
use super::cpu_side::CpuSide;
use super::itinerary::Itinerary;
use crate::platform::PlatformHandle;
use crate::program::Executable;
use crate::wgsl::LaunchStarts;

/// For the expressions that a panel shows, which are evaluated several times a second.
const CONDITION_STEPS: u64 = 5_000_000;

pub(crate) struct Session {
    pub program: Rc<Executable>,
    max_steps: Option<u64>,
    simulated_kernels: Vec<(String, u32)>,
    pub(super) run: Run<CpuSide>,
    pub(super) faults: FaultReport,
    /// Only a capture's findings name their dispatches.
    pub(super) launch_starts: Option<LaunchStarts>,
    pub(super) actions_begun: usize,
    /// When it began the last action, or else its launch.
    began: Clock,
    /// What stopped the last [`Session::run`].
    pub(super) failure: Option<Failure>,
    running_ms: f64,
}

/// Where a run goes, and how far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup<'a> {
    pub device: Device,
    pub max_steps: Option<u64>,
    /// With the GPU, the kernels to keep off it, each with how many of its first groups.
    pub simulated_kernels: &'a [(String, u32)],
}

/// Opening a session, which runs nothing yet.
impl Session {
    pub fn simulated(
        program: Rc<Executable>,
        schedule: Schedule,
        max_steps: Option<u64>,
    ) -> Result<Self, Failure> {
        program.compile_kernels()?;
        let run = match program.standalone_machine() {
            Some(machine) => Run::Standalone(machine),
            None => {
                let device = SimulatedDevice::with_kernels(schedule, program.kernels.clone());
                Run::Simulated(Box::new(Simulation::new(CpuSide::of(&program, &[]), device)))
            }
        };
        Ok(Self::new(program, max_steps, run))
    }

    pub fn fastest_simulated(program: Rc<Executable>, max_steps: Option<u64>) -> Result<Self, Failure> {
        let schedule = fastest_schedule(&program);
        Self::simulated(program, schedule, max_steps)
    }

    pub fn on_gpu(
        program: Rc<Executable>,
        gpu: Rc<Gpu>,
        setup: &Setup<'_>,
        platform: &PlatformHandle,
    ) -> Self {
        let driver = CpuSide::of(&program, setup.simulated_kernels);
        let platform = platform.clone();
        let now = Box::new(move || platform.now());
        let run = GpuRun::new(driver, gpu, fastest_schedule(&program), program.kernels.clone(), now);
        let session = Self::new(program, setup.max_steps, Run::Gpu(Box::new(run)));
        Self { simulated_kernels: setup.simulated_kernels.to_vec(), ..session }
    }

    fn new(program: Rc<Executable>, max_steps: Option<u64>, run: Run<CpuSide>) -> Self {
        Self {
            faults: program.fault_report(),
            launch_starts: program.capture().map(|_| LaunchStarts::default()),
            program,
            max_steps,
            simulated_kernels: Vec::new(),
            run,
            actions_begun: 0,
            began: Clock::default(),
            failure: None,
            running_ms: 0.0,
        }
    }
}

fn fastest_schedule(program: &Executable) -> Schedule {
    Schedule { order: Order::Fastest, subgroup_size: program.subgroup_size() }
}

/// Looking at it.
impl Session {
    /// A script's CPU side.
    pub fn host(&mut self) -> Option<&mut Host> {
        self.run.driver_mut()?.host()
    }

    /// The machine of a run on the simulator.
    pub fn machine(&mut self) -> Option<&mut dyn Machine> {
        self.run.machine()
    }

    /// The buffers of a run on the GPU.
    pub fn context(&mut self) -> Option<&mut Context> {
        if let Run::Gpu(run) = &mut self.run { Some(&mut run.context) } else { None }
    }

    /// What opens another like it.
    pub fn setup(&self) -> Setup<'_> {
        Setup { device: self.device(), max_steps: self.max_steps, simulated_kernels: &self.simulated_kernels }
    }

    pub fn device(&self) -> Device {
        if matches!(self.run, Run::Gpu(_)) { Device::Gpu } else { Device::Simulator }
    }

    pub fn clock(&self) -> Clock {
        self.run.clock()
    }

    /// Those that it has begun.
    pub fn frames(&self) -> u32 {
        self.run.driver().map_or(0, |driver| driver.frames_queued())
    }

    /// Spent running, without compiling.
    pub fn seconds(&self) -> f64 {
        self.running_ms / 1e3
    }

    /// Spent making the GPU's pipelines.
    pub fn compile_ms(&self) -> f64 {
        if let Run::Gpu(run) = &self.run { run.compile_ms() } else { 0.0 }
    }

    pub fn device_bytes(&self) -> u64 {
        self.run.ledger().map_or(0, Ledger::bytes)
    }

    /// Keeps all that is asked of the GPU from now on.
    pub fn keep_traffic(&mut self) {
        if let Run::Gpu(run) = &mut self.run {
            run.traffic = Some(Traffic::default());
        }
    }

    /// Empty unless it was kept.
    pub fn take_traffic(&mut self) -> Traffic {
        let Run::Gpu(run) = &mut self.run else { return Traffic::default() };
        run.traffic.take().unwrap_or_default()
    }

    /// Fails with what stopped the last [`Session::run`].
    pub fn outcome(&self) -> Result<(), Failure> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn ending(&self) -> Ending {
        match self.failure {
            None => Ending::Finished,
            Some(Failure::Cancelled) => Ending::Stopped,
            Some(Failure::Refused(_)) => Ending::Fault,
        }
    }
}

/// Running it.
impl Session {
    /// Lets a script's `Stopwatch` measure real time. Any other run counts steps, and so can be repeated.
    pub fn start_clock(&mut self) {
        let world = self.program.script().map(|launch| launch.world.clone().with_clock());
        if let Some((host, world)) = self.host().zip(world) {
            host.set_world(Rc::new(world));
        }
    }

    /// Queues an action, for [`Session::run`] to do.
    pub fn begin(&mut self, action: &Action) -> Result<(), Failure> {
        let driver = self.run.driver_mut().ok_or_else(|| Failure::because("assembly takes no actions"))?;
        driver.act(action)?;
        self.actions_begun += 1;
        self.began = self.clock();
        Ok(())
    }

    /// Goes on through an itinerary for as long as each action finishes, and gives those that it began.
    pub async fn follow(
        &mut self,
        platform: &PlatformHandle,
        mut itinerary: Itinerary<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Actions, Failure> {
        let mut begun = Actions::default();
        while self.ending() == Ending::Finished
            && let Some(action) = itinerary.next(self.clock())
        {
            self.begin(&action)?;
            begun.push(action);
            self.run_observed(platform, observer).await;
        }
        Ok(begun)
    }

    /// Does all the queued work and waits for the device. The limit on steps holds for each call afresh.
    pub async fn run(&mut self, platform: &PlatformHandle) -> Ending {
        self.run_observed(platform, &mut ()).await
    }

    pub async fn run_observed(&mut self, platform: &PlatformHandle, observer: &mut dyn Observer) -> Ending {
        let start = platform.now();
        let compile_ms_before = self.compile_ms();
        self.failure = self.finish(platform, self.max_steps, observer).await.err();
        self.running_ms += (platform.now() - start) - (self.compile_ms() - compile_ms_before);
        self.ending()
    }

    /// Runs to the end of the next dispatch and gives it, or to the end of the work. Assembly on the simulator
    /// has no dispatches. The limit on steps counts from the start of the action.
    pub async fn run_dispatch(&mut self, platform: &PlatformHandle) -> Result<Option<Rc<Dispatch>>, Failure> {
        let budget = Budget::new(self.max_steps, self.began);
        let dispatch = self.next_dispatch(platform, budget, &mut ()).await?;
        self.run.wait_for_device().await?;
        Ok(dispatch)
    }

    async fn finish(
        &mut self,
        platform: &PlatformHandle,
        max_steps: Option<u64>,
        observer: &mut dyn Observer,
    ) -> Result<(), Failure> {
        let budget = Budget::new(max_steps, self.clock());
        let ran = loop {
            match self.next_dispatch(platform, budget, observer).await {
                Ok(Some(_)) => {}
                Ok(None) => break Ok(()),
                Err(failure) => break Err(failure),
            }
        };

        // What was launched before a fault or a stop still counts, as it does on the simulator.
        let waited = self.run.wait_for_device().await;
        ran?;
        Ok(waited?)
    }

    /// Runs slice after slice, to the end of a dispatch. `None` once no work is left.
    async fn next_dispatch(
        &mut self,
        platform: &PlatformHandle,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Result<Option<Rc<Dispatch>>, Failure> {
        loop {
            platform.run_is_at(|| self.place_in_words());
            platform.yield_now().await?;
            let now = self.clock();
            let slice = budget.slice(now, None);
            let until = match slice {
                Ok(until) => until,
                // The GPU's dispatches take no turns, so no slice would hold them back.
                Err(limit) if self.device() == Device::Gpu => return Err(self.at_next_statement(limit)),
                // A program that ends exactly at the limit has finished, so a spent budget gets one empty slice.
                Err(_) => Until { position: now.position, steps: now.steps },
            };

            let mut observers = (&mut *observer, &mut self.faults);
            let ran = match &mut self.launch_starts {
                Some(starts) => self.run.run_dispatch(until, &mut (starts, &mut observers)).await,
                None => self.run.run_dispatch(until, &mut observers).await,
            };
            match ran {
                Ok(dispatch) => return Ok(Some(dispatch)),
                Err(Pause::Finished) => return Ok(None),
                Err(Pause::Fault(finding)) => return Err(finding.into()),
                Err(Pause::NeedsGpu) => {
                    return Err(Finding::internal("no session's simulation is a hybrid").into());
                }
                Err(Pause::Stopped) => {}
            }
            if let Err(limit) = slice {
                return Err(self.at_next_statement(limit));
            }
        }
    }

    fn place_in_words(&mut self) -> String {
        let steps = format!("{} steps", words::grouped(self.clock().steps));
        let launch = self.machine().and_then(|machine| machine.launch());
        match (self.run.ledger().map_or(0, |ledger| ledger.dispatches), launch) {
            (0, _) => steps,
            (_, Some(launch)) => format!("dispatch {} (`{}`), {steps}", launch.index + 1, launch.name),
            (dispatches, None) => format!("after {}, {steps}", words::count(dispatches, "dispatch")),
        }
    }

    fn at_next_statement(&self, mut limit: Finding) -> Failure {
        limit.span = self.run.next_span();
        limit.into()
    }
}

/// Saving a script's run, between two actions.
impl Session {
    /// What a checkpoint would hold if it shared nothing.
    pub fn bytes(&mut self) -> u64 {
        self.device_bytes() + self.host().map_or(0, |host| host.heap_bytes())
    }

    pub fn save(&mut self) -> Checkpoint {
        Checkpoint { actions: self.actions_begun, run: self.run.save(), faults: self.faults.clone() }
    }

    /// The checkpoint may be of a run on the other device.
    pub async fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Failure> {
        self.run.resume(&checkpoint.run).await?;
        self.actions_begun = checkpoint.actions;
        self.faults = checkpoint.faults.clone();
        self.failure = None;
        Ok(())
    }

    /// What a script's `ShowIf` and `Heatmap(width)` expressions give. They are no part of its recording, so the
    /// run is afterwards as it was before, whatever they do. One that faults has no value.
    pub async fn conditions(
        &mut self,
        platform: &PlatformHandle,
    ) -> Result<BTreeMap<FunctionId, u32>, Failure> {
        let has_any = self.host().is_some_and(|host| !host.condition_functions().is_empty());
        // A host that did not finish would first go on with its work.
        if !has_any || self.ending() != Ending::Finished {
            return Ok(BTreeMap::new());
        }

        let mark = self.run.mark();
        if let Some(host) = self.host() {
            host.evaluate_conditions();
        }
        let outcome = self.finish(platform, Some(CONDITION_STEPS), &mut ()).await;
        let values = self.host().map(|host| host.conditions().clone()).unwrap_or_default();
        self.run.go_back(&mark);

        if outcome == Err(Failure::Cancelled) { Err(Failure::Cancelled) } else { Ok(values) }
    }
}
