//! Turns the faults that a machine announces into findings, for `run` and `check` alike.

use crate::finding::Findings;
use crate::observer::Observer;

#[derive(Debug, Default)]
pub struct FaultReport {
    pub findings: Findings,
}

impl Observer for FaultReport {}
