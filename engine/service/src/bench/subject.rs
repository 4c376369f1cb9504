//! A program made ready to be timed again and again.
//!
//! On the GPU it runs once while its commands are recorded, and samples replay them without its host code. On the
//! simulator each sample runs it anew, and the clock runs only inside launches.

use std::collections::BTreeSet;
use std::rc::Rc;

use warpscope_base::command::Command;
use warpscope_base::machine::LaunchInfo;
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_base::source::{Language, Project};
use warpscope_gpu::Context;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::Timing;
use warpscope_protocol::run::Device;
use warpscope_suite::Input;

use crate::Service;
use crate::platform::PlatformHandle;
use crate::program::Compiler;
use crate::session::{Session, Setup};

/// Commands in one sample, so that a program of many launches is not also repeated many times.
const MOST_COMMANDS: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The time inside kernels.
    Kernels,
    /// The wall time of all its launches, in one submit.
    OneSubmit,
    SubmitEach,
}

pub(super) struct Recipe<'a> {
    pub project: Project,
    pub device: Device,
    pub inputs: &'a [Input],
    pub method: Option<&'a str>,
    pub mode: Mode,
}

pub(super) struct Subject<'a> {
    recipe: Recipe<'a>,
    pub session: Session,
    /// All that is known before the samples.
    pub timing: Timing,
    /// One repetition, on the GPU.
    commands: Vec<Command>,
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
    /// A finished run, and its time inside simulated launches.
    async fn perform(&self, service: &mut Service) -> Result<(Session, f64), Failure> {
        let mut session =
            service.open_session(&self.project, &Setup { device: self.device, ..Setup::default() }).await?;
        session.keep_traffic();
        if let Some(host) = session.host() {
            self.inputs.iter().try_for_each(|(name, words)| host.set_array(name, words.clone()))?;
            self.method.map_or(Ok(()), |method| host.call(method))?;
        }
        let mut timer = LaunchTimer { platform: service.platform.clone(), began: 0.0, total: 0.0 };
        session.run_observed(&service.platform, &mut timer).await;
        session.outcome()?;
        Ok((session, timer.total))
    }
}

fn is_dispatch(command: &Command) -> bool {
    matches!(command, Command::Dispatch(_))
}

impl<'a> Subject<'a> {
    pub async fn new(service: &mut Service, recipe: Recipe<'a>) -> Result<Self, Failure> {
        let target = service.gpu.target(recipe.device).await?;
        // Compile time counts only when nothing is kept from before.
        service.compiler = Compiler::default();
        let start = service.platform.now();
        service.compiler.program(&recipe.project, &target)?;
        let translating = service.platform.now() - start;
        let mut timing = Timing {
            adapter: "Warpscope simulator".into(),
            is_software: true,
            timer: "clock".into(),
            ..Timing::default()
        };
        if recipe.device == Device::Gpu {
            let gpu = service.gpu.get().await?;
            gpu.forget_pipelines();
            (timing.adapter, timing.is_software) = (gpu.name.clone(), gpu.is_software);
            if gpu.has_timestamps() && recipe.mode == Mode::Kernels {
                timing.timer = "timestamps".into();
            }
        }
        let (mut session, _) = recipe.perform(service).await?;
        timing.compile_ms = Some(translating + session.compile_ms());
        // Assembly on the simulator is one launch, which no ledger counts.
        timing.launches = session
            .report()
            .await
            .stats
            .dispatches
            .max(u64::from(session.program.language() == Language::Tgpu));
        if timing.launches == 0 {
            return Err(nothing_to_time());
        }
        let traffic = session.take_traffic();
        let mut subject = Self { recipe, session, timing, commands: traffic.commands };
        // A replay makes each buffer again, so none needs freeing.
        subject.commands.retain(|it| !matches!(it, Command::Free(_)));
        if subject.session.context().is_some() {
            subject.trim(service, &traffic.downloads).await?;
        }
        Ok(subject)
    }

