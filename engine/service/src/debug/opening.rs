//! Starting a session: of the whole of a recording where that is quick, and else from a checkpoint.

use std::collections::{BTreeMap, BTreeSet};

use warpscope_base::finding::Dispatches;
use warpscope_base::limits::Target;
use warpscope_base::machine::{Order, Schedule};
use warpscope_base::source::Span;
use warpscope_debug::Debugger;
use warpscope_debug::tape::{CHECKPOINT_BYTES, Tape};
use warpscope_launch::wgsl::Work;
use warpscope_protocol::Failure;
use warpscope_protocol::debug::{Arrival, Move, StartDebugging, Stops};
use warpscope_protocol::run::Device;
use warpscope_script::ir::{KernelDevice, Role};

use super::pacer::{Pacer, failure};
use crate::Service;
use crate::plan::Plan;
use crate::program::{Code, Executable};
use crate::session::Setup;

/// What the simulator does in about a second. A recording that ends by then needs no checkpoint.
const QUICK_TURNS: u64 = 1_000_000;
/// Frames that are played to reach one that the user has not seen.
const MOST_UNPLAYED_FRAMES: u32 = 100_000;

/// What a session is made from.
pub(super) struct Opening<'a> {
    pub plan: Plan,
    /// For the actions that it skips.
    setup: Setup<'a>,
    /// It leaves some kernels on the GPU.
    pub is_hybrid: bool,
    schedule: Schedule,
}

pub(super) struct Opened {
    pub debugger: Debugger,
    /// The actions before its checkpoint, if it starts from one.
    pub skipped: Option<usize>,
    pub arrival: Option<Arrival>,
}

impl Opened {
    /// Records for about a second, and says whether that reached the end.
    pub async fn ends_quickly(&mut self, service: &mut Service) -> Result<bool, Failure> {
        self.debugger.record_turns(QUICK_TURNS, &mut Pacer::new(service)).await.map_err(failure)
    }
}

fn has_cpu_kernel(program: &Executable) -> bool {
    let Some(script) = program.script() else { return false };
    let is_marked = |role| matches!(role, Role::Kernel { on, .. } if on != KernelDevice::Default);
    script.compiled.ir().functions.iter().any(|function| is_marked(function.role))
}

/// A skipped step uploads its results.
fn upload_steps(program: &Executable) -> BTreeSet<Span> {
    let Code::Wgsl(launch) = &program.code else { return BTreeSet::new() };
    let uploads = launch.steps.iter().filter(|step| matches!(step.work, Work::Upload(_) | Work::Skipped(_)));
    uploads.map(|step| step.caption.span).collect()
}

/// Those of a capture, by their steps.
fn dispatch_names(program: &Executable) -> BTreeMap<Span, String> {
    let mut names = BTreeMap::new();
    for (index, step) in
        (0..).zip(program.capture().into_iter().flat_map(|launch| launch.listed_dispatches()))
    {
        let dispatch = Dispatches { indices: vec![index], first_label: step.label().into() };
        names.insert(step.caption.span, dispatch.to_string());
    }
    names
}

impl<'a> Opening<'a> {
    pub async fn new(service: &mut Service, question: &'a StartDebugging) -> Result<Self, Failure> {
        let StartDebugging { recording, device, skips_on, simulated_kernels, .. } = question;
        let mut plan = service.plan(recording, &Target::simulator());
        // What only the GPU can compile may still be stepped in part.
        let is_split =
            !simulated_kernels.is_empty() || plan.as_ref().is_ok_and(|plan| has_cpu_kernel(&plan.program));
        let language = recording.project().language();
        let has_dispatches = language.is_none_or(|language| language.capabilities().has_dispatches);
        let is_hybrid = is_split && has_dispatches && *device == Device::Gpu;
        if is_hybrid {
            let target = service.gpu.target(Device::Gpu).await?;
            plan = service.plan(recording, &target);
        }
        let plan = plan?;
        let schedule = question.schedule.unwrap_or(plan.schedule());
        if schedule.order == Order::Fastest {
            return Err(Failure::because("the debugger cannot step a run whose threads are all in lockstep"));
        }
        Ok(Self {
            plan,
            schedule,
            setup: Setup { device: *skips_on, max_steps: None, simulated_kernels },
            is_hybrid,
        })
    }

    pub fn starts_at(&self, skipped: Option<usize>) -> Option<String> {
        self.plan.name_of_action(skipped?)
    }

    /// Before its first statement, with nothing simulated yet.
    pub async fn open(&self, service: &mut Service, skipped: Option<usize>) -> Result<Opened, Failure> {
        let checkpoint = match skipped {
            Some(count) if count >= self.plan.actions().len() => {
                return Err(Failure::because("the session starts after the last action of its recording"));
            }
            Some(count) => Some(service.checkpoint_at(&self.plan, count, &self.setup).await?),
            None => None,
        };

        let simulated_kernels = if self.is_hybrid { Some(self.setup.simulated_kernels) } else { None };
        let machine = self.plan.machine_from(checkpoint.as_deref(), self.schedule, simulated_kernels).await?;
        let program = &self.plan.program;
        let tape = Tape::new(machine, CHECKPOINT_BYTES, upload_steps(program), &mut Pacer::new(service))
            .await
            .map_err(failure)?;
        let debugger = Debugger::new(tape, program.sources.clone(), program.symbols())
            .starting_at(self.starts_at(skipped))
            .naming_launches(dispatch_names(program));
        Ok(Opened { debugger, skipped, arrival: None })
    }

    pub async fn open_at_dispatch(&self, service: &mut Service, index: u32) -> Result<Opened, Failure> {
        let (_, step) = self.plan.program.wgsl_launch()?.listed_dispatch(index)?;
        if let Work::Skipped(skipped) = &step.work {
            return Err(skipped.refusal.clone().into());
        }
        let place = step.caption.span;
        let mut opened = self.open(service, None).await?;
        let arrival =
            opened.debugger.go(&Move::LaunchFrom(place), &Stops::default(), &mut Pacer::new(service)).await;
        Ok(Opened { arrival: Some(arrival.map_err(failure)?), ..opened })
    }

    pub async fn open_at_frame(&mut self, service: &mut Service, frame: u32) -> Result<Opened, Failure> {
        if !self.plan.program.takes_frames() {
            return Err(Failure::because("the program has no `Update`, and so no frames"));
        }
        let played = self.plan.frames();
        if frame.saturating_sub(played) >= MOST_UNPLAYED_FRAMES {
            return Err(Failure::because(format!(
                "the run has played {played} frames, and the debugger plays at most {MOST_UNPLAYED_FRAMES} more"
            )));
        }
        self.plan.play_until(frame + 1);

        // The whole run is best, since the user can go back from the frame. Where that is slow, it starts at the frame.
        let mut opened = self.open(service, None).await?;
        let has_ended = opened.ends_quickly(service).await?;
        let is_past_frame = opened.debugger.tape().machine().frame() > Some(frame);
        if !has_ended
            && !is_past_frame
            && let Some(action) = self.plan.action_of_frame(frame)
        {
            // Two tapes at once would take twice the budget.
            drop(opened);
            opened = self.open(service, Some(action)).await?;
        }

        let arrival =
            opened.debugger.go(&Move::Frame(frame), &Stops::default(), &mut Pacer::new(service)).await;
        Ok(Opened { arrival: Some(arrival.map_err(failure)?), ..opened })
    }
}
