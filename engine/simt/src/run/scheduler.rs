//! Which groups are in progress, which of them runs next, and when none ever can.

use warpscope_base::finding::{Finding, Kind, Moment};
use warpscope_base::invariant::OrBroken;
use warpscope_base::machine::{LaunchInfo, Order};
use warpscope_base::observer::Wait;

use crate::code::kernel::Code;
use crate::run::crew::{Advance, Crew};
use crate::run::execute::Interpreter;
use crate::run::gang::{Gang, OpenLoop, State};
use crate::run::geometry::Geometry;
use crate::run::group_order::GroupOrder;
use crate::run::overlap::{Contact, Overlap};

const SPLIT_THE_WORK: &str = "groups need not run at the same time, so one may never wait for another: split the work into two dispatches";

#[derive(Clone)]
pub struct Scheduler {
    /// That of the groups, unless they overlap, and of each group's gangs.
    order: Order,
    groups: GroupOrder,
    groups_begun: u64,
    /// One for each slot of the launch.
    crews: Vec<Crew>,
    /// The slot that runs now, and whose workgroup memory is the launch's.
    slot: usize,
    overlap: Option<Overlap>,
    /// The views that are workgroup variables.
    workgroup_views: Vec<usize>,
    /// For an order that shuffles the gangs for each round.
    shuffle: Option<fastrand::Rng>,
}

impl Scheduler {
    pub fn new(
        code: &Code,
        geometry: &Geometry,
        info: &LaunchInfo,
        mut order: Order,
        workgroup_views: Vec<usize>,
    ) -> Self {
        let mut overlap = None;
        if let Order::Overlapped { lanes, seed } = order {
            order = Order::Shuffled { lanes, seed: seed.saturating_add(1) };
            if info.resident_groups > 1 {
                overlap = Some(Overlap::new(info.group_count(), info.resident_groups, seed, info.index));
            }
        }

        // Seed 0 is the reverse order. The others shuffle that again for each round.
        let is_reversed = matches!(order, Order::Shuffled { .. });
        let shuffle = match order {
            Order::Shuffled { seed: seed @ 1.., .. } => {
                Some(fastrand::Rng::with_seed(seed ^ info.index << 32))
            }
            _ => None,
        };
        Self {
            order,
            groups: GroupOrder::new(info.group_count(), order),
            groups_begun: 0,
            crews: vec![Crew::new(code, geometry, is_reversed); info.resident_groups as usize],
            slot: 0,
            overlap,
            workgroup_views,
            shuffle,
        }
    }

    pub fn set_group_count(&mut self, count: u64) {
        self.groups = GroupOrder::new(count, self.order);
        if let Some(overlap) = &mut self.overlap {
            overlap.groups = count;
        }
    }

    /// Takes other code than it was made for, before anything has run.
    pub fn fit(&mut self, code: &Code) {
        self.crews.iter_mut().flat_map(|crew| &mut crew.gangs).for_each(|gang| gang.fit(code));
    }

    pub fn is_fast(&self) -> bool {
        self.order == Order::Fastest
    }

    /// The size of a clone.
    pub fn bytes(&self) -> usize {
        self.crews.iter().map(Crew::bytes).sum()
    }

    /// The one that runs now.
    pub fn crew(&self) -> &Crew {
        &self.crews[self.slot]
    }

    pub fn crew_mut(&mut self) -> &mut Crew {
        &mut self.crews[self.slot]
    }

    /// That of a group in progress.
    pub fn crew_of(&self, group: u64) -> Option<&Crew> {
        let holds_group = |crew: &&Crew| {
            crew.batch.is_some_and(|batch| (batch.first..batch.first + batch.count as u64).contains(&group))
        };
        self.crews.iter().find(holds_group)
    }

    /// For a group that is not in progress.
    pub fn has_ended(&self, group: u64) -> bool {
        match &self.overlap {
            Some(overlap) => group < overlap.group_in((group % self.crews.len() as u64) as usize),
            None => self.groups.rank(group).is_some_and(|rank| rank < self.groups_begun),
        }
    }

    /// Whether any group but those that run now has yet to end.
    fn has_other_groups(&self) -> bool {
        let is_other = |(slot, crew): (usize, &Crew)| slot != self.slot && crew.batch.is_some();
        self.groups_begun < self.groups.count || self.crews.iter().enumerate().any(is_other)
    }

