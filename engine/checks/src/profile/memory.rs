//! What one warp's access costs, and the least that so many words could cost.

use warpscope_base::observer::{Access, Lanes};
use warpscope_base::profile::Model;

/// In passes through the banks, or in sectors.
#[derive(Clone, Copy)]
pub struct Cost {
    pub actual: u32,
    pub least: u32,
}

/// The different words that some of its lanes touch, lowest first.
fn distinct_words(access: &Access, lanes: Lanes, words: &mut Vec<u32>) {
    words.clear();
    for lane in lanes.lanes() {
        let first = access.addresses[lane] / 4;
        if words.last() != Some(&first) {
            words.push(first);
        }
        words.extend((1..access.size / 4).map(|part| first + part));
    }
    if !words.is_sorted_by(|a, b| a < b) {
        words.sort_unstable();
        words.dedup();
    }
}

/// The sum over its phases.
pub fn bank_passes(access: &Access, model: Model, words: &mut Vec<u32>) -> Cost {
    let phase_lanes = model.lanes_per_phase(access.size);
    let first_phase = u128::MAX >> (u128::BITS - phase_lanes);
    let mut total = Cost { actual: 0, least: 0 };
    let mut unserved = access.lanes.mask;
    while unserved != 0 {
        let phase = first_phase << (unserved.trailing_zeros() / phase_lanes * phase_lanes);
        let lanes = Lanes { mask: unserved & phase, ..access.lanes };
        let cost = passes_of_phase(access, lanes, model.banks, words);
        total.actual += cost.actual;
        total.least += cost.least;
        unserved &= !phase;
    }
    total
}

/// Each bank gives one word a pass, to any number of lanes.
fn passes_of_phase(access: &Access, lanes: Lanes, banks: u32, words: &mut Vec<u32>) -> Cost {
    let starts = lanes.lanes().map(|lane| access.addresses[lane] / 4);
    let (low, high) = starts.fold((u32::MAX, 0), |(low, high), word| (low.min(word), high.max(word)));
    // Words that lie within one row of the banks cannot meet.
    if high.saturating_sub(low) + access.size.div_ceil(4) <= banks {
        return Cost { actual: 1, least: 1 };
    }

    distinct_words(access, lanes, words);
    let mut load = [0u16; 128];
    for word in words.iter() {
        load[(word & (banks - 1)) as usize] += 1;
    }
    let busiest = load.into_iter().fold(0, u16::max);
    Cost { actual: busiest.into(), least: (words.len() as u32).div_ceil(banks) }
}

pub fn sectors(access: &Access, sector_bytes: u32, words: &mut Vec<u32>) -> Cost {
    distinct_words(access, access.lanes, words);
    let shift = (sector_bytes / 4).trailing_zeros();
    let sectors = words.chunk_by(|a, b| a >> shift == b >> shift).count();
    Cost { actual: sectors as u32, least: (words.len() as u32).div_ceil(1 << shift) }
}
