//! A machine that can be at any position: checkpoints under a byte budget, and replay between them.

use std::pin::Pin;

use warpscope_base::finding::Finding;
use warpscope_base::machine::{Machine, Pause, Snapshot, Until};
use warpscope_base::memory::saved_bytes;
use warpscope_base::observer::Observer;

use crate::summary::Summary;

/// With the summary, history stays within 256 MiB.
pub const CHECKPOINT_BYTES: usize = (256 << 20) - Summary::MOST_BYTES;
const MOST_CHECKPOINTS: usize = 512;
const FIRST_INTERVAL: u64 = 4096;
/// A checkpoint is followed by a turn for each so many of its bytes, so that copying stays a small part of a run.
const BYTES_PER_TURN: usize = 48;
const SLICE_TURNS: u64 = 4096;
/// A long seek leaves a checkpoint this far before its target, for the steps back that tend to follow.
const RUN_UP: u64 = 512;
const NEARBY_CHECKPOINTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Interruption {
    Cancelled,
    Failed(Finding),
}

pub type Outcome<T = ()> = Result<T, Interruption>;
pub type Waiting<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;

/// What long work needs from whoever asked for it.
pub trait Pace {
    /// Called between slices of work: the place to yield, report progress and give up.
    fn yield_now(&mut self, position: u64) -> Waiting<'_>;

    /// Answers [`Pause::NeedsGpu`].
    fn serve_gpu<'a>(&'a mut self, machine: &'a mut dyn Machine) -> Waiting<'a>;
}

/// For work that nobody will stop, on a machine that needs no GPU.
pub struct Unpaced;

impl Pace for Unpaced {
    fn yield_now(&mut self, _: u64) -> Waiting<'_> {
        Box::pin(async { Ok(()) })
    }

    fn serve_gpu<'a>(&'a mut self, _: &'a mut dyn Machine) -> Waiting<'a> {
        Box::pin(async { Err(Interruption::Cancelled) })
    }
}

pub(crate) struct Checkpoint {
    pub position: u64,
    pub cycles: Option<u64>,
    /// The launch in progress, and the group whose turn it is.
    pub group: Option<(u64, u64)>,
    snapshot: Snapshot,
}

pub struct Tape {
    machine: Box<dyn Machine>,
    /// In order, from position 0.
    pub(crate) checkpoints: Vec<Checkpoint>,
    /// At places lately visited, oldest first.
    nearby: Vec<Checkpoint>,
    pub(crate) summary: Summary,
    interval: u64,
    next_checkpoint: u64,
    budget: usize,
    /// Saved pages that were alive before this tape.
    foreign_bytes: usize,
    recorded: u64,
    recorded_cycles: Option<u64>,
    /// How the run ends, once it has been recorded that far.
    ending: Option<Result<(), Finding>>,
    turns_since_breath: u64,
}