    /// Times the transfers, then leaves the first uploads out of a repetition where that changes no work.
    async fn trim(&mut self, service: &Service, downloads: &[u32]) -> Result<(), Failure> {
        let first = self.commands.iter().position(is_dispatch).ok_or_else(nothing_to_time)?;
        let Some(context) = self.session.context() else { return Ok(()) };
        let mut written = BTreeSet::new();
        for command in &self.commands[first..] {
            match command {
                Command::Dispatch(dispatch) => written.extend(dispatch.written_buffers()),
                Command::Write { buffer, .. }
                | Command::Copy { to: buffer, .. }
                | Command::Create { buffer, .. } => _ = written.insert(*buffer),
                Command::Free(_) => {}
            }
        }
        let start = service.platform.now();
        context
            .submit(&self.commands.iter().filter(|it| !is_dispatch(it)).cloned().collect::<Vec<_>>())
            .await?;
        context.gpu.finish().await?;
        for &bytes in downloads.iter().filter(|bytes| **bytes > 0) {
            context
                .gpu
                .download(bytes.into(), |encoder, buffer| encoder.clear_buffer(buffer, 0, None))
                .await?;
        }
        self.timing.transfer_ms = Some(service.platform.now() - start);

        context.submit(&self.commands).await?;
        let works_in_place = self.commands[..first]
            .iter()
            .any(|it| matches!(it, Command::Write { buffer, .. } if written.contains(buffer)));
        if !works_in_place {
            let once = fingerprint(context, &written).await?;
            context.submit(&self.commands[first..]).await?;
            if fingerprint(context, &written).await? == once {
                self.commands.drain(..first);
            }
        }
        Ok(())
    }

    pub fn largest_batch(&self) -> u32 {
        (MOST_COMMANDS / self.commands.len().max(1)).clamp(1, 1024) as u32
    }

    /// The milliseconds of `batch` repetitions together.
    pub async fn sample(&mut self, service: &mut Service, batch: u32) -> Result<f64, Failure> {
        service.platform.yield_now().await?;
        let Some(context) = self.session.context() else {
            let mut total = 0.0;
            for _ in 0..batch {
                let (session, milliseconds) = self.recipe.perform(service).await?;
                (self.session, total) = (session, total + milliseconds);
            }
            return Ok(total);
        };
        let commands: Vec<_> =
            self.commands.iter().cycle().take(self.commands.len() * batch as usize).cloned().collect();
        if self.recipe.mode != Mode::Kernels {
            let each = if self.recipe.mode == Mode::SubmitEach { 1 } else { self.commands.len() };
            return wall_time(service, context, &commands, each).await;
        }
        let transfers: Vec<_> = commands.iter().filter(|it| !is_dispatch(it)).cloned().collect();
        if !context.gpu.has_timestamps() {
            let without = wall_time(service, context, &transfers, usize::MAX).await?;
            return Ok((wall_time(service, context, &commands, usize::MAX).await? - without).max(0.0));
        }
        context.is_timed = true;
        // Buffers that a repetition makes anew would pile up in one submit.
        wall_time(
            service,
            context,
            &commands,
            if transfers.is_empty() { usize::MAX } else { self.commands.len() },
        )
        .await?;
        context.is_timed = false;
        Ok(context.take_kernel_ms().await?.unwrap_or(0.0))
    }
}

fn nothing_to_time() -> Failure {
    Failure::because(
        "the program launches no kernel, so there is nothing to time; dispatch one from `Start()`, or give the launch a `call` or `frames`",
    )
}

async fn wall_time(
    service: &Service,
    context: &mut Context,
    commands: &[Command],
    per_submit: usize,
) -> Result<f64, Failure> {
    context.gpu.finish().await?;
    let start = service.platform.now();
    for batch in commands.chunks(per_submit) {
        context.submit(batch).await?;
    }
    context.gpu.finish().await?;
    Ok(service.platform.now() - start)
}

async fn fingerprint(context: &Context, buffers: &BTreeSet<BufferId>) -> Result<u64, Failure> {
    let mut hasher = std::hash::DefaultHasher::new();
    for &buffer in buffers {
        std::hash::Hash::hash(&context.read(buffer, 0..u32::MAX).await?, &mut hasher);
    }
    Ok(std::hash::Hasher::finish(&hasher))
}
