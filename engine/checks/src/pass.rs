//! All the checks that listen to one run of a program, as one observer.

use std::collections::BTreeMap;
use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::language::Language;
use warpscope_base::machine::LaunchInfo;
use warpscope_base::observer::{Interest, Observer};
use warpscope_base::source::Sources;

use crate::allow::Allowed;
use crate::checkers::Checkers;
use crate::coverage::Visits;
use crate::races::{RaceKey, Races, Tried};
use crate::reruns;
use crate::trace::Trace;

/// The checks that a plain run does not make. Faults are not among them: every run reports those.
pub struct Pass {
    language: &'static dyn Language,
    pub races: Races,
    pub trace: Trace,
    pub visits: Visits,
    pub launches: LaunchCounts,
    checkers: Checkers,
    arithmetic: AskForArithmeticFaults,
}

impl Pass {
    pub fn new(language: &'static dyn Language, allowed: &Rc<Allowed>) -> Self {
        Self {
            language,
            races: Races::new(allowed.clone()),
            trace: Trace::default(),
            visits: Visits::default(),
            launches: LaunchCounts::default(),
            checkers: Checkers::new(language),
            arithmetic: AskForArithmeticFaults,
        }
    }

    /// The part that a quick check listens with. The rest then hears nothing, and finds nothing.
    pub fn races_only(&mut self) -> impl Observer + use<'_> {
        (&mut self.races, &mut self.launches)
    }

    /// Whether another order of threads, or another width of subgroups, could show anything new.
    pub fn calls_for_reruns(&self, sources: &Sources) -> bool {
        self.trace.uses_subgroups || !reruns::order_suspects(self.races.conflicts(), sources).is_empty()
    }

    /// `tried` says what came of the barriers that were tried against its races.
    pub fn findings(&self, sources: &Sources, tried: &BTreeMap<RaceKey, Tried>) -> Vec<Finding> {
        let mut findings = self.races.findings(self.language, sources, tried);
        self.checkers.add_findings(&mut findings, sources);
        findings
    }
}

impl Observer for Pass {
    warpscope_base::forward_events!(races, checkers, trace, visits, launches, arithmetic);
}

/// How often each kernel was launched.
#[derive(Default)]
pub struct LaunchCounts {
    pub by_kernel: BTreeMap<String, u64>,
}

impl Observer for LaunchCounts {
    fn launch_began(&mut self, launch: &Rc<LaunchInfo>) {
        *self.by_kernel.entry(launch.name.clone()).or_default() += 1;
    }
}

/// A machine looks for NaNs, overflows and the like only if somebody asks. The run's own report of faults hears them.
struct AskForArithmeticFaults;

impl Observer for AskForArithmeticFaults {
    fn interest(&self) -> Interest {
        Interest { arithmetic: true, numbers: true, ..Interest::default() }
    }
}
