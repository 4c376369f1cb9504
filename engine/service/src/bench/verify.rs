//! Whether a timed program's result counts: it has no race, another run gives the same, and so do its other versions.

use serde_json::Value as Json;
use warpscope_base::driver::{OutputData, Section};
use warpscope_base::layout::Scalar;
use warpscope_base::machine::{Order, Region, RegionInfo, Schedule};
use warpscope_base::memory::BufferId;
use warpscope_base::words::{list, suggest};
use warpscope_checks::outcome::{difference, is_close};
use warpscope_host::Detail;
use warpscope_protocol::Failure;
use warpscope_protocol::check::Compare;
use warpscope_protocol::run::{Device, Ending};

use crate::Service;
use crate::check::{Options, check};
use crate::session::Session;

/// The simulator's steps for one verification.
const VERIFYING_STEPS: u64 = 3_000_000_000;
/// Relative to a float's size, or where that is smaller to 1 or to the largest of its output, whichever is less.
const TOLERANCE: f64 = Compare::TOLERANCE;
const LOG: &str = "the log";

/// What it was compared with, or why it does not count.
pub(super) type Verdict = Result<String, String>;

/// Checks a run's program for races and faults, and compares the run with one on the simulator.
pub(super) async fn alone(
    service: &mut Service,
    timed: &Session,
    outputs: &Outputs,
) -> Result<Verdict, Failure> {
    let max_steps = Some(VERIFYING_STEPS);
    let plan = service.plan(&timed.program.project.clone().into(), &timed.program.target)?;
    let options = Options { max_steps, is_quick: true, ..Options::default() };
    let (report, checked) = match check(service, &plan, options).await {
        Ok(checked) => checked,
        Err(Failure::Cancelled) => return Err(Failure::Cancelled),
        Err(refusal) => return Ok(Err(format!("the simulator gave no result: {}", refusal.summary()))),
    };
    if report.run.ending == Ending::Stopped {
        return Err(Failure::Cancelled);
    }
    if let Some(error) = report.run.findings.iter().find(|finding| finding.is_error()) {
        return Ok(Err(format!("{}: {}", error.kind.name(), error.message)));
    }

    let (witness, name) = match timed.device() {
        Device::Gpu => (checked, "the simulator"),
        // The simulator is deterministic, so a second run in the same order would prove nothing.
        Device::Simulator => {
            let reversed = Schedule { order: Order::Shuffled { lanes: 32, seed: 0 }, ..plan.schedule() };
            let session = plan.observe(&service.platform, reversed, max_steps, &mut ()).await?;
            (session, "a run in the reverse order of threads")
        }
    };
    if let Err(failure) = witness.outcome() {
        return Ok(Err(format!("{name} gave no result: {}", failure.summary())));
    }
    let expected = Outputs::of(service, &witness).await?;
    Ok(outputs.agree_with(&expected, name, &[]).map(|_| format!("equal to {name}, with no race")))
}

/// What a run has made.
pub(super) struct Outputs(Vec<(String, Contents)>);

enum Contents {
    Words(RegionInfo, Vec<u32>),
    Json(Json),
}

impl Outputs {
    pub async fn of(service: &mut Service, session: &Session) -> Result<Self, Failure> {
        let settings = crate::panel::starting_values(service, &session.program).await?;
        let report = session.report().await;
        let mut outputs = Vec::new();
        for (output, info) in session.outputs().into_iter().zip(&report.outputs) {
            // A control that the program has left alone is an input, in which two versions may well differ.
            let is_setting = info.value.is_some() && settings.get(&output.name) == info.value.as_ref();
            if output.section == Section::Input || is_setting {
                continue;
            }
            let contents = match output.data {
                OutputData::Json(start) => {
                    let whole = session.field_json(&output.name, Detail::Whole).await;
                    Contents::Json(whole.map_or(start, |whole| whole.json))
                }
                OutputData::Device { ty, .. } | OutputData::Host { ty, .. } => {
                    let words = session.read_output(&output.name, 0..u32::MAX).await?;
                    let bytes = words.len() as u32 * 4;
                    let info = RegionInfo {
                        // Only its name and its type are used, to name an element that differs.
                        region: Region::Buffer(BufferId(0)),
                        name: output.name.clone(),
                        ty: ty.sized(bytes),
                        bytes,
                        writable: true,
                        texture: output.texture,
                    };
                    Contents::Words(info, words)
                }
            };
            outputs.push((output.name, contents));
        }
        // Versions may print what they like, unless that is all that they leave.
        if outputs.is_empty() && !report.log.is_empty() {
            outputs.push((LOG.into(), Contents::Json(words_of_log(&report.log))));
        }
        Ok(Self(outputs))
    }

