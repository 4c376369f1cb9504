//! Atomic read-modify-write operations. Lanes go one at a time, from the lowest up.

use warpscope_base::observer::{Access, AccessKind, Lanes};

use crate::code::function::Function;
use crate::code::op::Atomic;
use crate::run::address::{Purpose, WORD_SHIFT};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;

impl Interpreter<'_> {
    #[inline(never)]
    pub fn atomic(&mut self, gang: &mut Gang, atomic: &Atomic) {
        let located = self.locate_in(gang, atomic.resource, &atomic.address, WORD_SHIFT, Purpose::Store);
        let lanes = located.lanes(&gang.active);
        let view = &mut self.views[self.bound[atomic.resource as usize].view];
        let values = gang.registers.lanewise(atomic.value);
        let addresses = &*self.addresses;
        if view.tracks_changes() {
            lanes.each(|lane| view.touch(located.address(addresses, lane) as usize));
        }

        // The commonest case, a count or a histogram. A wide gang has no observer and no spinner to tell.
        if self.geometry.is_wide && atomic.function == Function::Add && atomic.old.is_none() {
            lanes.each(|lane| {
                if let Some(word) = view.words.get_mut(located.address(addresses, lane) as usize) {
                    *word = word.wrapping_add(values.get(lane));
                }
            });
            return;
        }

        let width = gang.lanes;
        self.scratch.clear();
        self.scratch.resize(3 * width, 0);
        let (old_values, rest) = self.scratch.split_at_mut(width);
        let (new_values, byte_addresses) = rest.split_at_mut(width);
        let expected = atomic.expected.map(|reg| gang.registers.lanewise(reg));
        // A macro, so that `Add` gets a loop of its own with no dispatch inside.
        macro_rules! update {
            ($function:expr) => {
                lanes.each(|lane| {
                    let address = located.address(addresses, lane);
                    let Some(word) = view.words.get_mut(address as usize) else { return };
                    let old = *word;
                    if expected.is_none_or(|expected| expected.get(lane) == old) {
                        *word = $function.apply([values.get(lane), old, 0]);
                    }
                    self.memory_changes += u64::from(*word != old);
                    old_values[lane] = old;
                    new_values[lane] = *word;
                    byte_addresses[lane] = address << WORD_SHIFT;
                })
            };
        }
        match atomic.function {
            Function::Add => update!(Function::Add),
            function => update!(function),
        }

        if let Some(old) = atomic.old {
            gang.registers.overwrite_lanes(old)[..width].copy_from_slice(old_values);
        }
        if self.interest.arithmetic && atomic.function == Function::AddF {
            self.check_atomic_sum(gang, atomic, lanes);
        }
        if self.interest.accesses && !lanes.is_empty() && !self.announce_packed_store(gang, atomic, lanes) {
            self.announce_atomic(gang, atomic, lanes, 1);
        }
    }

    /// The scratch holds `words` rows of old values, as many of new values, and a row of byte addresses.
    #[inline]
    pub fn announce_atomic<Held>(&mut self, gang: &Gang, atomic: &Atomic<Held>, lanes: &Mask, words: usize) {
        let Some(span) = atomic.address.span else { return };
        let Some(region) = self.bound[atomic.resource as usize].region else { return };
        let (values, addresses) = self.scratch[words * gang.lanes..].split_at(words * gang.lanes);
        self.observer.access(&Access {
            position: self.position(),
            span,
            region,
            kind: AccessKind::AtomicUpdate { result_used: atomic.old.is_some() },
            lanes: Lanes { first: self.first_thread(gang), mask: lanes.warp_bits() },
            addresses,
            size: 4 * words as u32,
            values,
            whole_vector: None,
        });
    }
}
