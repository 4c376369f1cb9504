//! "Who wrote this?" for a cell of the run on the screen: the replay that holds its store, and where the replay
//! leaves another value, the reason.

use std::rc::Rc;

use warpscope_base::finding::Kind;
use warpscope_base::invariant::OrBroken;
use warpscope_base::value::Value;
use warpscope_checks::allow::Allowed;
use warpscope_checks::outcome::is_close;
use warpscope_checks::races::Races;
use warpscope_checks::reruns::order_suspects;
use warpscope_debug::writer::{Disagreement, Traced};
use warpscope_launch::recording::{Change, Identity};
use warpscope_protocol::Failure;
use warpscope_protocol::check::Compare;
use warpscope_protocol::run::{Device, Ending};

use super::opening::{Opened, Opening};
use super::pacer::{Pacer, failure};
use crate::Service;
use crate::plan::Plan;

/// Words of the largest cell: a texel.
const CELL_WORDS: u32 = 4;

/// A cell as the live run has it.
struct Picked {
    words: Vec<u32>,
    identity: Identity,
    device: Device,
}

struct Search<'a> {
    opening: &'a Opening<'a>,
    output: &'a str,
    offset: u32,
    picked: Option<Picked>,
}

pub(super) async fn open(
    service: &mut Service,
    opening: &Opening<'_>,
    output: &str,
    offset: u32,
    is_picked: bool,
) -> Result<Opened, Failure> {
    let picked = if is_picked { Some(pick(service, output, offset).await?) } else { None };
    let search = Search { opening, output, offset, picked };
    let (opened, Traced { mut arrival, disagreement }) = search.find(service).await?;

    if let (Some(disagreement), Some(run)) = (&disagreement, &search.picked) {
        let Disagreement { picked, replayed } = disagreement;
        let cause = cause(service, &opening.plan, run, disagreement).await?;
        let answer = arrival.message.or_broken("the search for a store says how it ended");
        arrival.message = Some(format!(
            "You picked {picked}, and the replay leaves {replayed}: {cause}. In the replay, {answer}"
        ));
    }
    Ok(Opened { arrival: Some(arrival), ..opened })
}

async fn pick(service: &mut Service, output: &str, offset: u32) -> Result<Picked, Failure> {
    service
        .with_live_run(async |_, live| {
            let session = &live.session;
            let is_at_limit = match session.outcome() {
                Err(Failure::Refused(findings)) => findings.first().is_some_and(|first| first.kind == Kind::Limit),
                _ => false,
            };
            if session.ending() == Ending::Stopped || is_at_limit {
                return Err(Failure::because(
                    "the run did not get to its end, and a replay cannot stop where it did; press Debug to step into it",
                ));
            }
            let words = session.read_output(output, offset / 4..offset / 4 + CELL_WORDS).await?;
            Ok(Picked { words, identity: live.recording().identity(), device: session.device() })
        })
        .await
}

