//! Works out where each lane's access goes, and which lanes are out of bounds.

use warpscope_base::machine::Region;
use warpscope_base::observer::Cause;
use warpscope_base::source::Span;
use wide::u32x4;

use crate::code::op::{Address, Guard, Index, Reg};
use crate::code::wide::Pair;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::{MOST_BLOCKS, MOST_LANES, Mask};
use crate::run::registers::Block;
use crate::run::simd::pack;
use crate::run::suspects::Figures;

/// The shift from an address in bytes to one in words.
pub const WORD_SHIFT: u32 = 2;

/// A lane's address is `base`, plus its word of [`Interpreter::addresses`] if it varies from lane to lane.
pub struct Located {
    pub base: u32,
    pub varies: bool,
    /// The lanes that are in bounds, if that is not all the active ones.
    in_bounds: Option<Box<Mask>>,
}

impl Located {
    #[inline]
    pub fn lanes<'a>(&'a self, active: &'a Mask) -> &'a Mask {
        self.in_bounds.as_deref().unwrap_or(active)
    }

    pub fn is_all_in_bounds(&self) -> bool {
        self.in_bounds.is_none()
    }

    #[inline(always)]
    pub fn address(&self, addresses: &[Block; MOST_BLOCKS], lane: usize) -> u32 {
        let words: &[u32] = bytemuck::cast_slice(addresses);
        self.base.wrapping_add(if self.varies { words[lane % MOST_LANES] } else { 0 })
    }
}

/// What an address is in.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub region: Option<Region>,
    pub runtime_length: u32,
    /// Offsets and strides are shifted right by this: [`WORD_SHIFT`], or zero.
    pub shift: u32,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Into these registers.
    Read(&'a [Reg]),
    Store,
}

impl Purpose<'_> {
    pub fn is_store(self) -> bool {
        matches!(self, Self::Store)
    }
}

