//! Threads that run in lockstep, and how they part and meet again.
//!
//! Lanes that jump ahead wait at their target. The cursor always runs those that are furthest behind, so
//! lanes meet at the first place that they all pass.

use std::rc::Rc;

use crate::code::kernel::Code;
use crate::code::op::{Loop, Reg};
use crate::run::mask::{BLOCK_LANES, Chosen, MOST_BLOCKS, Mask};
use crate::run::registers::Registers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    /// Before a barrier or a subgroup operation, which needs other cursors.
    Meeting,
    /// In a loop that cannot end until memory has changed more often than this.
    Spinning(u64),
    Done,
}

#[derive(Clone)]
pub struct Waiting {
    pub at: u32,
    pub lanes: Mask,
}

#[derive(Clone)]
pub struct OpenLoop {
    pub start: u32,
    pub it: Rc<Loop>,
    pub turns: u64,
    /// The turn from which gathering its lanes is worth the cost.
    next_gathering: u64,
    /// How many of the cursor's swaps are older than it.
    swaps_before: usize,
    /// A hash of its state when last looked at.
    pub fingerprint: u64,
}

#[derive(Clone)]
pub struct Cursor {
    /// The local index of its first lane.
    pub first: usize,
    pub lanes: usize,
    pub state: State,
    pub at: u32,
    /// Never empty.
    pub active: Mask,
    /// The furthest ahead first.
    pub waiting: Vec<Waiting>,
    /// Those that the active lanes are in, outermost first.
    pub loops: Vec<OpenLoop>,
    /// Pairs of lanes that changed places in the open loops, oldest first.
    swaps: Vec<(u16, u16)>,
    pub registers: Registers,
    /// The last statement begun.
    pub statement: Option<u32>,
}

impl Cursor {
    pub fn new(code: &Code, first: usize, lanes: usize) -> Self {
        Self {
            first,
            lanes,
            state: State::Done,
            at: 0,
            active: Mask::EMPTY,
            waiting: Vec::new(),
            loops: Vec::new(),
            swaps: Vec::new(),
            registers: Registers::new(code, lanes),
            statement: None,
        }
    }

    /// With no more lanes than it was made for.
    pub fn restart(&mut self, lanes: usize) {
        (self.lanes, self.active, self.state) = (lanes, Mask::first(lanes), State::Ready);
        (self.at, self.statement) = (0, None);
    }

    /// Whether a lane that is not active waits at or before this address.
    #[inline(always)]
    pub fn has_waiting_by(&self, address: u32) -> bool {
        self.waiting.last().is_some_and(|waiting| waiting.at <= address)
    }

    /// The index of the lanes that wait at an address, which may be none yet.
    #[inline]
    fn waiting_at(&mut self, at: u32) -> usize {
        let index = self.waiting.iter().rposition(|waiting| waiting.at > at).map_or(0, |index| index + 1);
        if self.waiting.get(index).is_none_or(|waiting| waiting.at != at) {
            self.waiting.insert(index, Waiting { at, lanes: Mask::EMPTY });
        }
        index
    }

    /// Has some of the active lanes wait at a `Join`.
    pub fn park(&mut self, target: u32, chosen: &Chosen) {
        let index = self.waiting_at(target);
        self.active.transfer(chosen, &mut self.waiting[index].lanes);
    }

    /// Sends all the active lanes to a `Join`.
    #[inline]
    pub fn jump(&mut self, target: u32) {
        self.at = target;
        if let Some(behind) = self.waiting.last().map(|waiting| waiting.at).filter(|&at| at < target) {
            self.park(target, &[u16::MAX; MOST_BLOCKS]);
            self.join(behind);
            self.at = behind;
        }
        while self.loops.last().is_some_and(|open| open.it.end < self.at) {
            self.leave_loop();
        }
    }

    #[inline]
    pub fn join(&mut self, at: u32) {
        if let Some(waiting) = self.waiting.last().filter(|waiting| waiting.at == at) {
            self.active.merge(&waiting.lanes);
            self.waiting.truncate(self.waiting.len() - 1);
        }
    }

    pub fn enter_loop(&mut self, start: u32, it: &Rc<Loop>) {
        let (next_gathering, swaps_before) = (gathering_interval(start, it), self.swaps.len());
        self.loops.push(OpenLoop {
            start,
            it: it.clone(),
            turns: 0,
            next_gathering,
            swaps_before,
            fingerprint: 0,
        });
    }

    fn leave_loop(&mut self) {
        let Some(open) = self.loops.pop().filter(|open| open.swaps_before < self.swaps.len()) else { return };
        let mut swaps = std::mem::take(&mut self.swaps);
        swaps[open.swaps_before..].reverse();
        self.swap(&swaps[open.swaps_before..], open.it.carried.as_deref().unwrap_or_default());
        swaps.truncate(open.swaps_before);
        self.swaps = swaps;
    }

    /// Once most lanes have left a loop, moves the rest side by side until it ends, to spare whole blocks.
    #[inline]
    pub fn gather_if_sparse(&mut self) {
        let needed = self.active.count().div_ceil(BLOCK_LANES as u32);
        if self.active.block_count() * 2 > needed * 3 + 2
            && let Some(open) = self.loops.last_mut().filter(|open| open.turns >= open.next_gathering)
        {
            open.next_gathering = open.turns + gathering_interval(open.start, &open.it);
            let it = open.it.clone();
            self.gather(it.carried.as_deref().unwrap_or_default());
        }
    }

    fn gather(&mut self, carried: &[Reg]) {
        let mut holes = Mask::first(self.active.count() as usize);
        let mut strays = self.active.clone();
        strays.split(|block| holes.block(block));
        holes.split(|block| self.active.block(block));
        let mut swaps = std::mem::take(&mut self.swaps);
        let start = swaps.len();
        holes.each(|hole| swaps.push((hole as u16, 0)));
        let mut next = swaps[start..].iter_mut();
        strays.each(|stray| next.next().into_iter().for_each(|pair| pair.1 = stray as u16));
        self.swap(&swaps[start..], carried);
        self.swaps = swaps;
    }

    fn swap(&mut self, pairs: &[(u16, u16)], carried: &[Reg]) {
        let pairs = || pairs.iter().map(|&(a, b)| (usize::from(a), usize::from(b)));
        for &reg in carried {
            if self.registers.same(reg).is_none() {
                let row = self.registers.overwrite_lanes(reg);
                pairs().for_each(|(a, b)| row.swap(a, b));
            }
        }
        self.active.swap_lanes(pairs());
        self.waiting.iter_mut().for_each(|waiting| waiting.lanes.swap_lanes(pairs()));
    }

    /// The lane in which the thread now in `lane` started.
    pub fn origin(&self, lane: usize) -> usize {
        let undo = |lane, &(a, b): &(u16, u16)| {
            if lane == a {
                b
            } else if lane == b {
                a
            } else {
                lane
            }
        };
        self.swaps.iter().rev().fold(lane as u16, undo).into()
    }

    /// Orders cursors as lockstep would: by the turn of each loop, and then by address.
    pub fn progress(&self) -> impl Iterator<Item = (u32, u64)> {
        self.loops.iter().map(|open| (open.start, open.turns)).chain([(self.at, 0)])
    }
}

/// Turns in which a loop does several times the work of gathering its lanes.
fn gathering_interval(start: u32, it: &Loop) -> u64 {
    let Some(carried) = &it.carried else { return u64::MAX };
    1 + (carried.len() as u64 + 3) * 16 / u64::from(it.end - start)
}
