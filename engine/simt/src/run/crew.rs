//! The gangs of one batch of groups: which of them runs next, and when none of them can get anywhere.

use std::hash::{DefaultHasher, Hash, Hasher};

use warpscope_base::invariant::OrBroken;

use crate::code::kernel::Code;
use crate::run::execute::Interpreter;
use crate::run::gang::{Gang, OpenLoop, State};
use crate::run::geometry::{Batch, Geometry};

/// What came of looking for the next gang.
pub enum Advance {
    Running,
    /// The gang with this index spins, and no other can run.
    Spinning(usize),
    /// The gang with this index polls storage, and the others only go round with it or wait for it.
    Polling(usize),
    Ended,
}

#[derive(Clone)]
pub struct Crew {
    /// The groups in progress.
    pub batch: Option<Batch>,
    /// Each batch uses the same ones again.
    pub gangs: Vec<Gang>,
    /// The order in which the gangs run.
    queue: Vec<usize>,
    /// The place in the queue of the gang that runs now.
    running: usize,
    /// Its workgroup variables, by view, while another crew has the launch's.
    pub parked_memory: Vec<Vec<u32>>,
    /// A hash of its loops, from when they last all seemed to go round in vain.
    last_standstill: Option<u64>,
}

impl Crew {
    pub fn new(code: &Code, geometry: &Geometry, is_reversed: bool) -> Self {
        let threads = geometry.threads * geometry.groups_in_batch;
        let gang = |first| Gang::new(code, first, geometry.lanes.min(threads - first));
        let gangs: Vec<Gang> = (0..threads).step_by(geometry.lanes).map(gang).collect();
        let mut queue: Vec<usize> = (0..gangs.len()).collect();
        if is_reversed {
            queue.reverse();
        }
        Self { batch: None, gangs, queue, running: 0, parked_memory: Vec::new(), last_standstill: None }
    }

    /// The size of a clone.
    pub fn bytes(&self) -> usize {
        let parked: usize = self.parked_memory.iter().map(|words| words.len() * 4).sum();
        self.gangs.iter().map(Gang::bytes).sum::<usize>() + parked
    }

    /// `None` between batches.
    pub fn current(&self) -> Option<&Gang> {
        self.batch.is_some().then(|| &self.gangs[self.queue[self.running]])
    }

    /// A batch must be in progress.
    pub fn current_mut(&mut self) -> &mut Gang {
        &mut self.gangs[self.queue[self.running]]
    }

    /// `shuffle` is for an order that shuffles the gangs for each round, here and below.
    pub fn begin(&mut self, batch: Batch, geometry: &Geometry, shuffle: Option<&mut fastrand::Rng>) {
        self.batch = Some(batch);
        // The last batch may have fewer groups than the gangs have room for.
        let threads = batch.count * geometry.threads;
        for gang in &mut self.gangs {
            gang.restart(geometry.lanes.min(threads - gang.first));
        }
        self.start_round(shuffle);
    }

    fn start_round(&mut self, shuffle: Option<&mut fastrand::Rng>) {
        if let Some(random) = shuffle {
            // Not `Rng::shuffle`, whose draws depend on the width of `usize`.
            for last in 1..self.queue.len() {
                self.queue.swap(last, random.u32(..=last as u32) as usize);
            }
        }
        let first_ready = self.queue.iter().position(|&index| self.gangs[index].state == State::Ready);
        self.running = first_ready.or_broken("a round starts with a gang that is ready");
    }

    /// Picks the next gang that can run, or ends the batch.
    pub fn advance(&mut self, interpreter: &mut Interpreter, shuffle: Option<&mut fastrand::Rng>) -> Advance {
        let poller = if interpreter.watch.is_on { self.confirmed_poller(interpreter) } else { None };
        let running = poller.map_or(Advance::Running, Advance::Polling);

        let can_run = |&place: &usize| match self.gangs[self.queue[place]].state {
            State::Ready => true,
            State::Spinning(changes) => changes != interpreter.memory_changes,
            State::AtCollective | State::Done => false,
        };
        let mut round_robin = (self.running + 1..self.queue.len()).chain(0..=self.running);
        if let Some(next) = round_robin.find(can_run) {
            self.running = next;
            self.current_mut().state = State::Ready;
            return running;
        }

        // A gang that spins has yet to reach any barrier, so none may be passed without it.
        let spinner = self.gangs.iter().position(Gang::is_spinning);
        if interpreter.release(&mut self.gangs, spinner.is_none()) {
            self.start_round(shuffle);
            return running;
        }
        if let Some(spinner) = spinner {
            return Advance::Spinning(spinner);
        }
        self.batch = None;
        Advance::Ended
    }

    /// Lets the gangs that spin go round again.
    pub fn wake_spinners(&mut self, shuffle: Option<&mut fastrand::Rng>) {
        for gang in self.gangs.iter_mut().filter(|gang| gang.is_spinning()) {
            gang.state = State::Ready;
        }
        self.start_round(shuffle);
    }

    /// What its loops did so far says nothing once another group has changed what they read.
    pub fn forget_polls(&mut self) {
        self.last_standstill = None;
        self.recount_polls();
    }

    fn recount_polls(&mut self) {
        for open in self.gangs.iter_mut().flat_map(|gang| &mut gang.loops) {
            open.cycle.recount();
        }
    }

    /// A gang may have polled in vain before another of its group wrote what it waits for. So a standstill counts
    /// only once every gang has gone round again, and come to the same one.
    fn confirmed_poller(&mut self, interpreter: &Interpreter) -> Option<usize> {
        let standstill = self.standstill(interpreter)?;
        let polls = |gang: &Gang| gang.fruitless_loop().is_some_and(|open| open.cycle.poll.is_some());
        let poller = self.gangs.iter().position(polls)?;
        if self.last_standstill.replace(standstill) == Some(standstill) {
            return Some(poller);
        }
        self.recount_polls();
        None
    }

    /// A hash of the gangs' loops, if each gang goes round one in vain or is held up by those that do.
    fn standstill(&self, interpreter: &Interpreter) -> Option<u64> {
        let fruitless = self.current()?.fruitless_loop()?;
        let is_that_loop = |open: &OpenLoop| open.start == fruitless.start;
        let is_held_up = |gang: &Gang| match gang.state {
            State::Ready => false,
            State::AtCollective => {
                interpreter.fence_of(gang).is_some() && !gang.loops.iter().any(is_that_loop)
            }
            State::Spinning(changes) => changes == interpreter.memory_changes,
            State::Done => true,
        };

        let mut hasher = DefaultHasher::new();
        for gang in &self.gangs {
            match gang.fruitless_loop() {
                Some(open) => open.cycle.since().hash(&mut hasher),
                None if is_held_up(gang) => gang.pc.hash(&mut hasher),
                None => return None,
            }
        }
        Some(hasher.finish())
    }
}
