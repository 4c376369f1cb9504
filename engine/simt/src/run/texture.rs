//! Texture instructions. Outside a texture, a load gives zeros and a store does nothing.

use std::cell::RefCell;

use warpscope_base::observer::{Access, AccessKind, Cause, Lanes};
use warpscope_base::texture::{Dimension, TextureInfo};

use crate::code::op::{Texture, TextureAction};
use crate::run::cursor::Cursor;
use crate::run::execute::Run;
use crate::run::mask::Mask;
use crate::run::sampling::{self, Levels};

impl Run<'_> {
    #[inline(never)]
    pub fn texture(&mut self, cursor: &mut Cursor, it: &Texture) {
        let bound = &self.bound[it.resource as usize];
        let Some((info, first_level)) = bound.texture else {
            return it
                .values
                .iter()
                .filter(|_| !it.is_store())
                .for_each(|&reg| cursor.registers.set_same(reg, 0));
        };
        let levels = Levels::new(info, first_level);
        let arguments = it.arguments.map(|reg| cursor.registers.lanewise(reg));
        let measure = |lane| {
            let [width, height, depth] = info.level_size(first_level.saturating_add(arguments[4].get(lane)));
            let is_cube = matches!(info.dimension, Dimension::Cube | Dimension::CubeArray);
            [width, height, if is_cube { depth / 6 } else { depth }, info.levels.saturating_sub(first_level)]
        };
        if it.action == TextureAction::Measure && cursor.registers.same(it.arguments[4]).is_some() {
            let sizes = measure(0);
            return it.values.iter().zip(sizes).for_each(|(&reg, size)| cursor.registers.set_same(reg, size));
        }
        let (width, mut rows) = (cursor.lanes, std::mem::take(&mut self.scratch));
        rows.clear();
        rows.resize(5 * width, 0);
        let mut set = |lane, texel, offset| set_lane(&mut rows, width, lane, texel, offset);
        let view = &mut self.views[bound.view];
        match it.action {
            TextureAction::Measure => cursor.active.each(|lane| set(lane, measure(lane), 0)),
            TextureAction::Sample(how) => {
                let sampler = self.bound[how.sampler as usize].sampler;
                let reads = vec![RefCell::default(); if self.interest.accesses { width } else { 0 }];
                cursor.active.each(|lane| {
                    let argument = |index: usize| arguments[index].get(lane);
                    set(
                        lane,
                        sampling::sample(view.words, &levels, sampler, how, argument, reads.get(lane)),
                        0,
                    );
                });
                if self.interest.accesses {
                    self.announce_samples(cursor, it, info, &levels, &reads);
                }
            }
            TextureAction::Load { is_signed } | TextureAction::Store { is_signed } => {
                let place = |lane| {
                    let [x, y, z, layer, level] = [0, 1, 2, 3, 4].map(|index| arguments[index].get(lane));
                    ([x, y, z | layer], level)
                };
                let stored = it.values.map(|reg| it.is_store().then(|| cursor.registers.lanewise(reg)));
                let mut inside = cursor.active.clone();
                let outside = inside.split_lanes(|lane| {
                    let (at, level) = place(lane);
                    let Some(offset) = levels.offset(level, at) else { return true };
                    if it.is_store() {
                        let texel = stored.map(|values| values.map_or(0, |values| values.get(lane)));
                        levels.store(view.words, offset, texel);
                        view.touch(offset as usize / 4);
                        set(lane, texel, offset);
                    } else {
                        set(lane, levels.load(view.words, offset), offset);
                    }
                    false
                });
                if let Some((at, level)) = outside.lowest().map(place) {
                    let cause = Cause::TexelOutOfBounds {
                        variable: &self.program.resources[it.resource as usize].name,
                        at: at.map(|it| if is_signed { (it as i32).into() } else { it.into() }),
                        level: (level as i32).into(),
                        size: info.level_size(first_level.saturating_add(level)),
                        is_store: it.is_store(),
                    };
                    self.fault(cursor, it.span, &outside, cause);
                }
                self.announce_texels(cursor, it, info, &inside, &rows);
            }
        }
        self.changes += u64::from(it.is_store());
        for (&reg, row) in it.values.iter().zip(rows.chunks(width)).filter(|_| !it.is_store()) {
            cursor.registers.overwrite_lanes(reg)[..width].copy_from_slice(row);
        }
        self.scratch = rows;
    }

    /// A sample reads up to 16 texels. The first of every lane make one access, the second the next, and so on.
    fn announce_samples(
        &mut self,
        cursor: &Cursor,
        it: &Texture,
        info: TextureInfo,
        levels: &Levels,
        reads: &[RefCell<Vec<u32>>],
    ) {
        let mut rows = vec![0; 5 * cursor.lanes];
        for nth in 0.. {
            let words = &self.views[self.bound[it.resource as usize].view].words;
            let lanes = cursor.active.clone().split_lanes(|lane| {
                let Some(&offset) = reads[lane].borrow().get(nth) else { return false };
                set_lane(&mut rows, cursor.lanes, lane, levels.load(words, offset), offset);
                true
            });
            if lanes.is_empty() {
                break;
            }
            self.announce_texels(cursor, it, info, &lanes, &rows);
        }
    }

    fn announce_texels(
        &mut self,
        cursor: &Cursor,
        it: &Texture,
        info: TextureInfo,
        lanes: &Mask,
        rows: &[u32],
    ) {
        let (Some(span), Some(region)) = (it.span, self.bound[it.resource as usize].region) else { return };
        if self.interest.accesses && !lanes.is_empty() {
            self.observer.access(&Access {
                position: self.position(),
                span,
                region,
                kind: if it.is_store() { AccessKind::Write } else { AccessKind::Read },
                lanes: Lanes { first: self.first_thread(cursor), mask: lanes.narrow() },
                addresses: &rows[4 * cursor.lanes..],
                size: info.format.bytes(),
                values: &rows[..info.format.channels() as usize * cursor.lanes],
                whole_vector: None,
            });
        }
    }
}

/// `rows` has four rows of values, and one of addresses.
#[inline]
fn set_lane(rows: &mut [u32], width: usize, lane: usize, [r, g, b, a]: [u32; 4], offset: u32) {
    [r, g, b, a, offset].into_iter().enumerate().for_each(|(row, value)| rows[row * width + lane] = value);
}

impl Texture {
    fn is_store(&self) -> bool {
        matches!(self.action, TextureAction::Store { .. })
    }
}
