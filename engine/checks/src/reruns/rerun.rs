//! A rerun that has ended, and how it is held against another run.

use warpscope_base::finding::Kind;
use warpscope_base::machine::{Region, Schedule};

use super::Ended;
use super::departure::Departure;
use crate::outcome::Outcome;
use crate::pass::Pass;

pub struct Rerun {
    pub schedule: Schedule,
    pub pass: Pass,
    /// Its findings are those that no earlier run had.
    pub ended: Ended,
}

impl Rerun {
    /// What it left, unless it met an error of its own.
    pub fn outcome(&self) -> Result<&Outcome, Departure> {
        match (&self.ended.outcome, self.ended.findings.iter().find(|finding| finding.is_error())) {
            (Err(fault), _) if fault.kind == Kind::Limit => Err(Departure::Endless),
            (Err(error), _) | (Ok(_), Some(error)) => Err(Departure::Finding(error.clone())),
            (Ok(outcome), None) => Ok(outcome),
        }
    }

    /// `written` are the regions that the other run wrote. Those that neither wrote hold what they did, or are
    /// Warpscope's own.
    pub fn departure_from(&self, other: &Outcome, written: &[Region], tolerance: f64) -> Option<Departure> {
        let written = [written, &self.pass.trace.written].concat();
        match self.outcome() {
            Ok(outcome) => other.difference(outcome, &written, tolerance).map(Departure::Result),
            Err(failure) => Some(failure),
        }
    }
}
