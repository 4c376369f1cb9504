//! Runs a program on both devices in step, and finds the first element that they disagree on.

use warpscope_base::command::Dispatch;
use warpscope_base::difference::Difference;
use warpscope_base::finding::{Kind, Moment};
use warpscope_base::machine::{Pause, Region, RegionInfo};
use warpscope_base::memory::BufferId;
use warpscope_base::source::Span;
use warpscope_checks::outcome::difference;
use warpscope_checks::trace::LastStore;
use warpscope_launch::Recording;
use warpscope_launch::recording::Actions;
use warpscope_protocol::check::{Compare, Comparison, Mismatch};
use warpscope_protocol::run::{Device, Ending};
use warpscope_protocol::{Failure, Progress};

use crate::plan::UNASKED_FRAMES;
use crate::session::{Budget, Itinerary, Session, Setup};
use crate::{Answer, Service};

impl Answer for Compare {
    async fn answer(self, service: &mut Service) -> Result<Comparison, Failure> {
        check_tolerance(self.tolerance)?;
        let target = service.gpu.target(Device::Gpu).await?;
        let asked = service.plan(&self.recording, &target)?.with_some_frames(UNASKED_FRAMES);
        let program = &asked.program;
        let max_steps = self.max_steps;
        let setup = Setup { device: Device::Gpu, max_steps, ..Setup::default() };
        let mut pair = Pair {
            real: service.open_session(&program.project, &setup).await?,
            simulated: asked.session(max_steps)?,
            tolerance: self.tolerance,
            dispatches: 0,
        };

        let mut found = pair.run_in_step(service).await?;
        let mut itinerary = Itinerary::new(asked.actions(), 0, pair.simulated.clock());
        let mut recording = asked.recording.with_actions(Actions::default());
        while found.is_none()
            && let Some(action) = itinerary.next(pair.simulated.clock())
        {
            pair.simulated.begin(&action)?;
            pair.real.begin(&action)?;
            recording.push(action);
            found = pair.run_in_step(service).await?;
        }

        let Pair { simulated, real, mut dispatches, .. } = pair;
        // Such a run is compared only at its end, as one launch whose only buffer is `memory`.
        let is_one_launch = !program.language().capabilities().has_dispatches;
        if is_one_launch {
            dispatches = dispatches.max(1);
        }
        if found.is_none()
            && let Some(difference) = at_the_end(&simulated, &real, self.tolerance).await?
        {
            let is_memory = is_one_launch && difference.variable == "memory";
            let region = if is_memory { Some(Region::Buffer(BufferId(0))) } else { None };
            found = Some(Found { kernel: None, region, difference });
        }
        let Some(Found { kernel, region, difference }) = found else {
            return Ok(Comparison { recording, dispatches, mismatch: None });
        };

        let store = match region {
            Some(region) => {
                let search = LastStore::new(dispatches - 1, region, difference.address);
                last_store(service, &recording, max_steps, search).await?
            }
            None => None,
        };
        let findings = simulated.report().await.findings;
        let advice = advise(findings.iter().any(|finding| finding.kind == Kind::OutOfBounds), &difference);
        Ok(Comparison {
            recording,
            dispatches,
            mismatch: Some(Mismatch { kernel, difference, store, advice: advice.into() }),
        })
    }
}

pub(crate) fn check_tolerance(tolerance: f64) -> Result<(), Failure> {
    if (0.0..=1.0).contains(&tolerance) {
        return Ok(());
    }
    Err(Failure::because(format!("the tolerance must be from 0 to 1, not {tolerance}")))
}

pub(crate) fn advise(is_out_of_bounds: bool, difference: &Difference) -> &'static str {
    if is_out_of_bounds {
        "the program goes out of bounds, where each device does as it likes: Check shows where"
    } else if difference.is_permutation {
        "both hold the same values in another order, which is normal where an atomic counter hands out slots"
    } else if difference.is_rounding {
        "they differ only by rounding: a GPU may fuse and reorder arithmetic"
    } else {
        "a race, a result that depends on order or on the subgroup's width, or a built-in outside its domain \
             would do this, and Check finds them; so would rounding that a later step magnifies"
    }
}

/// One program on both devices.
struct Pair {
    simulated: Session,
    real: Session,
    tolerance: f64,
    /// Those that both have run.
    dispatches: u64,
}

struct Found {
    kernel: Option<String>,
    region: Option<Region>,
    difference: Difference,
}

impl Pair {
    /// Does their queued work, or so much of it as they agree on.
    async fn run_in_step(&mut self, service: &mut Service) -> Result<Option<Found>, Failure> {
        // The simulator goes first, so that a kernel that never ends is stopped before the GPU gets it.
        while let Some(dispatch) = self.simulated.run_dispatch(&service.platform).await? {
            service
                .platform
                .progress(Progress { text: format!("dispatch {}", self.dispatches + 1), fraction: None });
            // Their CPU code has gone different ways, which shows in what they end with.
            if self.real.run_dispatch(&service.platform).await?.is_none_or(|real| real.name != dispatch.name)
            {
                break;
            }
            self.dispatches += 1;
            let differing =
                after_dispatch(&dispatch, &mut self.simulated, &self.real, self.tolerance).await?;
            if let Some((region, difference)) = differing {
                return Ok(Some(Found {
                    kernel: Some(dispatch.name.clone()),
                    region: Some(region),
                    difference,
                }));
            }
        }
        finish(service, &mut self.simulated).await?;
        finish(service, &mut self.real).await?;
        Ok(None)
    }
}

async fn finish(service: &mut Service, session: &mut Session) -> Result<(), Failure> {
    match session.run(&service.platform).await {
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
    for buffer in dispatch.written_buffers() {
        // A name that starts so is one of Warpscope's own buffers, such as the log, which fills in any order.
        let is_users =
            |info: &&RegionInfo| info.region == Region::Buffer(buffer) && !info.name.starts_with(['(', '_']);
        let Some(info) = regions.iter().find(is_users) else { continue };
        let words = 0..info.bytes / 4;
        let expected = simulated.read(buffer, words.clone()).await?;
        let actual = real.read(buffer, words).await?;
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
        let name = output.name;
        let expected = simulated.read_output(&name, 0..output.words).await?;
        let actual = real.read_output(&name, 0..output.words).await?;
        // An output need be no buffer, and `difference` does not look at the region.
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
pub(crate) async fn last_store(
    service: &mut Service,
    recording: &Recording,
    max_steps: Option<u64>,
    mut search: LastStore,
) -> Result<Option<(Span, Moment)>, Failure> {
    let mut machine = service.machine(recording).await?;
    let budget = Budget::new(max_steps, machine.clock());
    while !search.is_done && machine.run(budget.slice(machine.clock(), None)?, &mut search) == Pause::Stopped
    {
        service.platform.yield_now().await?;
    }
    Ok(search.found)
}