    /// Finds work once a batch has ended, or before the first. False if there is none left.
    pub fn go_on(&mut self, interpreter: &mut Interpreter) -> bool {
        if !self.has_other_groups() {
            return false;
        }
        let Some(overlap) = &mut self.overlap else {
            self.begin_batch(self.groups.group(self.groups_begun), interpreter);
            return true;
        };
        // Groups that wait in vain must run too, to find out that they do.
        let slot = overlap.successor(interpreter.watch.storage_changes);
        let slot = slot.or_else(|| self.crews.iter().position(|crew| crew.batch.is_some()));
        self.hand_over(slot.or_broken("a group that has yet to end has a slot"), interpreter);
        true
    }

    fn begin_batch(&mut self, first: u64, interpreter: &mut Interpreter) {
        for &view in &self.workgroup_views {
            interpreter.views[view].words.fill(0);
        }
        let geometry = interpreter.geometry;
        let count = (self.groups.count - self.groups_begun).min(geometry.groups_in_batch as u64);
        interpreter.batch = geometry.batch(first, count as usize);
        self.groups_begun += count;
        self.crews[self.slot].begin(interpreter.batch, geometry, self.shuffle.as_mut());
        if !self.is_fast() {
            interpreter.observer.group_began(interpreter.clock.position, first);
        }
    }

    /// Stalls the group that runs now, if it has not ended, and begins or resumes that of a slot.
    fn hand_over(&mut self, slot: usize, interpreter: &mut Interpreter) {
        let Some(overlap) = &mut self.overlap else { return };
        overlap.enter(slot);
        let group = overlap.group_in(slot);

        let stalled = &mut self.crews[self.slot];
        if stalled.batch.is_some() {
            stalled.forget_polls();
            stalled.parked_memory.resize(interpreter.views.len(), Vec::new());
            for &view in &self.workgroup_views {
                interpreter.views[view].words[..].clone_into(&mut stalled.parked_memory[view]);
            }
        }

        self.slot = slot;
        let resumed = &self.crews[slot];
        let Some(batch) = resumed.batch else { return self.begin_batch(group, interpreter) };
        interpreter.batch = batch;
        for &view in &self.workgroup_views {
            interpreter.views[view].words.copy_from_slice(&resumed.parked_memory[view]);
        }
    }

    /// Where groups overlap, another may run after an atomic, or after a loop has let other gangs run.
    pub fn offer_handover(&mut self, contact: Option<Contact>, interpreter: &mut Interpreter) {
        let Some(overlap) = &mut self.overlap else { return };
        let steps = interpreter.clock.steps;
        let changes = interpreter.watch.storage_changes;
        let slot = match contact {
            Some(contact) => overlap.after_atomic(contact, steps, changes),
            None => overlap.after_poll(steps, changes),
        };
        if let Some(slot) = slot
            && slot != self.slot
        {
            self.hand_over(slot, interpreter);
        }
    }

    /// Picks the next gang that can run, after one has ended or yielded. `contact` is the atomic that it ran last,
    /// if that has ended its group's slice. The error is a deadlock.
    pub fn advance(
        &mut self,
        contact: Option<Contact>,
        interpreter: &mut Interpreter,
        info: &LaunchInfo,
    ) -> Result<(), Finding> {
        let has_looped = self.crew_mut().current_mut().state == State::Ready;
        match self.crews[self.slot].advance(interpreter, self.shuffle.as_mut()) {
            Advance::Running if contact.is_some() || has_looped => self.offer_handover(contact, interpreter),
            Advance::Running => {}
            Advance::Spinning(spinner) => self.after_spin(spinner, interpreter, info)?,
            Advance::Polling(poller) => self.after_polls(poller, interpreter, info)?,
            Advance::Ended => self.end_batch(interpreter),
        }
        Ok(())
    }

    fn end_batch(&mut self, interpreter: &mut Interpreter) {
        if let Some(overlap) = &mut self.overlap {
            overlap.end_group();
        }
        if !self.is_fast() {
            interpreter.observer.group_ended(interpreter.clock.position, interpreter.batch.first);
        }
    }

