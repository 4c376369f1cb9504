//! Runs a dispatch in place under the observers of Check's first run, and leaves the results of an unchecked one.

use std::collections::BTreeMap;

use warpscope_base::command::Command;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Language;
use warpscope_base::machine::Schedule;
use warpscope_base::observer::{Access, Cause, Fault, Interest, Observer};
use warpscope_checks::faults::FaultReport;
use warpscope_checks::pass::Pass;
use warpscope_webgpu::Runner;
use warpscope_wgsl::WgslLanguage;

use crate::projects::Before;
use crate::shaders::KnownShader;

pub struct Heard {
    /// Without those that are allowed. What stopped the run is the last.
    pub findings: Vec<Finding>,
    /// Another order or another width could show more.
    pub calls_for_reruns: bool,
    /// Of the run whose results the application gets.
    pub outcome: Result<(), Finding>,
}

/// `before` has all that the dispatch can write. `also` hears Check's run.
pub fn listen(
    dispatch: &Command,
    shader: &KnownShader,
    before: &Before,
    runner: &mut Runner,
    also: &mut dyn Observer,
) -> Heard {
    let mut pass = Pass::new(&WgslLanguage, &shader.allowed);
    let mut faults = FaultReport::new(WgslLanguage.advice());
    let mut hazards = OrderHazards::default();
    let schedule = Schedule::warps(runner.schedule().subgroup_size);
    let checked = runner.run_in(
        schedule,
        dispatch.clone(),
        &mut (&mut (&mut pass, &mut faults), &mut (&mut hazards, also)),
    );

    let mut findings = shader.findings.clone();
    findings.extend(faults.findings());
    findings.extend(pass.findings(&shader.sources, &BTreeMap::new()));
    findings.retain(|finding| !shader.allowed.silences(finding));
    let may_depend_on_order = checked.is_err()
        || hazards.are_present
        || pass.trace.uses_subgroups
        || !pass.races.conflicts().is_empty()
        // The race check does not look at allowed accesses, nor at any once it has run out of memory.
        || shader.allowed.mentions(Kind::DataRace)
        || findings.iter().any(|finding| finding.kind == Kind::Limit);
    let calls_for_reruns = pass.calls_for_reruns(&shader.sources);
    findings.extend(checked.clone().err());

    if !may_depend_on_order || runner.schedule() == schedule {
        return Heard { findings, calls_for_reruns, outcome: checked };
    }
    before.restore(runner.memory_mut());
    let outcome = runner.run(dispatch.clone(), &mut ());
    if checked.is_ok() {
        findings.extend(outcome.clone().err());
    }
    Heard { findings, calls_for_reruns, outcome }
}

/// The ways in which the order of threads can show in a result with no race: atomics, and a barrier that some miss.
#[derive(Default)]
struct OrderHazards {
    are_present: bool,
}

impl Observer for OrderHazards {
    fn interest(&self) -> Interest {
        Interest { accesses: true, ..Interest::default() }
    }

    fn access(&mut self, access: &Access) {
        self.are_present |= access.kind.is_atomic();
    }

    fn fault(&mut self, fault: &Fault) {
        self.are_present |= matches!(fault.cause, Cause::BarrierDivergence { .. });
    }
}
