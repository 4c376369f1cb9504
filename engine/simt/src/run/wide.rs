//! The instructions on scalars of 64 bits, a lane at a time.

use warpscope_base::layout::Scalar;

use crate::code::op::Atomic;
use crate::code::wide::{Pair, WideMap};
use crate::run::address::{Purpose, WORD_SHIFT};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::registers::{Lanewise, Registers};

/// A [`Pair`] to read a lane at a time.
#[derive(Clone, Copy)]
pub struct WideLanes<'a>([Lanewise<'a>; 2]);

impl WideLanes<'_> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u64 {
        let Self([low, high]) = self;
        u64::from(low.get(lane)) | u64::from(high.get(lane)) << 32
    }
}

impl Registers {
    #[inline]
    pub fn wide_lanes(&self, pair: Pair) -> WideLanes<'_> {
        WideLanes(pair.map(|reg| self.lanewise(reg)))
    }

    /// From a row of low words and then one of high words.
    fn overwrite_pair(&mut self, pair: Pair, rows: &[u32]) {
        for (reg, row) in pair.into_iter().zip(rows.chunks(rows.len() / 2)) {
            self.overwrite_lanes(reg)[..row.len()].copy_from_slice(row);
        }
    }
}

/// Into a row of low words and then one of high words.
#[inline(always)]
fn set_lane(rows: &mut [u32], lane: usize, bits: u64) {
    rows[lane] = bits as u32;
    rows[rows.len() / 2 + lane] = (bits >> 32) as u32;
}

impl Interpreter<'_> {
    #[inline(never)]
    pub fn map_wide(&mut self, gang: &mut Gang, map: &WideMap) {
        let registers = &mut gang.registers;
        let [a, b, c] = map.from.map(|pair| registers.wide_lanes(pair));
        let result_of = |lane| map.function.apply([a.get(lane), b.get(lane), c.get(lane)]);
        if map.from.as_flattened().iter().all(|&reg| registers.uniform(reg).is_some()) {
            let result = result_of(0);
            registers.set_uniform(map.to[0], result as u32);
            registers.set_uniform(map.to[1], (result >> 32) as u32);
            return;
        }

        self.scratch.resize(2 * gang.lanes, 0);
        gang.active.each(|lane| set_lane(&mut self.scratch, lane, result_of(lane)));
        registers.overwrite_pair(map.to, &self.scratch);
    }

    /// Lanes go from the lowest up, as for a word.
    #[inline(never)]
    pub fn atomic_wide(&mut self, gang: &mut Gang, atomic: &Atomic<Pair>) {
        let located = self.locate_in(gang, atomic.resource, &atomic.address, WORD_SHIFT, Purpose::Store);
        let lanes = located.lanes(&gang.active);
        let view = &mut self.views[self.bound[atomic.resource as usize].view];
        let values = gang.registers.wide_lanes(atomic.value);
        let expected = atomic.expected.map(|pair| gang.registers.wide_lanes(pair));

        let width = gang.lanes;
        self.scratch.clear();
        self.scratch.resize(5 * width, 0);
        let (old_values, rest) = self.scratch.split_at_mut(2 * width);
        let (new_values, byte_addresses) = rest.split_at_mut(2 * width);
        lanes.each(|lane| {
            let word = located.address(&self.addresses, lane);
            let byte = word << WORD_SHIFT;
            let old = Scalar::U64.load(view.words, byte);
            let is_expected = expected.is_none_or(|expected| expected.get(lane) == old);
            let new = if is_expected { atomic.function.apply_wide([values.get(lane), old, 0]) } else { old };
            Scalar::U64.store(view.words, byte, new);
            // It is aligned, so both of its words lie on one page.
            view.touch(word as usize);
            self.memory_changes += u64::from(new != old);
            set_lane(old_values, lane, old);
            set_lane(new_values, lane, new);
            byte_addresses[lane] = byte;
        });

        if let Some(old) = atomic.old {
            gang.registers.overwrite_pair(old, old_values);
        }
        if self.interest.accesses && !lanes.is_empty() {
            self.announce_atomic(gang, atomic, lanes, 2);
        }
    }
}
