//! A machine that can be at any position: checkpoints, and replay between them.
//!
//! To run past the furthest position so far is to *record*, which takes checkpoints and fills the summary. To run
//! short of it is to *replay*, which gives the same turns again.

mod checkpoints;
mod pace;

use std::collections::BTreeSet;

use warpscope_base::finding::Finding;
use warpscope_base::invariant::{self, OrBroken};
use warpscope_base::machine::{Machine, Pause, Until};
use warpscope_base::observer::Observer;
use warpscope_base::source::Span;

use self::checkpoints::{Checkpoint, Checkpoints};
pub use self::pace::{Interruption, Outcome, Pace, Unpaced, Waiting};
use crate::cell::Workgroup;
use crate::summary::Summary;

/// With the summary, history stays within 256 MiB.
pub const CHECKPOINT_BYTES: usize = (256 << 20) - Summary::MOST_BYTES;
/// The turns between two chances to yield.
const SLICE_TURNS: u64 = 4096;
/// Starting the machine costs about as much as so many turns, which counts where a caller plays one turn at a time.
const TURNS_PER_START: u64 = 16;
/// A long seek leaves a checkpoint this far before its target, for the steps back that tend to follow.
const RUN_UP: u64 = 512;
const LONG_SEEK: u64 = 4 * RUN_UP;

const HAS_FIRST_CHECKPOINT: &str = "a tape keeps the checkpoint at its start";

pub struct Tape {
    machine: Box<dyn Machine>,
    checkpoints: Checkpoints,
    pub(crate) summary: Summary,
    recorded: u64,
    recorded_cycles: Option<u64>,
    /// How the run ends, once it has been recorded that far.
    ending: Option<Result<(), Finding>>,
    turns_since_yield: u64,
}

impl Tape {
    /// `budget` bounds [`Self::checkpoint_bytes`]. `upload_steps` are the causes of the uploads that give a cell a
    /// value of their own, where any other only carries what the CPU has stored.
    pub async fn new(
        machine: Box<dyn Machine>,
        budget: usize,
        upload_steps: BTreeSet<Span>,
        pace: &mut dyn Pace,
    ) -> Outcome<Self> {
        let mut tape = Self {
            machine,
            checkpoints: Checkpoints::new(budget),
            summary: Summary::new(upload_steps),
            recorded: 0,
            recorded_cycles: None,
            ending: None,
            turns_since_yield: 0,
        };
        // This finds the first statement, and takes the first checkpoint before it.
        tape.record(0, &mut (), pace).await?;
        Ok(tape)
    }

    pub fn machine(&self) -> &dyn Machine {
        &*self.machine
    }

    pub fn position(&self) -> u64 {
        self.machine.clock().position
    }

    /// The furthest position reached so far.
    pub fn recorded(&self) -> u64 {
        self.recorded
    }

    pub fn recorded_cycles(&self) -> Option<u64> {
        self.recorded_cycles
    }

    /// The run has been recorded to its end.
    pub fn is_complete(&self) -> bool {
        self.ending.is_some()
    }

    pub fn is_at_end(&self) -> bool {
        self.is_complete() && self.position() >= self.recorded
    }

    /// How the run ends, if the tape is at its end.
    pub fn ending_here(&self) -> Option<&Result<(), Finding>> {
        if self.is_at_end() { self.ending.as_ref() } else { None }
    }

    /// The memory that history takes.
    pub fn bytes(&self) -> usize {
        self.checkpoint_bytes() + self.summary.bytes()
    }