impl Tape {
    pub async fn new(machine: Box<dyn Machine>, budget: usize, pace: &mut dyn Pace) -> Outcome<Self> {
        let mut tape = Self {
            machine,
            checkpoints: Vec::new(),
            nearby: Vec::new(),
            summary: Summary::default(),
            interval: FIRST_INTERVAL,
            next_checkpoint: 0,
            budget,
            foreign_bytes: saved_bytes(),
            recorded: 0,
            recorded_cycles: None,
            ending: None,
            turns_since_breath: 0,
        };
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

    pub fn ending(&self) -> Option<&Result<(), Finding>> {
        self.ending.as_ref()
    }

    pub fn is_at_end(&self) -> bool {
        self.ending.is_some() && self.position() >= self.recorded
    }

    /// The memory that history takes.
    pub fn bytes(&self) -> usize {
        self.checkpoint_bytes() + self.summary.bytes()
    }

    /// The part that the budget bounds.
    pub fn checkpoint_bytes(&self) -> usize {
        let snapshots: usize = self.checkpoints.iter().chain(&self.nearby).map(|it| it.snapshot.bytes).sum();
        saved_bytes().saturating_sub(self.foreign_bytes) + snapshots
    }

    /// Runs forward until position `to`, the end, or a statement that the observer stops at.
    pub async fn play(&mut self, to: u64, observer: &mut dyn Observer, pace: &mut dyn Pace) -> Outcome {
        while self.position() < to && !self.is_at_end() {
            let from = self.position();
            let mut stop = to.min(from + SLICE_TURNS);
            if from < self.recorded {
                stop = stop.min(self.recorded);
                let _ = self.run(stop, observer, pace).await?;
            } else {
                stop = stop.min(self.next_checkpoint).min(self.summary.tune(from));
                self.record(stop, observer, pace).await?;
            }
            // A call costs about as much as some turns, and callers may make one for each turn.
            self.turns_since_breath += self.position() - from + 16;
            if self.turns_since_breath >= SLICE_TURNS {
                self.turns_since_breath = 0;
                pace.yield_now(self.position()).await?;
            }
            if self.position() < stop {
                break;
            }
        }
        Ok(())
    }

    /// Goes to a position, or to the end if that comes first.
    pub async fn seek(&mut self, position: u64, pace: &mut dyn Pace) -> Outcome {
        self.jump_towards(position);
        if position <= self.recorded && position - self.position() > 4 * RUN_UP {
            self.play(position - RUN_UP, &mut (), pace).await?;
            self.remember();
        }
        self.play(position, &mut (), pace).await
    }

    /// Goes to the first position at which so many of TinyGPU's cycles are done.
    pub async fn seek_cycle(&mut self, cycle: u64, pace: &mut dyn Pace) -> Outcome {
        let is_early = |cycles: Option<u64>| cycles.is_some_and(|done| done < cycle);
        let early = self.checkpoints.iter().chain(&self.nearby).filter(|it| is_early(it.cycles));
        let start = early.map(|it| it.position).max().unwrap_or(0);
        if !is_early(self.machine.cycles()) || self.position() < start {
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
        // A cycle takes at least one turn, so this never goes past.
        while let Some(done) = self.machine.cycles().filter(|&done| done < cycle && !self.is_at_end()) {
            self.play(self.position().saturating_add(cycle - done), observer, pace).await?;
        }
        Ok(())
    }

    /// Makes it cheap to come back here.
    pub(crate) fn remember(&mut self) {
        let position = self.position();
        let here = match self.nearby.iter().position(|it| it.position == position) {
            Some(index) => self.nearby.remove(index),
            None => self.checkpoint(),
        };
        self.nearby.push(here);
        while self.nearby.len() > NEARBY_CHECKPOINTS
            || (!self.nearby.is_empty() && self.checkpoint_bytes() > self.budget)
        {
            self.nearby.remove(0);
        }
    }

    /// The last position, at or before this one, that takes no replay to reach.
    pub(crate) fn checkpoint_before(&self, position: u64) -> u64 {
        latest(&self.checkpoints, &self.nearby, position).map_or(0, |it| it.position)
    }

    /// Gets as close to a position as can be without replay, and not past it.
    pub(crate) fn jump_towards(&mut self, position: u64) {
        if let Some(best) = latest(&self.checkpoints, &self.nearby, position)
            && !(best.position..=position).contains(&self.position())
        {
            self.machine.restore(&best.snapshot);
        }
    }

    async fn run(&mut self, stop: u64, observer: &mut dyn Observer, pace: &mut dyn Pace) -> Outcome<Pause> {
        let from = self.position();
        let until = Until { position: stop, ..Until::END };
        loop {
            let pause = match from < self.recorded {
                true => self.machine.run(until, observer),
                false => self.machine.run(until, &mut (&mut *observer, &mut self.summary)),
            };
            if pause != Pause::NeedsGpu {
                return Ok(pause);
            }
            if let Err(interruption) = pace.serve_gpu(&mut *self.machine).await {
                // It stands between two positions, where nothing else may find it.
                if let Some(safe) = latest(&self.checkpoints, &self.nearby, from) {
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
        (self.recorded, self.recorded_cycles) = (self.position(), self.machine.cycles());
        if self.recorded >= self.next_checkpoint {
            self.add_checkpoint();
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Checkpoint {
        let turn = self.machine.launch().zip(self.machine.next());
        Checkpoint {
            position: self.position(),
            cycles: self.machine.cycles(),
            group: turn.map(|(launch, next)| (launch.index, launch.group_of(next.lanes.first))),
            snapshot: self.machine.snapshot(),
        }
    }

    fn add_checkpoint(&mut self) {
        let before = self.checkpoint_bytes();
        let checkpoint = self.checkpoint();
        self.checkpoints.push(checkpoint);
        // The first holds all the inputs, which says nothing about the next.
        let cost =
            if self.checkpoints.len() == 1 { 0 } else { self.checkpoint_bytes().saturating_sub(before) };
        // There must be room for the next too, so that even the peak is within the budget.
        while self.checkpoints.len() > MOST_CHECKPOINTS
            || (self.checkpoints.len() > 1 && self.checkpoint_bytes() + 2 * cost > self.budget)
        {
            let mut keep = false;
            self.checkpoints.retain(|_| {
                keep = !keep;
                keep
            });
            self.nearby.clear();
            self.interval = self.interval.max(self.recorded / self.checkpoints.len() as u64);
        }
        self.next_checkpoint = self.recorded + self.interval.max((cost / BYTES_PER_TURN) as u64);
    }
}

fn latest<'a>(sorted: &'a [Checkpoint], nearby: &'a [Checkpoint], position: u64) -> Option<&'a Checkpoint> {
    let regular = sorted[..sorted.partition_point(|it| it.position <= position)].last();
    regular.into_iter().chain(nearby.iter().filter(|it| it.position <= position)).max_by_key(|it| it.position)
}
