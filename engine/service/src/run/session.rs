//! A live run on either device. The service keeps the last one, for its buffers and for a panel's buttons.

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::driver::{Driver, Output, OutputData, Section};
use warpscope_base::faults::FaultReport;
use warpscope_base::finding::Finding;
use warpscope_base::json;
use warpscope_base::machine::{Clock, Machine, Order, Pause, Schedule};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_base::words::suggest;
use warpscope_gpu::Context;
use warpscope_host::Host;
use warpscope_protocol::Failure;
use warpscope_protocol::run::{Device, Ending, OutputInfo, Run, RunReport, Stats};
use warpscope_tgpu::Tiny;

use super::on_gpu::{GpuRun, Recording};
use super::{Budget, Simulation};
use crate::Service;
use crate::program::{Code, Program};

pub(crate) struct Session {
    pub program: Rc<Program>,
    max_steps: Option<u64>,
    engine: Engine,
    faults: FaultReport,
    /// What stopped the last `run`.
    failure: Option<Failure>,
    milliseconds: f64,
}

enum Engine {
    Simulator(Box<Simulation>),
    Tiny(Box<Tiny>),
    Gpu(Box<GpuRun>),
}

impl Session {
    /// Compiles, and runs nothing yet.
    pub async fn open(service: &mut Service, run: &Run) -> Result<Self, Failure> {
        let target = service.target(run.device).await?;
        let program = service.program(&run.project, &target)?;
        let schedule = Schedule { order: Order::Fastest, subgroup_size: program.subgroup_size() };
        if run.device == Device::Simulator {
            return Self::simulated(program, schedule, run.max_steps);
        }
        let (driver, context) = (program.driver(&run.simulated_kernels)?, Context::new(service.gpu().await?));
        let engine = Engine::Gpu(Box::new(GpuRun::new(driver, context, program.kernels.clone(), schedule)));
        Ok(Self::new(program, run.max_steps, engine))
    }

    /// On the simulator, in any schedule.
    pub fn simulated(
        program: Rc<Program>,
        schedule: Schedule,
        max_steps: Option<u64>,
    ) -> Result<Self, Failure> {
        program.compile_kernels()?;
        let engine = match &program.code {
            Code::Assembly(launch) => Engine::Tiny(Box::new(launch.machine())),
            _ => Engine::Simulator(Box::new(Simulation::new(
                program.driver(&[])?,
                program.kernels.clone(),
                schedule,
            ))),
        };
        Ok(Self::new(program, max_steps, engine))
    }

    fn new(program: Rc<Program>, max_steps: Option<u64>, engine: Engine) -> Self {
        let faults = FaultReport::new(program.language());
        Self { program, max_steps, engine, faults, failure: None, milliseconds: 0.0 }
    }

    fn driver(&self) -> Option<&dyn Driver> {
        match &self.engine {
            Engine::Simulator(it) => Some(&*it.driver),
            Engine::Gpu(it) => Some(&*it.driver),
            Engine::Tiny(_) => None,
        }
    }

