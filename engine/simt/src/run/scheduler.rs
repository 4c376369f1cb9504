//! Which groups are in progress, which of their gangs runs next, and when none ever can.

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::{LaunchInfo, Order};

use crate::code::kernel::Code;
use crate::run::execute::Interpreter;
use crate::run::gang::{Gang, State};
use crate::run::geometry::{Batch, Geometry};
use crate::run::group_order::GroupOrder;

#[derive(Clone)]
pub struct Scheduler {
    order: Order,
    pub groups: GroupOrder,
    pub groups_begun: u64,
    /// The groups in progress.
    pub batch: Option<Batch>,
    /// Those of the batch. Each batch uses the same ones again.
    pub gangs: Vec<Gang>,
    /// The order in which the gangs run.
    queue: Vec<usize>,
    /// The place in the queue of the gang that runs now.
    running: usize,
    random: fastrand::Rng,
}

impl Scheduler {
    pub fn new(code: &Code, geometry: &Geometry, info: &LaunchInfo, order: Order) -> Self {
        let threads = geometry.threads * geometry.groups_in_batch;
        let gang = |first| Gang::new(code, first, geometry.lanes.min(threads - first));
        let gangs: Vec<Gang> = (0..threads).step_by(geometry.lanes).map(gang).collect();

        // Seed 0 is the reverse order. The others shuffle that again for each round.
        let mut queue: Vec<usize> = (0..gangs.len()).collect();
        let mut seed = 0;
        if let Order::Shuffled { seed: given, .. } = order {
            queue.reverse();
            seed = given;
        }

        Self {
            order,
            groups: GroupOrder::new(info.group_count(), order),
            groups_begun: 0,
            batch: None,
            gangs,
            queue,
            running: 0,
            random: fastrand::Rng::with_seed(seed ^ info.index << 32),
        }
    }

    pub fn set_group_count(&mut self, count: u64) {
        self.groups = GroupOrder::new(count, self.order);
    }

    pub fn is_fast(&self) -> bool {
        self.order == Order::Fastest
    }

    pub fn has_groups_left(&self) -> bool {
        self.groups_begun < self.groups.count
    }

    /// `None` between batches.
    pub fn current(&self) -> Option<&Gang> {
        self.batch.is_some().then(|| &self.gangs[self.queue[self.running]])
    }

    /// A batch must be in progress.
    pub fn current_mut(&mut self) -> &mut Gang {
        &mut self.gangs[self.queue[self.running]]
    }

    pub fn begin_batch(&mut self, interpreter: &mut Interpreter) {
        let geometry = interpreter.geometry;
        let count = (self.groups.count - self.groups_begun).min(geometry.groups_in_batch as u64);
        let batch = geometry.batch(self.groups.group(self.groups_begun), count as usize);
        interpreter.batch = batch;
        self.batch = Some(batch);
        self.groups_begun += count;

        // The last batch may have fewer groups than the gangs have room for.
        let threads = batch.count * geometry.threads;
        for gang in &mut self.gangs {
            gang.restart(geometry.lanes.min(threads - gang.first));
        }
        self.start_round();
        if !self.is_fast() {
            interpreter.observer.group_began(interpreter.clock.position, batch.first);
        }
    }

    fn start_round(&mut self) {
        if matches!(self.order, Order::Shuffled { seed: 1.., .. }) {
            // Not `Rng::shuffle`, whose draws depend on the width of `usize`.
            for last in 1..self.queue.len() {
                self.queue.swap(last, self.random.u32(..=last as u32) as usize);
            }
        }
        let first_ready = self.queue.iter().position(|&index| self.gangs[index].state == State::Ready);
        self.running = first_ready.or_broken("a round starts with a gang that is ready");
    }

    /// Picks the next gang that can run, or ends the batch. The error is a deadlock.
    pub fn advance(&mut self, interpreter: &mut Interpreter, info: &LaunchInfo) -> Result<(), Finding> {
        let can_run = |&place: &usize| match self.gangs[self.queue[place]].state {
            State::Ready => true,
            State::Spinning(changes) => changes != interpreter.memory_changes,
            State::AtCollective | State::Done => false,
        };
        let mut round_robin = (self.running + 1..self.queue.len()).chain(0..=self.running);
        if let Some(next) = round_robin.find(can_run) {
            self.running = next;
            self.current_mut().state = State::Ready;
            return Ok(());
        }

        // A gang that spins has yet to reach any barrier, so none may be passed without it.
        let is_spinning = |gang: &Gang| matches!(gang.state, State::Spinning(_));
        let spinner = self.gangs.iter().position(is_spinning);
        if interpreter.release(&mut self.gangs, spinner.is_none()) {
            self.start_round();
        } else if let Some(spinner) = spinner {
            self.check_deadlock(&self.gangs[spinner], interpreter, info)?;
            // Nobody is held up, so it is a loop without end like any other.
            for gang in self.gangs.iter_mut().filter(|gang| is_spinning(gang)) {
                gang.state = State::Ready;
            }
            self.start_round();
        } else {
            self.batch = None;
            if !self.is_fast() {
                interpreter.observer.group_ended(interpreter.clock.position, interpreter.batch.first);
            }
        }
        Ok(())
    }

    /// It is a deadlock if the spinner holds up a thread that might have ended its wait.
    fn check_deadlock(
        &self,
        spinner: &Gang,
        interpreter: &Interpreter,
        info: &LaunchInfo,
    ) -> Result<(), Finding> {
        let code = interpreter.code;
        let barrier = self.gangs.iter().find_map(|gang| interpreter.fence_of(gang)).map(|fence| fence.span);
        let holds_lanes = |gang: &Gang| gang.waiting.iter().any(|waiting| waiting.pc < code.tail);
        let help = if self.gangs.iter().any(holds_lanes) {
            "threads of a warp run in lockstep, so those that have left the loop, or never entered it, cannot go \
             on until the rest leave it: do the work and release the lock inside the loop"
        } else if barrier.is_some() {
            "the other threads of its group wait at a barrier that it never reaches: write the value before the \
             barrier, and read it after"
        } else if self.has_groups_left() {
            "groups need not run at the same time, so one may never wait for another: split the work into two \
             dispatches"
        } else {
            return Ok(());
        };

        let lane = spinner.active.lowest().or_broken("a gang has an active lane");
        let thread = interpreter.first_thread(spinner) + lane as u64;
        let statement = code.next_statement(spinner.pc);
        let span = statement.map(|index| interpreter.ir.statements[index as usize].span);
        let name = info.thread_name(thread);
        let message =
            format!("thread {name} waits in this loop for a value that no running thread will write");
        Err(Finding::new(Kind::Deadlock, span, message)
            .with_help(help)
            .with_other(barrier)
            .with_moment(Moment { position: interpreter.position(), thread }))
    }
}
