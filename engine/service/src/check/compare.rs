//! Runs a program on both devices in step, and finds the first element that they disagree on.

use warpscope_base::command::Dispatch;
use warpscope_base::finding::{Kind, Moment};
use warpscope_base::limits::Target;
use warpscope_base::machine::{Pause, Region, RegionInfo, Schedule};
use warpscope_base::memory::BufferId;
use warpscope_base::source::{Language, Span};
use warpscope_checks::outcome::{Difference, difference};
use warpscope_checks::trace::LastStore;
use warpscope_protocol::check::{Compare, Comparison, Mismatch};
use warpscope_protocol::run::{Device, Ending, Run};
use warpscope_protocol::{Failure, Progress};

use crate::run::{Budget, Session};
use crate::{Answer, Service};

impl Answer for Compare {
    async fn answer(self, service: &mut Service) -> Result<Comparison, Failure> {
        if !(0.0..=1.0).contains(&self.tolerance) {
            return Err(Failure::because(format!(
                "the tolerance must be from 0 to 1, not {}",
                self.tolerance
            )));
        }
        let run = Run {
            project: self.project.clone(),
            device: Device::Gpu,
            max_steps: self.max_steps,
            ..Run::default()
        };
        let mut real = Session::open(service, &run).await?;
        let program = real.program.clone();
        let mut simulated =
            Session::simulated(program.clone(), Schedule::warps(program.subgroup_size()), self.max_steps)?;

        let (mut dispatches, mut found) = (0, None);
        // The simulator goes first, so that a kernel that never ends is stopped before the GPU gets it.
        while found.is_none()
            && let Some(dispatch) = simulated.run_dispatch(service).await?
        {
            service
                .platform
                .progress(Progress { text: format!("dispatch {}", dispatches + 1), fraction: None });
            if real.run_dispatch(service).await?.is_none_or(|it| it.name != dispatch.name) {
                break;
            }
            dispatches += 1;
            let differing = after_dispatch(&dispatch, &mut simulated, &real, self.tolerance).await?;
            found =
                differing.map(|(region, difference)| (Some(dispatch.name.clone()), Some(region), difference));
        }
        if found.is_none() {
            finish(service, &mut simulated).await?;
            finish(service, &mut real).await?;
            let is_memory = |it: &Difference| program.language() == Language::Tgpu && it.variable == "memory";
            let differing = at_the_end(&simulated, &real, self.tolerance).await?;
            found = differing.map(|it| (None, is_memory(&it).then_some(Region::Buffer(BufferId(0))), it));
            dispatches = dispatches.max(u64::from(program.language() == Language::Tgpu));
        }
        let Some((kernel, region, difference)) = found else {
            return Ok(Comparison { dispatches, mismatch: None });
        };

        let store = match region {
            Some(region) => {
                last_store(service, &self, LastStore::new(dispatches - 1, region, difference.address)).await?
            }
            None => None,
        };
        let is_out_of_bounds =
            simulated.report().await.findings.iter().any(|it| it.kind == Kind::OutOfBounds);
        let advice = if is_out_of_bounds {
            "the program goes out of bounds, where each device does as it likes: Check shows where"
        } else if difference.is_permutation {
            "both hold the same values in another order, which is normal where an atomic counter hands out slots"
        } else if difference.is_rounding {
            "they differ only by rounding: a GPU may fuse and reorder arithmetic"
        } else {
            "a race, a result that depends on order or on the subgroup's width, or a built-in outside its domain \
             would do this, and Check finds them; so would rounding that a later step magnifies"
        };
        Ok(Comparison {
            dispatches,
            mismatch: Some(Mismatch { kernel, difference, store, advice: advice.into() }),
        })
    }
}

async fn finish(service: &mut Service, session: &mut Session) -> Result<(), Failure> {
    match session.run(service).await {
        Ending::Finished => Ok(()),
        Ending::Stopped => Err(Failure::Cancelled),
        Ending::Fault => Err(session.report().await.findings.pop().map_or(Failure::Cancelled, Failure::from)),
    }
}

async fn after_dispatch(
    dispatch: &Dispatch,
    simulated: &mut Session,
    real: &Session,
    tolerance: f64,
) -> Result<Option<(Region, Difference)>, Failure> {
    let regions = simulated.machine().map_or(Vec::new(), |machine| machine.regions());
    let written = dispatch
        .bindings
        .iter()
        .filter(|it| it.slot.kind.is_writable())
        .filter_map(|it| it.resource.buffer());
    for buffer in written {
        // A name that starts so is one of Warpscope's own buffers, such as the log, which fills in any order.
        let is_it =
            |info: &&RegionInfo| info.region == Region::Buffer(buffer) && !info.name.starts_with(['(', '_']);
        let Some(info) = regions.iter().find(is_it) else { continue };
        let words = 0..info.bytes / 4;
        let (expected, actual) =
            (simulated.read(buffer, words.clone()).await?, real.read(buffer, words).await?);
        if let Some(found) = difference(info, &expected, &actual, tolerance) {
            return Ok(Some((info.region, found)));
        }
    }
    Ok(None)
}

async fn at_the_end(
    simulated: &Session,
    real: &Session,
    tolerance: f64,
) -> Result<Option<Difference>, Failure> {
    for output in simulated.report().await.outputs {
        let Some(ty) = output.ty else { continue };
        let (name, words) = (output.name, 0..output.words);
        let (expected, actual) =
            (simulated.read_output(&name, words.clone()).await?, real.read_output(&name, words).await?);
        let region = Region::Buffer(BufferId(0));
        let info =
            RegionInfo { region, name, ty, bytes: output.words * 4, writable: true, texture: output.texture };
        if let Some(found) = difference(&info, &expected, &actual, tolerance) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Replays the run as the debugger would, so that the moment means the same there.
async fn last_store(
    service: &mut Service,
    question: &Compare,
    mut search: LastStore,
) -> Result<Option<(Span, Moment)>, Failure> {
    let program = service.program(&question.project, &Target::simulator())?;
    let mut machine = program.machine(Schedule::warps(program.subgroup_size()))?;
    let budget = Budget::new(question.max_steps, machine.clock());
    while !search.is_done && machine.run(budget.slice(machine.clock(), None)?, &mut search) == Pause::Stopped
    {
        service.breathe().await?;
    }
    Ok(search.found)
}
