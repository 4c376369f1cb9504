//! What the reruns together have shown of each place that may count on an order between atomics.

use rustc_hash::FxHashSet;
use warpscope_base::machine::{Region, Schedule};
use warpscope_base::source::{Sources, Span};

use super::atomics::operation_name;
use super::handoffs::Handoffs;
use super::orders;
use super::relaxed::{Handoff, Place};
use super::rerun::Rerun;
use crate::outcome::Outcome;
use crate::races::{Class, Conflict, Party};

/// The handoffs of one rerun, with what their trials are held against.
pub struct Untried {
    pub handoffs: Vec<Handoff>,
    pub schedule: Schedule,
    pub outcome: Outcome,
    pub written: Vec<Region>,
}

pub struct Evidence {
    /// The atomics that could miss a write, and that no rerun has cleared.
    suspects: FxHashSet<Span>,
    /// The places that have met a write with no flag or barrier between.
    unannounced: FxHashSet<Place>,
    untried: Vec<Untried>,
}

impl Evidence {
    /// `conflicts` are the first run's.
    pub fn new(conflicts: &[Conflict], sources: &Sources) -> Self {
        let mut suspects = FxHashSet::default();
        for Conflict { earlier, later, .. } in orders::unordered_atomics(conflicts) {
            for (own, other) in [(earlier, later), (later, earlier)] {
                if could_miss(own, other, sources) {
                    suspects.insert(own.span);
                }
            }
        }
        Self { suspects, unannounced: FxHashSet::default(), untried: Vec::new() }
    }

    /// Whether another rerun is worth listening to.
    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    pub fn add(&mut self, handoffs: Handoffs, rerun: Rerun) {
        self.unannounced.extend(handoffs.unannounced());
        if rerun.outcome().is_ok()
            && let Ok(outcome) = rerun.ended.outcome
        {
            self.suspects.retain(|&span| !handoffs.has_cleared(span));
            let handoffs = handoffs.into_found();
            if !handoffs.is_empty() {
                let written = rerun.pass.trace.written;
                self.untried.push(Untried { handoffs, schedule: rerun.schedule, outcome, written });
            }
        }
    }

    /// Each place once.
    ///
    /// Where the result may depend on the order of threads anyway, any stale read is likely to change it. A place must
    /// then have been announced in every rerun, so that none is blamed which met a flag by chance.
    pub fn into_trials(mut self, may_depend_on_order: bool) -> Vec<Untried> {
        let mut left_out = if may_depend_on_order { self.unannounced } else { FxHashSet::default() };
        for untried in &mut self.untried {
            untried.handoffs.retain(|handoff| left_out.insert(handoff.place));
        }
        self.untried
    }
}

/// Any atomic could come before an overwrite. One that looks could miss an update too, unless it compares as it writes.
fn could_miss(own: &Party, other: &Party, sources: &Sources) -> bool {
    let is_overwritten =
        other.class == Class::AtomicWrite || operation_name(other.span, sources) == "exchange";
    let looks = own.class == Class::AtomicRead || own.uses_result;
    is_overwritten || (looks && !operation_name(own.span, sources).starts_with("compare"))
}
