//! A run on either device, which takes one action after another.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_base::command::Dispatch;
use warpscope_base::driver::Driver;
use warpscope_base::faults::FaultReport;
use warpscope_base::machine::{Clock, Machine, Order, Pause, Schedule, Snapshot};
use warpscope_base::observer::Observer;
use warpscope_gpu::Context;
use warpscope_host::Host;
use warpscope_launch::recording::Actions;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Ending};
use warpscope_script::ir::FunctionId;
use warpscope_tgpu::Tiny;

use super::checkpoints::Buffers;
use super::ledger::Ledger;
use super::on_gpu::{GpuRun, Traffic};
use super::{Budget, Checkpoint, Itinerary, Simulation};
use crate::platform::PlatformHandle;
use crate::program::{Code, Executable};

/// For the expressions that a panel shows, which are evaluated several times a second.
const CONDITION_STEPS: u64 = 5_000_000;

pub(crate) struct Session {
    pub program: Rc<Executable>,
    max_steps: Option<u64>,
    pub(super) engine: Engine,
    pub(super) faults: FaultReport,
    /// How many it has begun.
    pub(super) actions: usize,
    /// When it began the last of them, or else its launch.
    began: Clock,
    /// What stopped the last `run`.
    pub(super) failure: Option<Failure>,
    milliseconds: f64,
}

pub(super) enum Engine {
    Simulator(Box<Simulation>),
    Tiny(Box<Tiny>),
    Gpu(Box<GpuRun>),
}

/// Where a run goes, and how far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup<'a> {
    pub device: Device,
    pub max_steps: Option<u64>,
    /// With the GPU, a script's kernels to keep off it.
    pub simulated_kernels: &'a [(String, u32)],
}

impl Session {
    pub fn fastest_simulated(program: Rc<Executable>, max_steps: Option<u64>) -> Result<Self, Failure> {
        let schedule = Schedule { order: Order::Fastest, subgroup_size: program.subgroup_size() };
        Self::simulated(program, schedule, max_steps)
    }

    pub fn on_gpu(
        program: Rc<Executable>,
        gpu: Rc<warpscope_gpu::Gpu>,
        setup: &Setup<'_>,
        platform: &PlatformHandle,
    ) -> Self {
        let schedule = Schedule { order: Order::Fastest, subgroup_size: program.subgroup_size() };
        let driver = program.driver(setup.simulated_kernels);
        let run = GpuRun::new(driver, Context::new(gpu), program.kernels.clone(), schedule, platform.clone());
        Self::new(program, setup.max_steps, Engine::Gpu(Box::new(run)))
    }

    /// On the simulator, in any schedule.
    pub fn simulated(
        program: Rc<Executable>,
        schedule: Schedule,
        max_steps: Option<u64>,
    ) -> Result<Self, Failure> {
        program.compile_kernels()?;
        let engine = match &program.code {
            Code::Assembly(launch) => Engine::Tiny(Box::new(launch.machine())),
            _ => Engine::Simulator(Box::new(Simulation::new(
                program.driver(&[]),
                program.kernels.clone(),
                schedule,
            ))),
        };
        Ok(Self::new(program, max_steps, engine))
    }

    fn new(program: Rc<Executable>, max_steps: Option<u64>, engine: Engine) -> Self {
        let faults = FaultReport::new(program.language());
        Self {
            program,
            max_steps,
            engine,
            faults,
            actions: 0,
            began: Clock::default(),
            failure: None,
            milliseconds: 0.0,
        }
    }

    pub(super) fn driver(&self) -> Option<&dyn Driver> {
        match &self.engine {
            Engine::Simulator(it) => Some(&*it.driver),
            Engine::Gpu(it) => Some(&*it.driver),
            Engine::Tiny(_) => None,
        }
    }

    fn driver_mut(&mut self) -> Option<&mut dyn Driver> {
        match &mut self.engine {
            Engine::Simulator(simulation) => Some(&mut *simulation.driver),
            Engine::Gpu(run) => Some(&mut *run.driver),
            Engine::Tiny(_) => None,
        }
    }