    fn after_spin(
        &mut self,
        spinner: usize,
        interpreter: &mut Interpreter,
        info: &LaunchInfo,
    ) -> Result<(), Finding> {
        let successor = self.begin_wait(interpreter);
        if successor.is_none() {
            self.check_deadlock(&self.crew().gangs[spinner], interpreter, info)?;
        }
        // Without a successor nobody is held up, so it is a loop without end like any other.
        self.crews[self.slot].wake_spinners(self.shuffle.as_mut());
        if let Some(slot) = successor {
            self.hand_over(slot, interpreter);
        }
        Ok(())
    }

    fn after_polls(
        &mut self,
        poller: usize,
        interpreter: &mut Interpreter,
        info: &LaunchInfo,
    ) -> Result<(), Finding> {
        if let Some(slot) = self.begin_wait(interpreter) {
            self.hand_over(slot, interpreter);
        } else if self.has_other_groups() {
            let poller = &self.crew().gangs[poller];
            let start = poller.polling_loop().map_or(poller.pc, |open| open.start);
            return Err(deadlock(poller, start, interpreter, info).with_help(SPLIT_THE_WORK));
        } else {
            self.crew_mut().forget_polls();
        }
        Ok(())
    }

    /// Announces that the group waits, if that is for an atomic in storage. Gives the slot to run meanwhile.
    fn begin_wait(&mut self, interpreter: &mut Interpreter) -> Option<usize> {
        let mut loops = self.crew().gangs.iter().filter_map(Gang::polling_loop);
        if let Some(wait) = loops.find_map(|open| wait_in(open, interpreter)) {
            interpreter.observer.group_waits(&wait);
        }
        let overlap = self.overlap.as_mut()?;
        overlap.wait(interpreter.watch.storage_changes);
        overlap.successor(interpreter.watch.storage_changes)
    }

    /// It is a deadlock if the spinner holds up a thread that might have ended its wait.
    fn check_deadlock(
        &self,
        spinner: &Gang,
        interpreter: &Interpreter,
        info: &LaunchInfo,
    ) -> Result<(), Finding> {
        let gangs = &self.crew().gangs;
        let barrier = gangs.iter().find_map(|gang| interpreter.fence_of(gang)).map(|fence| fence.span);
        let holds_lanes = |gang: &Gang| gang.waiting.iter().any(|waiting| waiting.pc < interpreter.code.tail);
        let help = if gangs.iter().any(holds_lanes) {
            "threads of a warp run in lockstep, so those that have left the loop, or never entered it, cannot go \
             on until the rest leave it: do the work and release the lock inside the loop"
        } else if barrier.is_some() {
            "the other threads of its group wait at a barrier that it never reaches: write the value before the \
             barrier, and read it after"
        } else if self.has_other_groups() {
            SPLIT_THE_WORK
        } else {
            return Ok(());
        };
        Err(deadlock(spinner, spinner.pc, interpreter, info).with_help(help).with_other(barrier))
    }
}

/// Its place is the poll, as the function that holds the loop has it.
fn wait_in(open: &OpenLoop, interpreter: &Interpreter) -> Option<Wait> {
    let ir = interpreter.ir;
    let call_of = |statement: u32| &ir.calls[ir.statements[statement as usize].call as usize];
    let depth = call_of(interpreter.code.next_statement(open.start)?).depth;
    let mut callers = std::iter::successors(open.cycle.poll, |&statement| call_of(statement).caller);
    let statement = callers.find(|&statement| call_of(statement).depth <= depth)?;
    Some(Wait {
        span: ir.statements[statement as usize].span,
        group: interpreter.batch.first,
        since: open.cycle.since(),
    })
}

/// `start` is the address at which the gang's loop starts.
fn deadlock(gang: &Gang, start: u32, interpreter: &Interpreter, info: &LaunchInfo) -> Finding {
    let lane = gang.active.lowest().or_broken("a gang has an active lane");
    let thread = interpreter.first_thread(gang) + lane as u64;
    let statement = interpreter.code.next_statement(start);
    let span = statement.map(|index| interpreter.ir.statements[index as usize].span);
    let name = info.thread_name(thread);
    let message = format!("thread {name} waits in this loop for a value that no running thread will write");
    Finding::new(Kind::Deadlock, span, message)
        .with_moment(Moment { position: interpreter.position(), thread })
}