impl Interpreter<'_> {
    #[inline]
    pub fn locate_in(
        &mut self,
        gang: &mut Gang,
        resource: u32,
        address: &Address,
        shift: u32,
        purpose: Purpose,
    ) -> Located {
        let bound = &self.bound[resource as usize];
        let target = Target { region: bound.region, runtime_length: bound.length, shift, purpose };
        let start = bound.offset >> shift;
        let mut located = self.locate(gang, address, target);
        located.base = located.base.wrapping_add(start);
        located
    }

    /// Announces the lanes that are out of bounds, and leaves them out.
    #[inline]
    pub fn locate(&mut self, gang: &mut Gang, address: &Address, target: Target) -> Located {
        let mut located = Located { base: address.offset >> target.shift, varies: false, in_bounds: None };
        for &guard in &address.guards {
            self.exclude_unguarded(gang, address, guard, target, &mut located);
        }
        for index in &address.indices {
            let length = index.length.unwrap_or(target.runtime_length);
            let stride = index.stride >> target.shift;
            let may_be_outside = match gang.registers.uniform(index.from) {
                Some(value) => {
                    located.base = located.base.wrapping_add(value.wrapping_mul(stride));
                    value >= length
                }
                None => {
                    let row = gang.registers.blocks_of(index.from);
                    let addresses = &mut *self.addresses;
                    let active = &gang.active;
                    // The first index that varies replaces what the last access left in the addresses.
                    let adds = located.varies;
                    located.varies = true;
                    let stride_quad = u32x4::splat(stride);
                    // Each case gets a loop of its own, with no work that it does not need.
                    match (adds, stride) {
                        (false, 1) => accumulate(addresses, row, active, length, |_, index| index),
                        (false, _) => {
                            accumulate(addresses, row, active, length, |_, index| index * stride_quad)
                        }
                        (true, 1) => accumulate(addresses, row, active, length, |old, index| old + index),
                        (true, _) => {
                            accumulate(addresses, row, active, length, |old, index| old + index * stride_quad)
                        }
                    }
                }
            };
            if may_be_outside {
                self.exclude_out_of_bounds(gang, address, index, length, target, &mut located);
            }
        }
        located
    }

    /// Announces the lanes that break a guard, and leaves them out.
    #[inline(never)]
    fn exclude_unguarded(
        &mut self,
        gang: &mut Gang,
        address: &Address,
        guard: Guard,
        target: Target,
        located: &mut Located,
    ) {
        let word = |reg, lane| gang.registers.get(reg, lane);
        let mut in_bounds = located.lanes(&gang.active).clone();
        let outside = in_bounds.split_lanes(|lane| match guard {
            Guard::Index { from, length, .. } => word(from, lane) >= word(length, lane),
            Guard::View { offset, bytes, end, .. } => {
                word(offset, lane).checked_add(word(bytes, lane)).is_none_or(|own| own > word(end, lane))
            }
        });
        if outside.is_empty() {
            return;
        }
        located.in_bounds = Some(Box::new(in_bounds));

        let variable = address.variable.clone();
        let region = target.region;
        let is_store = target.purpose.is_store();
        let mut kept = guard.regs().to_vec();
        if let Guard::Index { wide: Some(pair), .. } = guard {
            kept.extend(pair);
        }
        self.out_of_bounds(gang, address.span, outside, target.purpose, &kept, move |figures, tell| {
            let variable = &*variable;
            tell(match guard {
                Guard::Index { from, wide, is_signed, length, element_bytes: stride } => {
                    let index = index_among(figures, from, wide, is_signed);
                    Cause::OutOfBounds {
                        variable,
                        region,
                        index,
                        length: figures.word(length),
                        stride,
                        is_store,
                    }
                }
                Guard::View { offset, is_signed, bytes, end } => Cause::ViewOutOfBounds {
                    variable,
                    offset: index_among(figures, offset, None, is_signed) as i64,
                    bytes: figures.word(bytes),
                    end: figures.word(end),
                    is_store,
                },
            });
        });
    }

    #[cold]
    fn exclude_out_of_bounds(
        &mut self,
        gang: &mut Gang,
        address: &Address,
        index: &Index,
        length: u32,
        target: Target,
        located: &mut Located,
    ) {
        let Index { from, wide, is_signed, element_bytes: stride, .. } = *index;
        let values = gang.registers.lanewise(from);
        let in_bounds = located.in_bounds.get_or_insert_with(|| Box::new(gang.active.clone()));
        let outside = in_bounds.split_lanes(|lane| values.get(lane) >= length);

        let variable = address.variable.clone();
        let region = target.region;
        let is_store = target.purpose.is_store();
        let kept = wide.as_ref().map_or(std::slice::from_ref(&from), |pair| pair);
        self.out_of_bounds(gang, address.span, outside, target.purpose, kept, move |figures, tell| {
            let index = index_among(figures, from, wide, is_signed);
            tell(Cause::OutOfBounds { variable: &variable, region, index, length, stride, is_store });
        });
    }

    /// A store out of bounds is a fault in itself. What a read gives is suspect. The rest is as for [`Self::suspect`].
    pub fn out_of_bounds(
        &mut self,
        gang: &mut Gang,
        span: Option<Span>,
        outside: Mask,
        purpose: Purpose,
        figures: &[Reg],
        explain: impl Fn(&Figures, &mut dyn FnMut(Cause)) + 'static,
    ) {
        match (purpose, span) {
            (Purpose::Read(values), _) => {
                let results: Vec<(Reg, Mask)> = values.iter().map(|&reg| (reg, outside.clone())).collect();
                self.suspect(gang, span, &results, figures, explain);
            }
            (Purpose::Store, Some(span)) => {
                self.announce_fault(gang, span, &outside, false, &explain);
            }
            (Purpose::Store, None) => {}
        }
    }
}

/// As the program has it.
fn index_among(figures: &Figures, from: Reg, wide: Option<Pair>, is_signed: bool) -> i128 {
    let bits = wide.map(|[low, high]| u64::from(figures.word(low)) | u64::from(figures.word(high)) << 32);
    match (bits, is_signed) {
        (Some(bits), true) => (bits as i64).into(),
        (Some(bits), false) => bits.into(),
        (None, true) => (figures.word(from) as i32).into(),
        (None, false) => figures.word(from).into(),
    }
}

/// Combines a row of indices into the addresses. True if an active lane's is not below `length`.
#[inline(never)]
fn accumulate(
    addresses: &mut [Block; MOST_BLOCKS],
    indices: &[Block],
    active: &Mask,
    length: u32,
    combine: impl Fn(u32x4, u32x4) -> u32x4,
) -> bool {
    let length = u32x4::splat(length);
    let mut highest = u32x4::splat(0);
    for block in active.blocks() {
        let [a, b, c, d] = indices[block];
        let old = addresses[block];
        addresses[block] = [combine(old[0], a), combine(old[1], b), combine(old[2], c), combine(old[3], d)];
        highest = highest.max(a.max(b).max(c.max(d)));
    }
    if highest.simd_lt(length).all() {
        return false;
    }

    // The highest may be an inactive lane's rubbish, so look again with the mask.
    let mut outside = 0;
    for block in active.blocks() {
        let [a, b, c, d] = indices[block];
        let inside = pack([a.simd_lt(length), b.simd_lt(length), c.simd_lt(length), d.simd_lt(length)]);
        outside |= !inside & active.block(block);
    }
    outside != 0
}