    /// A script's CPU side.
    pub fn host(&mut self) -> Option<&mut Host> {
        (self.driver_mut()? as &mut dyn Any).downcast_mut()
    }

    pub(super) fn ledger(&self) -> Option<&Ledger> {
        match &self.engine {
            Engine::Simulator(simulation) => Some(&simulation.state.ledger),
            Engine::Gpu(run) => Some(&run.ledger),
            Engine::Tiny(_) => None,
        }
    }

    pub fn device(&self) -> Device {
        if matches!(self.engine, Engine::Gpu(_)) { Device::Gpu } else { Device::Simulator }
    }

    /// Those that it has begun.
    pub fn frames(&self) -> u32 {
        self.driver().map_or(0, Driver::frames_queued)
    }

    /// Spent running, without compiling.
    pub fn seconds(&self) -> f64 {
        self.milliseconds / 1e3
    }

    /// The buffers of a run on the GPU.
    pub fn context(&mut self) -> Option<&mut Context> {
        if let Engine::Gpu(it) = &mut self.engine { Some(&mut it.context) } else { None }
    }

    /// The machine of a run on the simulator.
    pub fn machine(&mut self) -> Option<&mut dyn Machine> {
        match &mut self.engine {
            Engine::Simulator(it) => Some(&mut **it),
            Engine::Tiny(it) => Some(&mut **it),
            Engine::Gpu(_) => None,
        }
    }

    /// Keeps all that is asked of the GPU from now on.
    pub fn keep_traffic(&mut self) {
        if let Engine::Gpu(run) = &mut self.engine {
            run.traffic = Some(Traffic::default());
        }
    }

    pub fn take_traffic(&mut self) -> Traffic {
        if let Engine::Gpu(run) = &mut self.engine {
            run.traffic.take().unwrap_or_default()
        } else {
            Traffic::default()
        }
    }

    /// Spent making the GPU's pipelines.
    pub fn compile_ms(&self) -> f64 {
        if let Engine::Gpu(it) = &self.engine { it.compile_ms } else { 0.0 }
    }

    pub fn clock(&self) -> Clock {
        match &self.engine {
            Engine::Simulator(it) => it.clock(),
            Engine::Tiny(it) => it.clock(),
            Engine::Gpu(it) => it.clock,
        }
    }

    /// Queues an action, for [`Session::run`] to do.
    pub fn begin(&mut self, action: &Action) -> Result<(), Failure> {
        self.driver_mut().ok_or_else(|| Failure::because("assembly takes no actions"))?.act(action)?;
        self.actions += 1;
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
        let start = platform.now() - self.compile_ms();
        self.failure = self.finish(platform, self.max_steps, observer).await.err();
        self.milliseconds += platform.now() - self.compile_ms() - start;
        self.ending()
    }

    async fn finish(
        &mut self,
        platform: &PlatformHandle,
        max_steps: Option<u64>,
        observer: &mut dyn Observer,
    ) -> Result<(), Failure> {
        let budget = Budget::new(max_steps, self.clock());
        let ran = loop {
            match self.advance(platform, budget, observer).await {
                Ok(Some(_)) => {}
                Ok(None) => break Ok(()),
                Err(failure) => break Err(failure),
            }
        };
        // What was launched before a fault or a stop still counts, as it does on the simulator.
        ran.and(self.settle().await)
    }

    /// Runs to the end of the next dispatch and gives it, or to the end of the work. Assembly on the simulator
    /// has no dispatches.
    pub async fn run_dispatch(&mut self, platform: &PlatformHandle) -> Result<Option<Rc<Dispatch>>, Failure> {
        let dispatch = self.advance(platform, Budget::new(self.max_steps, self.began), &mut ()).await?;
        self.settle().await?;
        Ok(dispatch)
    }

    async fn settle(&mut self) -> Result<(), Failure> {
        if let Engine::Gpu(it) = &mut self.engine {
            it.flush().await?;
            it.context.gpu.finish().await?;
        }
        Ok(())
    }