    /// The part that the budget bounds.
    pub fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.bytes()
    }

    /// Runs forward until position `to`, the end, or a statement that the observer stops at.
    pub async fn play(&mut self, to: u64, observer: &mut dyn Observer, pace: &mut dyn Pace) -> Outcome {
        while self.position() < to && !self.is_at_end() {
            let from = self.position();
            let mut stop = to.min(from + SLICE_TURNS);
            if from < self.recorded {
                stop = stop.min(self.recorded);
                // Recording has seen any ending already.
                let _ = self.run(stop, observer, pace).await?;
            } else {
                stop = stop.min(self.checkpoints.next_due()).min(self.summary.listen_from(from));
                self.record(stop, observer, pace).await?;
            }

            self.turns_since_yield += self.position() - from + TURNS_PER_START;
            if self.turns_since_yield >= SLICE_TURNS {
                self.turns_since_yield = 0;
                pace.yield_now(self.position()).await?;
            }

            let has_stopped_short = self.position() < stop;
            if has_stopped_short {
                break;
            }
        }
        Ok(())
    }

    /// Goes to a position, or to the end if that comes first.
    pub async fn seek(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome {
        self.jump_towards(position);
        if position <= self.recorded && position - self.position() > LONG_SEEK {
            self.play(position - RUN_UP, &mut (), pace).await?;
            self.remember();
        }
        self.play(position, &mut (), pace).await
    }

    /// Goes to the first position at which so many cycles are done.
    pub async fn seek_cycle(&mut self, cycle: u64, pace: &mut dyn Pace) -> Outcome {
        // From inside the cycle itself there is no telling where it began, so the replay must start before it.
        let is_before = |cycles: Option<u64>| cycles.is_some_and(|done| done < cycle);
        let earlier = self.checkpoints.all().filter(|checkpoint| is_before(checkpoint.cycles));
        // Nothing is before cycle 0, which begins where the tape does.
        let start = earlier.map(|checkpoint| checkpoint.position).max().unwrap_or(0);

        let can_go_on = is_before(self.machine.cycles()) && self.position() >= start;
        if !can_go_on {
            self.jump_towards(start);
        }
        self.play_to_cycle(cycle, &mut (), pace).await
    }

    pub(crate) async fn play_to_cycle(
        &mut self,
        cycle: u64,
        observer: &mut dyn Observer,
        pace: &mut dyn Pace,
    ) -> Outcome {
        while let Some(done) = self.machine.cycles()
            && done < cycle
            && !self.is_at_end()
        {
            // A cycle takes at least one turn, so this never goes past.
            self.play(self.position().saturating_add(cycle - done), observer, pace).await?;
        }
        Ok(())
    }

    /// Makes it cheap to come back here.
    pub(crate) fn remember(&mut self) {
        self.checkpoints.add_recent(&mut *self.machine);
    }

    /// Those that recording took, in order.
    pub(crate) fn checkpoints(&self) -> &[Checkpoint] {
        self.checkpoints.regular()
    }

    /// The last position, at or before this one, that takes no replay to reach.
    pub(crate) fn checkpoint_before(&self, position: u64) -> u64 {
        self.checkpoints
            .latest(position)
            .map(|checkpoint| checkpoint.position)
            .or_broken(HAS_FIRST_CHECKPOINT)
    }

    /// A position in a group's launch that a search for the group may skip to, where groups run in order.
    pub(crate) fn checkpoint_before_group(&self, group: Workgroup) -> Option<u64> {
        if !self.machine.runs_groups_in_order() {
            return None;
        }
        let is_earlier = |running: Workgroup| running.launch == group.launch && running.index < group.index;
        let last = self.checkpoints().iter().rfind(|checkpoint| checkpoint.running.is_some_and(is_earlier));
        last.map(|checkpoint| checkpoint.position)
    }

    /// Gets as close to a position as can be without replay, and not past it.
    fn jump_towards(&mut self, position: u64) {
        let Some(best) = self.checkpoints.latest(position) else {
            return invariant::broken(HAS_FIRST_CHECKPOINT);
        };
        let is_as_close = (best.position..=position).contains(&self.position());
        if !is_as_close {
            self.machine.restore(&best.snapshot);
        }
    }

    /// Never gives [`Pause::NeedsGpu`]. It must not be asked to replay and to record in one call.
    async fn run(&mut self, stop: u64, observer: &mut dyn Observer, pace: &mut dyn Pace) -> Outcome<Pause> {
        let from = self.position();
        let is_replay = from < self.recorded;
        let until = Until { position: stop, ..Until::END };
        loop {
            let pause = if is_replay {
                self.machine.run(until, observer)
            } else {
                self.machine.run(until, &mut (&mut *observer, &mut self.summary))
            };
            if pause != Pause::NeedsGpu {
                return Ok(pause);
            }
            if let Err(interruption) = pace.serve_gpu(&mut *self.machine).await {
                // The machine is between two positions, where nothing else may find it. A tape that is still being
                // made has no checkpoint, and is dropped.
                if let Some(safe) = self.checkpoints.latest(from) {
                    self.machine.restore(&safe.snapshot);
                }
                return Err(interruption);
            }
        }
    }

    async fn record(&mut self, stop: u64, observer: &mut dyn Observer, pace: &mut dyn Pace) -> Outcome {
        match self.run(stop, observer, pace).await? {
            Pause::Finished => self.ending = Some(Ok(())),
            Pause::Fault(finding) => self.ending = Some(Err(finding)),
            Pause::Stopped | Pause::NeedsGpu => {}
        }
        self.recorded = self.position();
        self.recorded_cycles = self.machine.cycles();
        if self.recorded >= self.checkpoints.next_due() {
            self.checkpoints.add_regular(&mut *self.machine);
        }
        Ok(())
    }
}
