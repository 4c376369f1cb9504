//! A program made ready to be timed again and again.
//!
//! On the GPU it runs once while its commands are recorded, and samples replay them without its host code. On the
//! simulator each sample runs it anew, and the clock runs only inside launches.

use std::rc::Rc;

use warpscope_base::machine::LaunchInfo;
use warpscope_base::observer::Observer;
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::Timing;
use warpscope_protocol::run::Device;
use warpscope_suite::Input;

use super::replay::Replay;
use crate::Service;
use crate::platform::PlatformHandle;
use crate::program::Compiler;
use crate::session::{Session, Setup};

/// Commands in one sample, so that a program of many launches is not also repeated many times.
const MOST_COMMANDS: usize = 20_000;
const LARGEST_BATCH: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The time inside kernels.
    Kernels,
    /// The wall time of all its launches, in one submit.
    OneSubmit,
    /// The same, with a submit for each.
    SubmitEach,
}

pub(super) struct Recipe<'a> {
    pub project: Project,
    pub device: Device,
    /// Arrays to set in a script before `method` is called.
    pub inputs: &'a [Input],
    pub method: Option<&'a str>,
    pub mode: Mode,
}

pub(super) struct Subject<'a> {
    recipe: Recipe<'a>,
    pub session: Session,
    /// All that is known before the samples.
    pub timing: Timing,
    replay: Replay,
}

/// Sums the time inside launches.
struct LaunchTimer {
    platform: PlatformHandle,
    began: f64,
    total: f64,
}

impl Observer for LaunchTimer {
    fn launch_began(&mut self, _: &Rc<LaunchInfo>) {
        self.began = self.platform.now();
    }

    fn launch_ended(&mut self, _: u64) {
        self.total += self.platform.now() - self.began;
    }
}

impl Recipe<'_> {
    /// The kernels of a program as its launch file runs it.
    pub fn whole_program(project: Project, device: Device) -> Self {
        Self { project, device, inputs: &[], method: None, mode: Mode::Kernels }
    }

    /// A finished run, and its time inside simulated launches.
    async fn perform(&self, service: &mut Service) -> Result<(Session, f64), Failure> {
        let setup = Setup { device: self.device, ..Setup::default() };
        let mut session = service.open_session(&self.project, &setup).await?;
        session.keep_traffic();
        if let Some(host) = session.host() {
            for (name, words) in self.inputs {
                host.set_array(name, words.clone())?;
            }
            if let Some(method) = self.method {
                host.call(method)?;
            }
        }
        let mut timer = LaunchTimer { platform: service.platform.clone(), began: 0.0, total: 0.0 };
        session.run_observed(&service.platform, &mut timer).await;
        session.outcome()?;
        Ok((session, timer.total))
    }

    /// Compiles from nothing, and returns the milliseconds. The GPU's pipelines are made in the first run.
    async fn compile_afresh(&self, service: &mut Service) -> Result<f64, Failure> {
        let target = service.gpu.target(self.device).await?;
        service.compiler = Compiler::new(&service.platform);
        if self.device == Device::Gpu {
            service.gpu.get().await?.forget_pipelines();
        }
        let start = service.platform.now();
        service.compiler.program(&self.project, &target)?;
        Ok(service.platform.now() - start)
    }

    /// A result that names its device and its timer, with no times yet.
    async fn blank_timing(&self, service: &mut Service) -> Result<Timing, Failure> {
        let mut timing = Timing { timer: "clock".into(), ..Timing::default() };
        match self.device {
            Device::Simulator => {
                timing.adapter = "Warpscope simulator".into();
                timing.is_software = true;
            }
            Device::Gpu => {
                let gpu = service.gpu.get().await?;
                timing.adapter = gpu.name.clone();
                timing.is_software = gpu.is_software;
                if gpu.has_timestamps() && self.mode == Mode::Kernels {
                    timing.timer = "timestamps".into();
                }
            }
        }
        Ok(timing)
    }
}

impl<'a> Subject<'a> {
    pub async fn new(service: &mut Service, recipe: Recipe<'a>) -> Result<Self, Failure> {
        let translating_ms = recipe.compile_afresh(service).await?;
        let mut timing = recipe.blank_timing(service).await?;
        let (mut session, _) = recipe.perform(service).await?;
        timing.compile_ms = Some(translating_ms + session.compile_ms());

        timing.launches = session.report().await.stats.dispatches;
        if !session.program.language().capabilities().has_dispatches {
            // On the simulator it is one launch, which dispatches nothing.
            timing.launches = timing.launches.max(1);
        }
        if timing.launches == 0 {
            return Err(nothing_to_time());
        }

        let traffic = session.take_traffic();
        let mut replay = Replay::new(traffic.commands);
        if let Some(context) = session.context() {
            if !replay.has_dispatch() {
                return Err(nothing_to_time());
            }
            timing.transfer_ms = Some(replay.time_transfers(service, context, &traffic.downloads).await?);
            replay.drop_needless_uploads(context).await?;
        }
        Ok(Self { recipe, session, timing, replay })
    }

    pub fn largest_batch(&self) -> u32 {
        (MOST_COMMANDS / self.replay.command_count().max(1)).clamp(1, LARGEST_BATCH) as u32
    }

    /// The milliseconds of `batch` repetitions together.
    pub async fn sample(&mut self, service: &mut Service, batch: u32) -> Result<f64, Failure> {
        service.platform.yield_now().await?;
        let Some(context) = self.session.context() else {
            return self.sample_on_simulator(service, batch).await;
        };
        let replay = &self.replay;
        match self.recipe.mode {
            Mode::Kernels => replay.time_kernels(service, context, batch).await,
            Mode::OneSubmit => replay.time_submits(service, context, batch, replay.command_count()).await,
            Mode::SubmitEach => replay.time_submits(service, context, batch, 1).await,
        }
    }

    async fn sample_on_simulator(&mut self, service: &mut Service, batch: u32) -> Result<f64, Failure> {
        let mut total_ms = 0.0;
        for _ in 0..batch {
            let (session, milliseconds) = self.recipe.perform(service).await?;
            // What is verified is what a timed run left.
            self.session = session;
            total_ms += milliseconds;
        }
        Ok(total_ms)
    }
}

fn nothing_to_time() -> Failure {
    Failure::because(
        "the program launches no kernel, so there is nothing to time; dispatch one from `Start()`, or give the launch a `call` or `frames`",
    )
}
