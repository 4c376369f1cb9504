//! A gang: threads that run in lockstep, one in each lane, and how they diverge and reconverge.
//!
//! Lanes that jump ahead wait at their target. The gang always runs those that are furthest behind, so
//! lanes reconverge at the first place that they all pass.
//!
//! A wide gang also compacts its lanes. Once most have left a loop, the rest swap places so that they lie side by
//! side and whole blocks can be skipped. The swaps are undone when the loop ends.

use std::rc::Rc;

use crate::code::kernel::Code;
use crate::code::op::{Loop, Reg};
use crate::run::cycle::Cycle;
use crate::run::mask::{BLOCK_LANES, LaneBits, MOST_BLOCKS, Mask};
use crate::run::registers::Registers;
use crate::run::suspects::Marks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// Before a barrier or a subgroup operation, which needs other gangs.
    AtCollective,
    /// In a loop that cannot end until the count of changes to memory is no longer this.
    Spinning(u64),
    Done,
}

/// Lanes that have jumped ahead, to the `Join` at `pc`.
#[derive(Clone)]
pub struct Waiting {
    pub pc: u32,
    pub lanes: Mask,
}

#[derive(Clone)]
pub struct OpenLoop {
    pub start: u32,
    pub info: Rc<Loop>,
    pub iterations: u64,
    /// The iteration from which compacting its lanes is worth the cost.
    next_compaction: u64,
    /// How many of the gang's swaps are older than it.
    swaps_before: usize,
    /// A hash of its state when last looked at.
    pub fingerprint: u64,
    /// For one that polls storage.
    pub cycle: Cycle,
}

/// Two lanes whose threads changed places.
type Swap = (u16, u16);

#[derive(Clone)]
pub struct Gang {
    /// The index in the batch of its first lane's thread.
    pub first: usize,
    pub lanes: usize,
    pub state: State,
    /// The address of the active lanes' next instruction.
    pub pc: u32,
    /// Never empty.
    pub active: Mask,
    /// The reconvergence stack: the furthest ahead first.
    pub waiting: Vec<Waiting>,
    /// Those that the active lanes are in, outermost first.
    pub loops: Vec<OpenLoop>,
    /// Those made in the open loops, oldest first.
    swaps: Vec<Swap>,
    pub registers: Registers,
    /// On the suspect values among them.
    pub marks: Marks,
    /// The last statement begun.
    pub statement: Option<u32>,
}

impl Gang {
    pub fn new(code: &Code, first: usize, lanes: usize) -> Self {
        Self {
            first,
            lanes,
            state: State::Done,
            pc: 0,
            active: Mask::EMPTY,
            waiting: Vec::new(),
            loops: Vec::new(),
            swaps: Vec::new(),
            registers: Registers::new(code, lanes),
            marks: Marks::default(),
            statement: None,
        }
    }

    /// Gives a gang that has not yet run the registers of other code.
    pub fn fit(&mut self, code: &Code) {
        self.registers = Registers::new(code, self.lanes);
    }

    /// With no more lanes than it was made for.
    pub fn restart(&mut self, lanes: usize) {
        self.lanes = lanes;
        self.active = Mask::first(lanes);
        self.state = State::Ready;
        self.pc = 0;
        self.statement = None;
        self.marks.clear();
    }