    /// A script's CPU side. Queue work on it, then [`Session::run`].
    pub fn host(&mut self) -> Option<&mut Host> {
        let driver: &mut dyn Any = match &mut self.engine {
            Engine::Simulator(it) => &mut *it.driver,
            Engine::Gpu(it) => &mut *it.driver,
            Engine::Tiny(_) => return None,
        };
        driver.downcast_mut()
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
    pub fn record(&mut self) {
        if let Engine::Gpu(it) = &mut self.engine {
            it.recording = Some(Recording::default());
        }
    }

    pub fn take_recording(&mut self) -> Recording {
        if let Engine::Gpu(it) = &mut self.engine {
            it.recording.take().unwrap_or_default()
        } else {
            Recording::default()
        }
    }

    /// Spent making the GPU's pipelines.
    pub fn compile_ms(&self) -> f64 {
        if let Engine::Gpu(it) = &self.engine { it.compile_ms } else { 0.0 }
    }

    fn clock(&self) -> Clock {
        match &self.engine {
            Engine::Simulator(it) => it.clock(),
            Engine::Tiny(it) => it.clock(),
            Engine::Gpu(it) => it.clock,
        }
    }

    /// Does all the queued work and waits for the device. The limit on steps holds for each call afresh.
    pub async fn run(&mut self, service: &mut Service) -> Ending {
        self.run_observed(service, &mut ()).await
    }

    pub async fn run_observed(&mut self, service: &mut Service, observer: &mut dyn Observer) -> Ending {
        let budget = Budget::new(self.max_steps, self.clock());
        let start = service.platform.now() - self.compile_ms();
        let ran = loop {
            match self.advance(service, budget, observer).await {
                Ok(Some(_)) => {}
                Ok(None) => break Ok(()),
                Err(failure) => break Err(failure),
            }
        };
        // What was launched before a fault or a stop still counts, as it does on the simulator.
        self.failure = ran.and(self.settle(service).await).err();
        self.milliseconds += service.platform.now() - self.compile_ms() - start;
        self.ending()
    }

    /// Runs to the end of the next dispatch and gives it, or to the end of the work. Assembly on the simulator
    /// has no dispatches.
    pub async fn run_dispatch(&mut self, service: &mut Service) -> Result<Option<Rc<Dispatch>>, Failure> {
        let dispatch = self.advance(service, Budget::new(self.max_steps, Clock::default()), &mut ()).await?;
        self.settle(service).await?;
        Ok(dispatch)
    }

    async fn settle(&mut self, service: &Service) -> Result<(), Failure> {
        if let Engine::Gpu(it) = &mut self.engine {
            it.flush(service).await?;
            it.context.gpu.finish().await?;
        }
        Ok(())
    }

    async fn advance(
        &mut self,
        service: &mut Service,
        budget: Budget,
        observer: &mut dyn Observer,
    ) -> Result<Option<Rc<Dispatch>>, Failure> {
        let mut spent = None;
        loop {
            service.breathe().await?;
            let now = self.clock();
            // A program that ends exactly at the limit has finished, so a spent budget gets one empty slice.
            let until = budget.slice(now, None).unwrap_or_else(|limit| {
                spent = Some(limit);
                warpscope_base::machine::Until { position: now.position, steps: now.steps }
            });
            let observers = &mut (&mut *observer, &mut self.faults);
            let pause = match &mut self.engine {
                Engine::Gpu(it) => return it.run_dispatch(service, budget, observers).await,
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

    pub fn outputs(&self) -> Vec<Output<'_>> {
        match &self.engine {
            Engine::Simulator(it) => it.driver.outputs(),
            Engine::Tiny(it) => it.outputs(),
            Engine::Gpu(it) => it.driver.outputs(),
        }
    }

    /// Some words of a device buffer, cut short at its end. It counts as no transfer.
    pub async fn read(&self, buffer: BufferId, words: Range<u32>) -> Result<Vec<u32>, Finding> {
        match &self.engine {
            Engine::Simulator(it) => {
                Ok(it.memory.buffers.get(&buffer).map_or(Vec::new(), |it| window(&it.words, words)))
            }
            Engine::Tiny(_) => Ok(Vec::new()),
            Engine::Gpu(it) => it.context.read(buffer, words).await,
        }
    }

    /// Some words of an output, cut short at its end.
    pub async fn read_output(&self, name: &str, wanted: Range<u32>) -> Result<Vec<u32>, Failure> {
        let outputs = self.outputs();
        let Some(output) = outputs.iter().find(|output| output.name == name) else {
            let advice = suggest(name, outputs.iter().map(|output| output.name.as_str()));
            return Err(Failure::because(format!("the program has no buffer or field `{name}`: {advice}")));
        };
        Ok(self.read_data(&output.data, wanted).await?)
    }

    async fn read_data(&self, data: &OutputData<'_>, wanted: Range<u32>) -> Result<Vec<u32>, Finding> {
        match data {
            OutputData::Device { buffer, words, .. } => {
                let [start, end] =
                    [wanted.start, wanted.end].map(|it| words.start.saturating_add(it).min(words.end));
                self.read(*buffer, start..end).await
            }
            OutputData::Host { words, .. } => Ok(window(words, wanted)),
            OutputData::Json(_) => Ok(Vec::new()),
        }
    }

    async fn describe(&self, output: &Output<'_>) -> OutputInfo {
        let (ty, words, mut value) = match &output.data {
            OutputData::Device { ty, words, .. } => (Some(ty), words.len() as u32, None),
            OutputData::Host { ty, words } => (Some(ty), words.len() as u32, None),
            OutputData::Json(json) => (None, 0, Some(json.clone())),
        };
        if let Some(ty) = ty.filter(|_| output.section == Section::Field) {
            value = self.read_data(&output.data, 0..words).await.ok().map(|words| json::decode(ty, &words));
        }
        let (name, ty) = (output.name.clone(), ty.map(|ty| ty.sized(words * 4)));
        OutputInfo { name, section: output.section, ty, words, texture: output.texture, value }
    }

    /// Everything since the session opened.
    pub async fn report(&self) -> RunReport {
        let mut outputs = Vec::new();
        for output in self.outputs() {
            outputs.push(self.describe(&output).await);
        }
        let mut findings = self.program.warnings.clone();
        findings.extend(self.faults.findings.list().iter().cloned());
        findings.extend(self.driver().map_or(Vec::new(), Driver::findings));
        self.program.drop_allowed(&mut findings);
        if let Some(Failure::Refused(last)) = &self.failure {
            findings.retain(|it| last.iter().all(|last| (it.kind, it.span) != (last.kind, last.span)));
            findings.extend(last.iter().cloned());
        }
        let (device, ledger, cycles) = match &self.engine {
            Engine::Simulator(it) => (Device::Simulator, it.state.ledger.clone(), None),
            Engine::Tiny(it) => (Device::Simulator, Default::default(), it.cycles()),
            Engine::Gpu(it) => (Device::Gpu, it.ledger.clone(), it.driver.cycles()),
        };
        RunReport {
            device,
            ending: self.ending(),
            findings,
            log: self.driver().map_or(Vec::new(), |driver| driver.log().to_vec()),
            outputs,
            stats: Stats {
                seconds: self.milliseconds / 1e3,
                steps: self.clock().steps,
                cycles,
                ..ledger.stats
            },
            transfers: ledger.transfers,
            assumptions: self.program.assumptions(),
        }
    }
}

fn window(words: &[u32], wanted: Range<u32>) -> Vec<u32> {
    words.get(wanted.start as usize..words.len().min(wanted.end as usize)).unwrap_or(&[]).to_vec()
}