    fn get(&self, name: &str) -> Option<&Contents> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, contents)| contents)
    }

    /// In the outputs that `chosen` names, or with none in all of `expected`, which is `owner`'s.
    pub fn agree_with(&self, expected: &Self, owner: &str, chosen: &[String]) -> Verdict {
        let all: Vec<String> = expected.0.iter().map(|(name, _)| name.clone()).collect();
        let names = if chosen.is_empty() { &all } else { chosen };
        if names.is_empty() {
            return Err("it leaves no output to compare".into());
        }
        for name in names {
            let unknown = || {
                format!("{owner} has no output `{name}`: {}", suggest(name, all.iter().map(String::as_str)))
            };
            let wanted = expected.get(name).ok_or_else(unknown)?;
            let own = self.get(name).ok_or_else(|| format!("it has no `{name}` to hold against {owner}"))?;
            if let Some(element) = first_difference(name, own, wanted) {
                return Err(format!("`{element}` differs from {owner}"));
            }
        }
        let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
        Ok(format!("equal to {owner} in {}", list(&names)))
    }
}

/// Numbers as numbers, so that they are compared with a tolerance.
fn words_of_log(log: &[String]) -> Json {
    let read = |word: &str| match word.parse::<f64>() {
        Ok(number) => Json::from(number),
        Err(_) => Json::from(word),
    };
    log.iter().flat_map(|line| line.split_whitespace()).map(read).collect()
}

fn first_difference(name: &str, own: &Contents, wanted: &Contents) -> Option<String> {
    match (own, wanted) {
        (Contents::Words(_, own), Contents::Words(_, wanted)) if own.len() != wanted.len() => {
            Some(format!("{name}.Length"))
        }
        (Contents::Words(_, own), Contents::Words(info, wanted)) => {
            difference(info, own, wanted, TOLERANCE * scale(info, wanted))
                .map(|difference| difference.element)
        }
        (Contents::Json(own), Contents::Json(wanted)) if is_close_json(own, wanted) => None,
        _ => Some(name.into()),
    }
}

/// 1, or the largest float of an output whose floats are all smaller: a thousandth of 1 would pass any of those.
fn scale(info: &RegionInfo, words: &[u32]) -> f64 {
    if info.texture.is_some() {
        return 1.0;
    }
    let mut largest = 0.0f64;
    for (offset, bits) in (0..).step_by(4).zip(words).filter(|(_, bits)| **bits != 0) {
        match info.ty.part_at(offset, 4).ty.as_scalar() {
            Some(Scalar::F32) => largest = largest.max(Scalar::F32.number((*bits).into()).abs()),
            Some(Scalar::U32 | Scalar::I32 | Scalar::Bool) => {}
            _ => return 1.0,
        }
        if largest >= 1.0 {
            return 1.0;
        }
    }
    if largest > 0.0 { largest } else { 1.0 }
}

fn is_close_json(own: &Json, wanted: &Json) -> bool {
    match (own, wanted) {
        (Json::Array(own), Json::Array(wanted)) => {
            own.len() == wanted.len()
                && own.iter().zip(wanted).all(|(own, wanted)| is_close_json(own, wanted))
        }
        (Json::Object(own), Json::Object(_)) => {
            own.iter().all(|(key, member)| is_close_json(member, &wanted[key]))
        }
        _ if own.is_f64() => {
            own.as_f64().zip(wanted.as_f64()).is_some_and(|(own, wanted)| is_close(own, wanted, TOLERANCE))
        }
        _ => own == wanted,
    }
}