    /// The size of a clone.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.waiting) + self.registers.bytes() + self.marks.bytes()
    }

    pub fn is_spinning(&self) -> bool {
        matches!(self.state, State::Spinning(_))
    }

    /// The loop in which it polls storage, and keeps coming round to the same state.
    pub fn fruitless_loop(&self) -> Option<&OpenLoop> {
        self.loops.iter().find(|open| open.cycle.is_fruitless())
    }

    /// The loop that it cannot leave by itself, however that was noticed.
    pub fn polling_loop(&self) -> Option<&OpenLoop> {
        if self.is_spinning() { self.loops.last() } else { self.fruitless_loop() }
    }

    /// Whether a lane that is not active waits at or before this address.
    #[inline(always)]
    pub fn has_waiting_by(&self, address: u32) -> bool {
        self.waiting.last().is_some_and(|waiting| waiting.pc <= address)
    }

    /// Where a lane waits, if it is masked off.
    pub fn waiting_address(&self, lane: usize) -> Option<u32> {
        self.waiting.iter().find(|waiting| waiting.lanes.contains(lane)).map(|waiting| waiting.pc)
    }

    /// The index of the lanes that wait at an address, which may be none yet.
    #[inline]
    fn waiting_at(&mut self, pc: u32) -> usize {
        let index = self.waiting.iter().rposition(|waiting| waiting.pc > pc).map_or(0, |ahead| ahead + 1);
        if self.waiting.get(index).is_none_or(|waiting| waiting.pc != pc) {
            self.waiting.insert(index, Waiting { pc, lanes: Mask::EMPTY });
        }
        index
    }

    /// Has some of the active lanes wait at a `Join`.
    pub fn park(&mut self, target: u32, chosen: &LaneBits) {
        let index = self.waiting_at(target);
        self.active.transfer(chosen, &mut self.waiting[index].lanes);
    }

    /// Sends all the active lanes to a `Join`.
    #[inline]
    pub fn jump(&mut self, target: u32) {
        self.pc = target;
        // Lanes that the jump overtakes run first.
        if let Some(&Waiting { pc: behind, .. }) = self.waiting.last()
            && behind < target
        {
            self.park(target, &[u16::MAX; MOST_BLOCKS]);
            self.join(behind);
            self.pc = behind;
        }
        while self.loops.last().is_some_and(|open| open.info.end < self.pc) {
            self.leave_loop();
        }
    }

    /// Makes the lanes that wait at this address active again.
    #[inline]
    pub fn join(&mut self, pc: u32) {
        if let Some(waiting) = self.waiting.last()
            && waiting.pc == pc
        {
            self.active.merge(&waiting.lanes);
            self.waiting.truncate(self.waiting.len() - 1);
        }
    }

    pub fn enter_loop(&mut self, start: u32, info: &Rc<Loop>) {
        self.loops.push(OpenLoop {
            start,
            info: info.clone(),
            iterations: 0,
            next_compaction: compaction_interval(start, info),
            swaps_before: self.swaps.len(),
            fingerprint: 0,
            cycle: Cycle::default(),
        });
    }

    /// Puts the lanes back where they were when the innermost loop began.
    fn leave_loop(&mut self) {
        let Some(open) = self.loops.pop() else { return };
        if open.swaps_before < self.swaps.len()
            && let Some(carried) = &open.info.carried
        {
            self.swaps[open.swaps_before..].reverse();
            self.apply_swaps(open.swaps_before, carried);
            self.swaps.truncate(open.swaps_before);
        }
    }

    #[inline]
    pub fn compact_if_sparse(&mut self) {
        // Sparse is half as many blocks again as the lanes need, and one more.
        let blocks_needed = self.active.count().div_ceil(BLOCK_LANES as u32);
        let is_sparse = self.active.block_count() * 2 > blocks_needed * 3 + 2;
        if is_sparse
            && let Some(open) = self.loops.last_mut()
            && open.iterations >= open.next_compaction
        {
            open.next_compaction = open.iterations + compaction_interval(open.start, &open.info);
            let info = open.info.clone();
            if let Some(carried) = &info.carried {
                self.compact(carried);
            }
        }
    }

    /// Moves the `n` active threads into the first `n` lanes: each stray beyond them swaps with a hole among them.
    fn compact(&mut self, carried: &[Reg]) {
        let mut holes = Mask::first(self.active.count() as usize);
        let mut strays = self.active.clone();
        strays.split(|block| holes.block(block));
        holes.split(|block| self.active.block(block));

        let first_new = self.swaps.len();
        holes.each(|hole| self.swaps.push((hole as u16, 0)));
        let mut unpaired = self.swaps[first_new..].iter_mut();
        strays.each(|stray| {
            if let Some((_, partner)) = unpaired.next() {
                *partner = stray as u16;
            }
        });
        self.apply_swaps(first_new, carried);
    }

    /// Makes the swaps from `first` on. Registers that the loop does not name stay put: nothing reads them until
    /// the swaps are undone.
    fn apply_swaps(&mut self, first: usize, carried: &[Reg]) {
        let swaps = &self.swaps[first..];
        let pairs = || swaps.iter().map(|&(a, b)| (usize::from(a), usize::from(b)));
        for &reg in carried {
            self.marks.swap_lanes(reg, pairs());
            if self.registers.uniform(reg).is_none() {
                let row = self.registers.overwrite_lanes(reg);
                pairs().for_each(|(a, b)| row.swap(a, b));
            }
        }
        self.active.swap_lanes(pairs());
        for waiting in &mut self.waiting {
            waiting.lanes.swap_lanes(pairs());
        }
    }

    /// The lane in which the thread now in `lane` started.
    pub fn original_lane(&self, lane: usize) -> usize {
        let mut lane = lane as u16;
        for &(a, b) in self.swaps.iter().rev() {
            if lane == a {
                lane = b;
            } else if lane == b {
                lane = a;
            }
        }
        lane.into()
    }

    /// Appends a register's row, with each thread's word in the lane in which it started.
    pub fn append_by_thread(&mut self, reg: Reg, rows: &mut Vec<u32>) {
        let start = rows.len();
        rows.extend(&self.registers.filled(reg)[..self.lanes]);
        for &(a, b) in self.swaps.iter().rev() {
            rows[start..].swap(a.into(), b.into());
        }
    }

    /// A key that orders gangs as lockstep would: by the iteration of each loop, and then by address.
    pub fn progress(&self) -> impl Iterator<Item = (u32, u64)> {
        self.loops.iter().map(|open| (open.start, open.iterations)).chain([(self.pc, 0)])
    }
}

/// Iterations in which a loop does several times the work of compacting its lanes.
fn compaction_interval(start: u32, info: &Loop) -> u64 {
    let Some(carried) = &info.carried else { return u64::MAX };
    let compaction_cost = (carried.len() as u64 + 3) * 16;
    let iteration_cost = u64::from(info.end - start);
    1 + compaction_cost / iteration_cost
}
