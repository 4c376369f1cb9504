//! Execution masks: sets of lanes.

use bytemuck::cast;
use wide::i16x8;

/// Lanes that the inner loops treat together.
pub const BLOCK_LANES: usize = 16;
pub const MOST_BLOCKS: usize = 64;
pub const MOST_LANES: usize = BLOCK_LANES * MOST_BLOCKS;

/// A bit for each lane, by block.
pub type LaneBits = [u16; MOST_BLOCKS];

/// The positions of a word's set bits, lowest first.
#[derive(Clone, Copy)]
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(position)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask {
    bits: [u16; MOST_BLOCKS],
    /// A bit for each block that holds a lane, so that idle blocks cost nothing.
    occupied: u64,
    count: u32,
}

impl Mask {
    pub const EMPTY: Self = Self { bits: [0; MOST_BLOCKS], occupied: 0, count: 0 };

    /// The first so many lanes.
    pub fn first(lanes: usize) -> Self {
        let mut mask = Self::EMPTY;
        let whole = lanes / BLOCK_LANES;
        let rest = lanes % BLOCK_LANES;
        mask.bits[..whole].fill(u16::MAX);
        if rest > 0 {
            mask.bits[whole] = (1 << rest) - 1;
        }
        mask.occupied = ((1u128 << lanes.div_ceil(BLOCK_LANES)) - 1) as u64;
        mask.count = lanes as u32;
        mask
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The blocks that hold a lane.
    #[inline]
    pub fn blocks(&self) -> Bits {
        Bits(self.occupied)
    }

    pub fn block_count(&self) -> u32 {
        self.occupied.count_ones()
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> u16 {
        // The `%` changes nothing but spares a bounds check.
        self.bits[block % MOST_BLOCKS]
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.block(lane / BLOCK_LANES) >> (lane % BLOCK_LANES) & 1 == 1
    }

    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(usize)) {
        for block in self.blocks() {
            for lane in Bits(self.block(block).into()) {
                visit(block * BLOCK_LANES + lane);
            }
        }
    }

    pub fn lowest(&self) -> Option<usize> {
        self.blocks().next().map(|block| block * BLOCK_LANES + self.block(block).trailing_zeros() as usize)
    }

    pub fn highest(&self) -> Option<usize> {
        let block = self.occupied.checked_ilog2()? as usize;
        Some(block * BLOCK_LANES + self.block(block).ilog2() as usize)
    }

    /// The first 128 lanes, which are all that a warp has.
    #[inline]
    pub fn warp_bits(&self) -> u128 {
        let word = |start: usize| {
            (0..4).fold(0, |all, at| all | u64::from(self.bits[start + at]) << (at * BLOCK_LANES))
        };
        u128::from(word(0)) | u128::from(word(4)) << 64
    }

    /// Moves the chosen lanes to another mask. What is chosen in a block that holds no lane does not matter.
    pub fn transfer(&mut self, chosen: &LaneBits, to: &mut Self) {
        // Eight blocks make a chunk, which is one vector. Chunks after the last occupied block are skipped.
        let chunks = (64 - self.occupied.leading_zeros() as usize).div_ceil(8);
        let (source_chunks, _) = self.bits.as_chunks_mut::<8>();
        let (target_chunks, _) = to.bits.as_chunks_mut::<8>();
        let (chosen_chunks, _) = chosen.as_chunks::<8>();
        let all_chunks = source_chunks.iter_mut().zip(target_chunks).zip(chosen_chunks);
        let occupied_blocks = |bits: i16x8| u64::from(!bits.simd_eq(i16x8::splat(0)).to_bitmask() as u8);

        let mut count = 0;
        self.occupied = 0;
        for (chunk, ((source, target), chosen)) in all_chunks.enumerate().take(chunks) {
            let before: i16x8 = cast(*source);
            let moved = before & cast::<_, i16x8>(*chosen);
            let left = before ^ moved;
            *source = cast(left);
            *target = cast(cast::<_, i16x8>(*target) | moved);
            self.occupied |= occupied_blocks(left) << (chunk * 8);
            to.occupied |= occupied_blocks(moved) << (chunk * 8);
            let [low, high]: [u64; 2] = cast(moved);
            count += low.count_ones() + high.count_ones();
        }
        self.count -= count;
        to.count += count;
    }

    /// Takes out the lanes whose bits `choose` gives for each block, and returns them.
    pub fn split(&mut self, mut choose: impl FnMut(usize) -> u16) -> Self {
        let mut chosen = [0; MOST_BLOCKS];
        for block in self.blocks() {
            chosen[block] = choose(block);
        }
        let mut taken = Self::EMPTY;
        self.transfer(&chosen, &mut taken);
        taken
    }

    /// Its lanes, if they lie side by side.
    #[inline]
    pub fn as_range(&self) -> Option<std::ops::Range<usize>> {
        let range = self.lowest()?..self.highest()? + 1;
        (range.len() == self.count as usize).then_some(range)
    }

    /// Takes out the lanes that `choose` picks, and returns them. It is asked once for each, from the lowest up.
    pub fn split_lanes(&mut self, mut choose: impl FnMut(usize) -> bool) -> Self {
        let before = self.clone();
        self.split(|block| {
            let chosen = Bits(before.block(block).into()).filter(|lane| choose(block * BLOCK_LANES + lane));
            chosen.fold(0, |bits, lane| bits | 1 << lane)
        })
    }

    /// Adds lanes that it does not hold yet.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.bits.iter_mut().zip(&other.bits).for_each(|(mine, theirs)| *mine |= theirs);
        self.occupied |= other.occupied;
        self.count += other.count;
    }