impl Search<'_> {
    /// The whole run is best, since the user can go on back from the store. One from a checkpoint is quicker, and
    /// starts from the very values that the live run had, so a GPU's rounding has had less time to grow.
    async fn find(&self, service: &mut Service) -> Result<(Opened, Traced), Failure> {
        let checkpoints = self.checkpoints(service);
        let mut whole = self.opening.open(service, None).await?;
        let is_whole_quick = checkpoints.is_empty() || whole.ends_quickly(service).await?;
        if is_whole_quick {
            let traced = self.trace(service, &mut whole).await?;
            if traced.disagreement.is_none() || checkpoints.is_empty() {
                return Ok((whole, traced));
            }
        }
        // Two tapes at once would take twice the budget, so the whole run is made again if it is needed.
        drop(whole);

        for skipped in checkpoints {
            let mut part = self.opening.open(service, Some(skipped)).await?;
            let traced = self.trace(service, &mut part).await?;
            if !traced.is_found() {
                continue;
            }
            let is_no_better_than_whole = is_whole_quick && traced.disagreement.is_some();
            if is_no_better_than_whole {
                break;
            }
            return Ok((part, traced));
        }

        let mut whole = self.opening.open(service, None).await?;
        let traced = self.trace(service, &mut whole).await?;
        Ok((whole, traced))
    }

    /// The actions before each checkpoint that a session can start from, in the order to try them.
    fn checkpoints(&self, service: &mut Service) -> Vec<usize> {
        let plan = &self.opening.plan;
        let checkpoints = service.checkpoints_along(plan);
        let skipped = checkpoints.iter().map(|checkpoint| checkpoint.actions);
        skipped.filter(|&skipped| skipped < plan.actions().len()).collect()
    }

    async fn trace(&self, service: &mut Service, opened: &mut Opened) -> Result<Traced, Failure> {
        let picked = self.picked.as_ref().map(|picked| picked.words.as_slice());
        let mut pacer = Pacer::new(service);
        opened
            .debugger
            .go_to_final_writer(self.output, self.offset, picked, &mut pacer)
            .await
            .map_err(failure)
    }
}

/// Why a replay leaves another value than the live run. What was not seen is said to be likely, and no more.
async fn cause(
    service: &mut Service,
    plan: &Plan,
    run: &Picked,
    disagreement: &Disagreement,
) -> Result<String, Failure> {
    match run.identity.change_to(plan.recording.identity()) {
        Some(Change::Program) => return Ok("the program has been edited since it ran".into()),
        Some(Change::Inputs | Change::Actions) => {
            return Ok("the launch or a control has changed since it ran".into());
        }
        None => {}
    }
    if let Some(hazard) = hazard(service, plan).await? {
        return Ok(hazard);
    }
    Ok(match run.device {
        Device::Gpu if may_be_rounding(disagreement) => "the run was on the GPU, which may round otherwise than the simulator",
        Device::Gpu => {
            "the run was on the GPU and no race was found, so the likely cause is rounding that later steps magnify, \
             or the width of its subgroups; Compare with the GPU finds the first difference"
        }
        Device::Simulator => "the replay runs threads in another order, which this result seems to depend on",
    }
    .into())
}

fn may_be_rounding(Disagreement { picked, replayed }: &Disagreement) -> bool {
    match (picked, replayed) {
        (Value::Scalar(float, picked), Value::Scalar(_, replayed)) if float.is_float() => {
            is_close(float.number(*picked), float.number(*replayed), Compare::TOLERANCE)
        }
        _ => false,
    }
}

/// What makes a plan's results depend on the order of its threads, or on its device.
async fn hazard(service: &mut Service, plan: &Plan) -> Result<Option<String>, Failure> {
    let sources = &plan.program.sources;
    // A race that a comment allows changes values as much as any other.
    let mut races = Races::new(Rc::new(Allowed::default()));
    let (session, _) = plan.observe_in_time(&service.platform, None, &mut races).await?;
    if session.ending() == Ending::Stopped {
        return Err(Failure::Cancelled);
    }

    if let Some(race) = races.conflicts().iter().find(|conflict| conflict.kind == Kind::DataRace) {
        let variable = &race.variable;
        let line = sources.line(race.later.span);
        return Ok(Some(format!(
            "threads race for `{variable}` on line {line}, so each run may differ; Check shows the race"
        )));
    }

    let findings = session.report().await.findings;
    let out_of_bounds = findings.iter().find(|finding| finding.kind == Kind::OutOfBounds);
    if let Some(span) = out_of_bounds.and_then(|finding| finding.span) {
        let line = sources.line(span);
        return Ok(Some(format!("line {line} goes out of bounds, where each device does as it likes")));
    }

    Ok(order_suspects(races.conflicts(), sources).first().map(|atomics| {
        let variable = &atomics.variable;
        let line = sources.line(atomics.later.span);
        format!("the atomics on `{variable}` on line {line} give results that depend on the order of threads")
    }))
}
