//! Texture instructions. Outside a texture, a load gives zeros and a store or an atomic does nothing.

use std::cell::RefCell;

use warpscope_base::layout::Scalar;
use warpscope_base::observer::{Access, AccessKind, Cause, Lanes};
use warpscope_base::texture::Format;

use crate::code::function::Function;
use crate::code::op::{Sampling, Texture, TextureAction};
use crate::run::address::Purpose;
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::mask::Mask;
use crate::run::sampling::{self, Levels};

/// A texel for each lane: a row for each of four channels, and then a row of byte addresses.
struct TexelRows {
    words: Vec<u32>,
    lanes: usize,
}

impl TexelRows {
    /// All zeros, in the storage of `words`.
    fn new(mut words: Vec<u32>, lanes: usize) -> Self {
        words.clear();
        words.resize(5 * lanes, 0);
        Self { words, lanes }
    }

    #[inline]
    fn set(&mut self, lane: usize, [r, g, b, a]: [u32; 4], address: u32) {
        for (row, value) in [r, g, b, a, address].into_iter().enumerate() {
            self.words[row * self.lanes + lane] = value;
        }
    }
}

impl Interpreter<'_> {
    #[inline(never)]
    pub fn texture(&mut self, gang: &mut Gang, op: &Texture) {
        // What is bound may be a plain buffer, which reads as an empty texture.
        let Some(texture) = self.bound[op.resource as usize].texture else {
            if !op.is_store() {
                set_uniform_result(gang, op, [0; 4]);
            }
            return;
        };
        let levels = Levels::new(texture);
        if op.action == TextureAction::Measure
            && let Some(level) = gang.registers.uniform(op.arguments[Texture::LEVEL])
        {
            set_uniform_result(gang, op, levels.measure(level));
            return;
        }

        let mut texels = TexelRows::new(std::mem::take(&mut self.scratch), gang.lanes);
        match op.action {
            TextureAction::Measure => {
                let level = gang.registers.lanewise(op.arguments[Texture::LEVEL]);
                gang.active.each(|lane| texels.set(lane, levels.measure(level.get(lane)), 0));
            }
            TextureAction::Sample(how) => self.sample(gang, op, how, &levels, &mut texels),
            TextureAction::Load { is_signed }
            | TextureAction::Store { is_signed }
            | TextureAction::Atomic { is_signed, .. } => {
                self.load_or_store_texels(gang, op, is_signed, &levels, &mut texels);
            }
        }

        if op.is_store() {
            self.memory_changes += 1;
        } else {
            for (&reg, row) in op.values.iter().zip(texels.words.chunks(gang.lanes)) {
                gang.registers.overwrite_lanes(reg)[..gang.lanes].copy_from_slice(row);
            }
        }
        self.scratch = texels.words;
    }

    fn sample(&mut self, gang: &Gang, op: &Texture, how: Sampling, levels: &Levels, texels: &mut TexelRows) {
        let words = &*self.views[self.bound[op.resource as usize].view].words;
        let sampler = self.bound[how.sampler as usize].sampler;
        let arguments = op.arguments.map(|reg| gang.registers.lanewise(reg));
        // The texels that each lane reads, if anybody wants to know.
        let reads = vec![RefCell::default(); if self.interest.accesses { gang.lanes } else { 0 }];
        gang.active.each(|lane| {
            let argument = |index: usize| arguments[index].get(lane);
            texels.set(lane, sampling::sample(words, levels, sampler, how, argument, reads.get(lane)), 0);
        });
        if self.interest.accesses {
            self.announce_samples(gang, op, levels, &reads);
        }
    }

    fn load_or_store_texels(
        &mut self,
        gang: &mut Gang,
        op: &Texture,
        is_signed: bool,
        levels: &Levels,
        texels: &mut TexelRows,
    ) {
        let view = &mut self.views[self.bound[op.resource as usize].view];
        let arguments = op.arguments.map(|reg| gang.registers.lanewise(reg));
        let stored = op.is_store().then(|| op.values.map(|reg| gang.registers.lanewise(reg)));

        // One pass does the work, and splits off the lanes that are out of bounds.
        let mut inside = gang.active.clone();
        let outside = inside.split_lanes(|lane| {
            let (at, level) = place(|index| arguments[index].get(lane));
            let Some(offset) = levels.offset(level, at) else { return true };
            if let Some(channels) = &stored {
                let mut texel = channels.map(|channel| channel.get(lane));
                if let TextureAction::Atomic { function, .. } = op.action {
                    texel = updated(levels.info.format, function, texel, levels.load(view.words, offset));
                }
                levels.store(view.words, offset, texel);
                view.touch(offset as usize / 4);
                texels.set(lane, texel, offset);
            } else {
                texels.set(lane, levels.load(view.words, offset), offset);
            }
            false
        });

        if !outside.is_empty() {
            self.texels_out_of_bounds(gang, op, is_signed, levels, outside);
        }
        self.announce_texels(gang, op, levels, &inside, texels);
    }

    #[cold]
    fn texels_out_of_bounds(
        &mut self,
        gang: &mut Gang,
        op: &Texture,
        is_signed: bool,
        levels: &Levels,
        outside: Mask,
    ) {
        let variable = self.ir.resources[op.resource as usize].name.clone();
        let info = levels.info;
        let arguments = op.arguments;
        let is_store = op.is_store();
        let purpose = if is_store { Purpose::Store } else { Purpose::Read(&op.values) };
        self.out_of_bounds(
            gang,
            op.span,
            outside,
            purpose,
            &arguments[..=Texture::LEVEL],
            move |figures, tell| {
                let (at, level) = place(|index| figures.word(arguments[index]));
                tell(Cause::TexelOutOfBounds {
                    variable: &variable,
                    at: at.map(
                        |coordinate| if is_signed { (coordinate as i32).into() } else { coordinate.into() },
                    ),
                    level: (level as i32).into(),
                    size: info.level_size(level),
                    is_store,
                });
            },
        );
    }

    /// A sample reads up to 16 texels. The first of every lane make one access, the second the next, and so on.
    fn announce_samples(&mut self, gang: &Gang, op: &Texture, levels: &Levels, reads: &[RefCell<Vec<u32>>]) {
        let mut texels = TexelRows::new(Vec::new(), gang.lanes);
        for nth in 0.. {
            let words = &self.views[self.bound[op.resource as usize].view].words;
            let lanes = gang.active.clone().split_lanes(|lane| {
                let Some(&offset) = reads[lane].borrow().get(nth) else { return false };
                texels.set(lane, levels.load(words, offset), offset);
                true
            });
            if lanes.is_empty() {
                break;
            }
            self.announce_texels(gang, op, levels, &lanes, &texels);
        }
    }

    fn announce_texels(
        &mut self,
        gang: &Gang,
        op: &Texture,
        levels: &Levels,
        lanes: &Mask,
        texels: &TexelRows,
    ) {
        let Some(span) = op.span else { return };
        let Some(region) = self.bound[op.resource as usize].region else { return };
        if self.interest.accesses && !lanes.is_empty() {
            let format = levels.info.format;
            let rows = format.channels() * format.scalar().size() / 4;
            let kind = match op.action {
                TextureAction::Store { .. } => AccessKind::Write,
                TextureAction::Atomic { .. } => AccessKind::AtomicUpdate { result_used: false },
                _ => AccessKind::Read,
            };
            self.observer.access(&Access {
                position: self.position(),
                span,
                region,
                kind,
                lanes: Lanes { first: self.first_thread(gang), mask: lanes.warp_bits() },
                addresses: &texels.words[4 * gang.lanes..],
                size: format.bytes(),
                values: &texels.words[..rows as usize * gang.lanes],
                whole_vector: None,
            });
        }
    }
}

/// A texel's coordinates and level, from the arguments at each index.
#[inline(always)]
fn place(argument: impl Fn(usize) -> u32) -> ([u32; 3], u32) {
    let [x, y, z, layer, level] = [0, 1, 2, Texture::LAYER, Texture::LEVEL].map(argument);
    // A texture has depth or layers but not both, so one of the two is zero.
    ([x, y, z | layer], level)
}

/// What an atomic leaves in a texel of one channel.
#[inline(never)]
fn updated(format: Format, function: Function, value: [u32; 4], old: [u32; 4]) -> [u32; 4] {
    if !format.scalar().is_wide() {
        return [function.apply([value[0], old[0], 0]), 0, 0, 0];
    }
    let bits = function.apply_wide([Scalar::U64.load(&value, 0), Scalar::U64.load(&old, 0), 0]);
    [bits as u32, (bits >> 32) as u32, 0, 0]
}

fn set_uniform_result(gang: &mut Gang, op: &Texture, result: [u32; 4]) {
    for (&reg, value) in op.values.iter().zip(result) {
        gang.registers.set_uniform(reg, value);
    }
}