    /// Adds a lane that it does not hold yet.
    #[inline]
    pub fn insert(&mut self, lane: usize) {
        let block = lane / BLOCK_LANES % MOST_BLOCKS;
        self.bits[block] |= 1 << (lane % BLOCK_LANES);
        self.occupied |= 1 << block;
        self.count += 1;
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        Bits(self.occupied & other.occupied).any(|block| self.block(block) & other.block(block) != 0)
    }

    #[inline]
    pub fn within(&self, other: &Self) -> Self {
        self.keeping(|block| other.block(block))
    }

    #[inline]
    pub fn without(&self, other: &Self) -> Self {
        self.keeping(|block| !other.block(block))
    }

    #[inline]
    fn keeping(&self, keep: impl Fn(usize) -> u16) -> Self {
        let mut kept = Self::EMPTY;
        for block in self.blocks() {
            let bits = self.block(block) & keep(block);
            kept.bits[block % MOST_BLOCKS] = bits;
            kept.occupied |= u64::from(bits != 0) << block;
            kept.count += bits.count_ones();
        }
        kept
    }

    /// Each key that a lane has, with its lanes.
    pub fn grouped_by<Key: PartialEq>(&self, key: impl Fn(usize) -> Key) -> Vec<(Key, Self)> {
        let mut groups: Vec<(Key, Self)> = Vec::new();
        self.each(|lane| {
            let key = key(lane);
            let index = groups.iter().rposition(|(known, _)| *known == key).unwrap_or_else(|| {
                groups.push((key, Self::EMPTY));
                groups.len() - 1
            });
            groups[index].1.insert(lane);
        });
        groups
    }

    pub fn swap_lanes(&mut self, pairs: impl Iterator<Item = (usize, usize)>) {
        for (a, b) in pairs {
            // Flipping both bits swaps them, if they differ.
            let differs = u16::from(self.contains(a) != self.contains(b));
            self.bits[a / BLOCK_LANES % MOST_BLOCKS] ^= differs << (a % BLOCK_LANES);
            self.bits[b / BLOCK_LANES % MOST_BLOCKS] ^= differs << (b % BLOCK_LANES);
        }
        self.occupied = self.bits.iter().rev().fold(0, |all, &bits| all << 1 | u64::from(bits != 0));
    }
}
