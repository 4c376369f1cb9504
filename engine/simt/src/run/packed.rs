//! Announces a script's store to a `byte`, a `short` or a `half` as the plain store that it was written as.
//!
//! Its kernel has only words, so it sets the element's ones with `atomicOr`, and then its zeros with `atomicAnd`. The
//! zeros of that operand tell which element it is. If the value has none, the ones of the first operand do.

use warpscope_base::machine::Region;
use warpscope_base::observer::{Access, AccessKind, Lanes};

use crate::code::function::Function;
use crate::code::op::Atomic;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;

impl Interpreter<'_> {
    /// False if the operation is no part of such a store. The scratch is as for [`Self::announce_atomic`].
    pub fn announce_packed_store(&mut self, gang: &Gang, atomic: &Atomic, lanes: &Mask) -> bool {
        let is_or = atomic.function == Function::Or;
        let (true, Some(span), Some(region)) = (
            is_or || atomic.function == Function::And,
            atomic.address.span,
            self.bound[atomic.resource as usize].region,
        ) else {
            return false;
        };
        // All its lanes are in one array, or in a pool of arrays of one type.
        let first_address = self.scratch[2 * gang.lanes + lanes.warp_bits().trailing_zeros() as usize];
        let Region::Buffer(buffer) = region else { return false };
        let Some(size) = self.sharing.packed_size(buffer, first_address) else { return false };

        let bits = size * 8;
        let all_ones = (1 << bits) - 1;
        let operands = gang.registers.lanewise(atomic.value);
        let (values, addresses) = self.scratch[gang.lanes..].split_at_mut(gang.lanes);
        let mut mask = 0;
        lanes.each(|lane| {
            let operand = operands.get(lane);
            let telling = if is_or { operand } else { !operand };
            let is_told_here = if is_or { telling.count_ones() == bits } else { telling != 0 };
            if is_told_here {
                let shift = telling.trailing_zeros() / bits * bits;
                values[lane] = operand >> shift & all_ones;
                addresses[lane] += shift / 8;
                mask |= 1 << lane;
            }
        });
        if mask != 0 {
            let (values, addresses) = self.scratch[gang.lanes..].split_at(gang.lanes);
            self.observer.access(&Access {
                position: self.position(),
                span,
                region,
                kind: AccessKind::Write,
                lanes: Lanes { first: self.first_thread(gang), mask },
                addresses,
                size,
                values,
                whole_vector: None,
            });
        }
        true
    }
}