    async fn advance(
        &mut self,
        platform: &PlatformHandle,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Result<Option<Rc<Dispatch>>, Failure> {
        let mut spent = None;
        loop {
            platform.yield_now().await?;
            let now = self.clock();
            // A program that ends exactly at the limit has finished, so a spent budget gets one empty slice.
            let until = budget.slice(now, None).unwrap_or_else(|limit| {
                spent = Some(limit);
                warpscope_base::machine::Until { position: now.position, steps: now.steps }
            });
            let observers = &mut (&mut *observer, &mut self.faults);
            let pause = match &mut self.engine {
                Engine::Gpu(it) => return it.run_dispatch(platform, budget, observers).await,
                Engine::Tiny(it) => it.run(until, observers),
                Engine::Simulator(it) => match it.run_dispatch(until, observers) {
                    Ok(dispatch) => return Ok(Some(dispatch)),
                    Err(pause) => pause,
                },
            };
            match (pause, spent.take()) {
                (Pause::Finished, _) => return Ok(None),
                (Pause::Fault(finding), _) => return Err(finding.into()),
                (_, Some(mut limit)) => {
                    limit.span = self.machine().and_then(|it| it.next()).map(|next| next.span);
                    return Err(limit.into());
                }
                (_, None) => {}
            }
        }
    }

    /// Fails with what stopped the last `run`.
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

/// Saving a script's run, between two actions.
impl Session {
    /// What a checkpoint would hold if it shared nothing.
    pub fn bytes(&mut self) -> u64 {
        self.device_bytes() + self.host().map_or(0, |host| host.heap_bytes())
    }

    pub fn device_bytes(&self) -> u64 {
        self.ledger().map_or(0, Ledger::bytes)
    }

    pub fn save(&mut self) -> Checkpoint {
        let (driver, buffers) = match &mut self.engine {
            Engine::Simulator(simulation) => {
                (simulation.driver.snapshot(), Buffers::Simulated(simulation.memory.save()))
            }
            Engine::Gpu(run) => (run.driver.snapshot(), Buffers::Gpu(run.context.save())),
            Engine::Tiny(machine) => (machine.snapshot(), Buffers::Simulated(Default::default())),
        };
        let (ledger, faults) = (self.ledger().cloned().unwrap_or_default(), self.faults.clone());
        Checkpoint { actions: self.actions, driver, ledger, clock: self.clock(), faults, buffers }
    }

    /// The checkpoint may be of a run on the other device.
    pub async fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Failure> {
        let memory = checkpoint.memory().await?;
        match &mut self.engine {
            Engine::Simulator(simulation) => simulation.resume(checkpoint, memory, checkpoint.clock),
            Engine::Gpu(run) => run.resume(checkpoint, &memory).await?,
            Engine::Tiny(machine) => machine.restore(&checkpoint.driver),
        }
        (self.actions, self.faults, self.failure) = (checkpoint.actions, checkpoint.faults.clone(), None);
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
        let mark = self.engine.mark();
        self.host().into_iter().for_each(Host::evaluate_conditions);
        let outcome = self.finish(platform, Some(CONDITION_STEPS), &mut ()).await;
        let values = self.host().map(|host| host.conditions().clone()).unwrap_or_default();
        self.engine.go_back(&mark);
        if outcome == Err(Failure::Cancelled) { Err(Failure::Cancelled) } else { Ok(values) }
    }
}

impl Engine {
    /// All that reading a run can change.
    fn mark(&mut self) -> Snapshot {
        match self {
            Self::Simulator(simulation) => simulation.snapshot(),
            Self::Tiny(machine) => machine.snapshot(),
            Self::Gpu(run) => run.mark(),
        }
    }

    fn go_back(&mut self, mark: &Snapshot) {
        match self {
            Self::Simulator(simulation) => simulation.restore(mark),
            Self::Tiny(machine) => machine.restore(mark),
            Self::Gpu(run) => run.go_back(mark),
        }
    }
}
