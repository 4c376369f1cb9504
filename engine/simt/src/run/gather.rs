//! Moves words between a row and memory when each lane has its own address. Addresses are in words.

use bytemuck::{cast, cast_mut, cast_ref};
use wide::u32x4;

use crate::run::mask::{BLOCK_LANES, Bits, MOST_BLOCKS, Mask};
use crate::run::registers::{Block, Row};

/// How a block's addresses lie, in each quad of four lanes.
enum Pattern {
    Consecutive,
    Same,
    Scattered,
}

/// `lanes` is the same block, a word at a time.
#[inline(always)]
fn pattern(block: &Block, lanes: &[u32; BLOCK_LANES]) -> Pattern {
    let from_first = |quad: usize| block[quad] - u32x4::splat(lanes[quad * 4]);
    let [a, b, c, d] = [from_first(0), from_first(1), from_first(2), from_first(3)];
    let all_are = |offsets: u32x4| {
        let differences = (a ^ offsets) | (b ^ offsets) | (c ^ offsets) | (d ^ offsets);
        differences.simd_eq(u32x4::splat(0)).all()
    };
    if all_are(u32x4::from_array([0, 1, 2, 3])) {
        Pattern::Consecutive
    } else if all_are(u32x4::splat(0)) {
        Pattern::Same
    } else {
        Pattern::Scattered
    }
}

/// Reads for inactive lanes too where that is quicker, so their addresses may be anything.
#[inline(never)]
pub fn gather(to: &mut [Block], words: &[u32], addresses: &[Block; MOST_BLOCKS], active: &Mask) {
    let word = |address: u32| words.get(address as usize).copied().unwrap_or(0);
    let quad =
        |address: u32| words.get(address as usize..)?.first_chunk().map(|&quad| u32x4::from_array(quad));
    for block in active.blocks() {
        let at: &[u32; BLOCK_LANES] = cast_ref(&addresses[block]);
        let to = &mut to[block];
        match pattern(&addresses[block], at) {
            Pattern::Consecutive => {
                if let (Some(a), Some(b), Some(c), Some(d)) =
                    (quad(at[0]), quad(at[4]), quad(at[8]), quad(at[12]))
                {
                    *to = [a, b, c, d];
                    continue;
                }
            }
            Pattern::Same => {
                let quad = |lane: usize| u32x4::splat(word(at[lane]));
                *to = [quad(0), quad(4), quad(8), quad(12)];
                continue;
            }
            Pattern::Scattered => {}
        }

        let to: &mut [u32; BLOCK_LANES] = cast_mut(to);
        let bits = active.block(block);
        if bits == u16::MAX {
            macro_rules! unrolled {
                ($($lane:literal)*) => { $(to[$lane] = word(at[$lane]);)* };
            }
            unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        } else {
            // Here and below, `%` changes nothing but spares a bounds check.
            Bits(bits.into()).for_each(|lane| to[lane % BLOCK_LANES] = word(at[lane % BLOCK_LANES]));
        }
    }
}

/// Where lanes share an address, the highest wins.
#[inline(never)]
pub fn scatter(from: Row, words: &mut [u32], addresses: &[Block; MOST_BLOCKS], active: &Mask) {
    for block in active.blocks() {
        let at: &[u32; BLOCK_LANES] = cast_ref(&addresses[block]);
        let values = from.get(block);
        let bits = active.block(block);
        if bits == u16::MAX && matches!(pattern(&addresses[block], at), Pattern::Consecutive) {
            for quad in 0..4 {
                if let Some(to) = words.get_mut(at[quad * 4] as usize..).and_then(<[u32]>::first_chunk_mut) {
                    *to = values[quad].to_array();
                }
            }
            continue;
        }

        let values: [u32; BLOCK_LANES] = cast(values);
        for lane in Bits(bits.into()) {
            if let Some(word) = words.get_mut(at[lane % BLOCK_LANES] as usize) {
                *word = values[lane % BLOCK_LANES];
            }
        }
    }
}
