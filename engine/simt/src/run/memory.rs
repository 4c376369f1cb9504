//! Loads, stores and atomics on buffers and workgroup memory. Out of bounds, a load gives zero and a store
//! does nothing.

use std::ops::Range;

use bytemuck::{cast, cast_ref};
use warpscope_base::layout::Scalar;
use warpscope_base::observer::{Access, AccessKind, Lanes};
use wide::u32x4;

use crate::code::function::Function;
use crate::code::op::{Address, Atomic, Index, Reg, Transfer};
use crate::run::address::{Located, Target};
use crate::run::cursor::Cursor;
use crate::run::execute::Run;
use crate::run::mask::{BLOCK_LANES, Bits, MOST_BLOCKS, Mask};
use crate::run::registers::{Block, Row};

impl Transfer {
    /// Whether it holds an `f16`, so that its addresses must be bytes rather than words.
    fn has_halves(&self) -> bool {
        self.parts.iter().any(|part| part.component_bytes < 4)
    }

    /// Each scalar's byte offset, register and kind.
    #[inline(always)]
    fn each_scalar(&self, mut visit: impl FnMut(u32, Reg, Scalar)) {
        let mut values = self.values.iter();
        for part in &self.parts {
            let scalar = if part.component_bytes < 4 { Scalar::F16 } else { Scalar::U32 };
            for (component, &reg) in (0..part.components).zip(&mut values) {
                visit(part.offset + component * part.component_bytes, reg, scalar);
            }
        }
    }
}

/// Some lanes, the first one's word, and the words from each to the next.
type Sweep = (Range<usize>, usize, usize);

impl Run<'_> {
    #[inline]
    fn locate_in(
        &mut self,
        cursor: &Cursor,
        resource: u32,
        address: &Address,
        shift: u32,
        is_store: bool,
    ) -> Located {
        let bound = &self.bound[resource as usize];
        self.locate(
            cursor,
            address,
            Target { region: bound.region, runtime_length: bound.length, shift, is_store },
        )
    }

    /// Whether the active lanes lie side by side and so do their elements, all in bounds. Saves working out an
    /// address for each lane.
    #[inline]
    fn sweep(&self, cursor: &Cursor, it: &Transfer) -> Option<Sweep> {
        let (last, outer) = it.address.indices.split_last()?;
        let (start, lanes) = (cursor.registers.ramp(last.from)?, cursor.active.run()?);
        let bound = &self.bound[it.resource as usize];
        let is_inside = |index: &Index, value: u64| value < index.length.unwrap_or(bound.length).into();
        let first = start.wrapping_add(lanes.start as u32);
        let mut bytes = u64::from(it.address.offset) + u64::from(first) * u64::from(last.stride);
        for index in outer {
            let value = cursor.registers.same(index.from).filter(|&value| is_inside(index, value.into()))?;
            bytes += u64::from(value) * u64::from(index.stride);
        }
        let fits = is_inside(last, u64::from(first) + lanes.len() as u64 - 1) && !it.has_halves();
        fits.then_some((lanes, bytes as usize / 4, last.stride as usize / 4))
    }

    #[inline(never)]
    pub fn load(&mut self, cursor: &mut Cursor, it: &Transfer) {
        let kind = if it.is_atomic { AccessKind::AtomicRead } else { AccessKind::Read };
        if let Some((lanes, first, stride)) = self.sweep(cursor, it) {
            let words = &*self.views[self.bound[it.resource as usize].view].words;
            it.each_scalar(|offset, to, _| {
                let row = &mut cursor.registers.overwrite_lanes(to)[lanes.clone()];
                let words = words.get(first + offset as usize / 4..).unwrap_or_default();
                match words.get(..row.len()) {
                    Some(words) if stride == 1 => row.copy_from_slice(words),
                    _ => row
                        .iter_mut()
                        .zip(words.iter().step_by(stride))
                        .for_each(|(lane, word)| *lane = *word),
                }
            });
            return self.announce_sweep(cursor, it, (lanes, first, stride), kind);
        }
        let shift = if it.has_halves() { 0 } else { 2 };
        let located = self.locate_in(cursor, it.resource, &it.address, shift, false);
        let words = &*self.views[self.bound[it.resource as usize].view].words;
        let (registers, active, addresses) = (&mut cursor.registers, &cursor.active, &*self.addresses);
        it.each_scalar(|offset, to, scalar| {
            let bytes = |lane| (located.address(addresses, lane) << shift).wrapping_add(offset);
            if !located.differs && located.is_all_in_bounds() {
                registers.set_same(to, scalar.load(words, bytes(0)));
            } else if shift == 2 && located.is_all_in_bounds() {
                let words = words.get(located.base as usize + offset as usize / 4..).unwrap_or_default();
                gather(registers.overwrite(to), words, addresses, active);
            } else {
                let row = registers.overwrite_lanes(to);
                row.fill(0);
                located.lanes(active).each(|lane| row[lane] = scalar.load(words, bytes(lane)));
            }
        });
        self.announce_located(cursor, it, &located, shift, kind);
    }

    #[inline(never)]
    pub fn store(&mut self, cursor: &mut Cursor, it: &Transfer) {
        let kind = if it.is_atomic { AccessKind::AtomicWrite } else { AccessKind::Write };
        if let Some((lanes, first, stride)) = self.sweep(cursor, it) {
            let view = &mut self.views[self.bound[it.resource as usize].view];
            self.changes += 1;
            view.touch_all(first..first + lanes.len() * stride);
            it.each_scalar(|offset, from, _| {
                let words = view.words.get_mut(first + offset as usize / 4..).unwrap_or_default();
                let row = &cursor.registers.filled(from)[lanes.clone()];
                match words.get_mut(..row.len()) {
                    Some(words) if stride == 1 => words.copy_from_slice(row),
                    _ => words.iter_mut().step_by(stride).zip(row).for_each(|(word, lane)| *word = *lane),
                }
            });
            return self.announce_sweep(cursor, it, (lanes, first, stride), kind);
        }
        let shift = if it.has_halves() { 0 } else { 2 };
        let located = self.locate_in(cursor, it.resource, &it.address, shift, true);
        let view = &mut self.views[self.bound[it.resource as usize].view];
        let (registers, lanes, addresses) =
            (&mut cursor.registers, located.lanes(&cursor.active), &*self.addresses);
        let Some(last) = lanes.highest() else { return };
        it.each_scalar(|offset, from, scalar| {
            let bytes = |lane| (located.address(addresses, lane) << shift).wrapping_add(offset);
            if !located.differs {
                let value = registers.get(from, last);
                self.changes += u64::from(scalar.load(view.words, bytes(last)) != value);
                scalar.store(view.words, bytes(last), value);
                return view.touch(bytes(last) as usize / 4);
            }
            if shift == 2 {
                let words =
                    view.words.get_mut(located.base as usize + offset as usize / 4..).unwrap_or_default();
                let from = registers.operand(from, 0);
                scatter(registers.rows()(from), words, addresses, lanes);
            } else {
                lanes.each(|lane| scalar.store(view.words, bytes(lane), registers.get(from, lane)));
            }
            self.changes += 1;
            if view.tracks_changes() {
                lanes.each(|lane| view.touch(bytes(lane) as usize / 4));
            }
        });
        self.announce_located(cursor, it, &located, shift, kind);
    }

    #[inline]
    fn announce_sweep(
        &mut self,
        cursor: &Cursor,
        it: &Transfer,
        (lanes, first, stride): Sweep,
        kind: AccessKind,
    ) {
        if self.interest.accesses {
            let step = stride as u32 * 4;
            let start = (first as u32 * 4).wrapping_sub(step.wrapping_mul(lanes.start as u32));
            self.scratch.clear();
            self.scratch
                .extend((0..cursor.lanes as u32).map(|lane| start.wrapping_add(lane.wrapping_mul(step))));
            self.announce(cursor, it, cursor.active.narrow(), kind);
        }
    }

    #[inline]
    fn announce_located(
        &mut self,
        cursor: &Cursor,
        it: &Transfer,
        located: &Located,
        shift: u32,
        kind: AccessKind,
    ) {
        if self.interest.accesses {
            self.scratch.clear();
            self.scratch
                .extend((0..cursor.lanes).map(|lane| located.address(&self.addresses, lane) << shift));
            self.announce(cursor, it, located.lanes(&cursor.active).narrow(), kind);
        }
    }

    /// The scratch holds each lane's byte address.
    fn announce(&mut self, cursor: &Cursor, it: &Transfer, mask: u128, kind: AccessKind) {
        let (Some(span), Some(region)) = (it.address.span, self.bound[it.resource as usize].region) else {
            return;
        };
        let lanes = Lanes { first: self.first_thread(cursor), mask };
        let (width, position, mut values) = (cursor.lanes, self.position(), it.values.iter());
        let mut offset = 0;
        for part in it.parts.iter().filter(|_| lanes.mask != 0) {
            let scratch = &mut self.scratch;
            scratch.truncate(width);
            let further = part.offset.wrapping_sub(std::mem::replace(&mut offset, part.offset));
            if further != 0 {
                scratch.iter_mut().for_each(|it| *it = it.wrapping_add(further));
            }
            for &reg in values.by_ref().take(part.components as usize) {
                match cursor.registers.same(reg) {
                    Some(value) => scratch.resize(scratch.len() + width, value),
                    None => scratch
                        .extend(&bytemuck::cast_slice::<_, u32>(cursor.registers.blocks_of(reg))[..width]),
                }
            }
            let vector_bytes = it.vector_bytes.filter(|_| kind.writes());
            if let Some(size) = vector_bytes {
                scratch.extend_from_within(..width);
                scratch.iter_mut().rev().take(width).for_each(|it| *it &= !(size.next_power_of_two() - 1));
            }
            let (addresses, rest) = scratch.split_at(width);
            let (values, vectors) = rest.split_at(part.components as usize * width);
            let (size, whole_vector) =
                (part.components * part.component_bytes, vector_bytes.map(|size| (vectors, size)));
            self.observer.access(&Access {
                position,
                span,
                region,
                kind,
                lanes,
                addresses,
                size,
                values,
                whole_vector,
            });
        }
    }

    /// Lanes take their turns from the lowest up.
    #[inline(never)]
    pub fn atomic(&mut self, cursor: &mut Cursor, it: &Atomic) {
        let located = self.locate_in(cursor, it.resource, &it.address, 2, true);
        let bound = &self.bound[it.resource as usize];
        let (view, lanes) = (&mut self.views[bound.view], located.lanes(&cursor.active));
        let (values, addresses) = (cursor.registers.lanewise(it.value), &*self.addresses);
        if view.tracks_changes() {
            lanes.each(|lane| view.touch(located.address(addresses, lane) as usize));
        }
        if self.geometry.is_wide && it.function == Function::Add && it.old.is_none() {
            return lanes.each(|lane| {
                if let Some(word) = view.words.get_mut(located.address(addresses, lane) as usize) {
                    *word = word.wrapping_add(values.get(lane));
                }
            });
        }
        let width = cursor.lanes;
        self.scratch.clear();
        self.scratch.resize(3 * width, 0);
        let (olds, rest) = self.scratch.split_at_mut(width);
        let (news, bytes) = rest.split_at_mut(width);
        let expected = it.expected.map(|reg| cursor.registers.lanewise(reg));
        macro_rules! update {
            ($function:expr) => {
                lanes.each(|lane| {
                    let address = located.address(addresses, lane);
                    let Some(word) = view.words.get_mut(address as usize) else { return };
                    let old = *word;
                    if expected.is_none_or(|expected| expected.get(lane) == old) {
                        *word = $function.apply([values.get(lane), old, 0]);
                    }
                    self.changes += u64::from(*word != old);
                    (olds[lane], news[lane], bytes[lane]) = (old, *word, address << 2);
                })
            };
        }
        match it.function {
            Function::Add => update!(Function::Add),
            function => update!(function),
        }
        if let Some(old) = it.old {
            cursor.registers.overwrite_lanes(old)[..width].copy_from_slice(olds);
        }
        if let (true, Some(span), Some(region)) = (self.interest.accesses, it.address.span, bound.region)
            && !lanes.is_empty()
        {
            self.observer.access(&Access {
                position: self.clock.position.saturating_sub(1),
                span,
                region,
                kind: AccessKind::AtomicUpdate { result_used: it.old.is_some() },
                lanes: Lanes {
                    first: self.batch.first * self.geometry.threads as u64 + cursor.first as u64,
                    mask: lanes.narrow(),
                },
                addresses: bytes,
                size: 4,
                values: news,
                whole_vector: None,
            });
        }
    }
}

/// How a block's addresses lie, in each run of four lanes.
enum Pattern {
    Consecutive,
    Same,
    Scattered,
}

#[inline(always)]
fn pattern(block: &Block, lanes: &[u32; BLOCK_LANES]) -> Pattern {
    let from_first = |quad: usize| block[quad] - u32x4::splat(lanes[quad * 4]);
    let (a, b, c, d) = (from_first(0), from_first(1), from_first(2), from_first(3));
    let is_all = |it: u32x4| ((a ^ it) | (b ^ it) | (c ^ it) | (d ^ it)).simd_eq(u32x4::splat(0)).all();
    if is_all(u32x4::from_array([0, 1, 2, 3])) {
        Pattern::Consecutive
    } else if is_all(u32x4::splat(0)) {
        Pattern::Same
    } else {
        Pattern::Scattered
    }
}

/// Reads for inactive lanes too where that is quicker, so their addresses may be anything.
#[inline(never)]
fn gather(to: &mut [Block], words: &[u32], addresses: &[Block; MOST_BLOCKS], active: &Mask) {
    let word = |address: u32| words.get(address as usize).copied().unwrap_or(0);
    let quad =
        |address: u32| words.get(address as usize..)?.first_chunk().map(|&quad| u32x4::from_array(quad));
    for block in active.blocks() {
        let (at, to): (&[u32; BLOCK_LANES], _) = (cast_ref(&addresses[block]), &mut to[block]);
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
        let (to, bits): (&mut [u32; BLOCK_LANES], _) = (bytemuck::cast_mut(to), active.block(block));
        if bits == u16::MAX {
            macro_rules! lanes {
                ($($lane:literal)*) => { $(to[$lane] = word(at[$lane]);)* };
            }
            lanes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        } else {
            Bits(bits.into()).for_each(|lane| to[lane % BLOCK_LANES] = word(at[lane % BLOCK_LANES]));
        }
    }
}

/// Where lanes share an address, the highest wins.
#[inline(never)]
fn scatter(from: Row, words: &mut [u32], addresses: &[Block; MOST_BLOCKS], active: &Mask) {
    for block in active.blocks() {
        let (at, values, bits): (&[u32; BLOCK_LANES], _, _) =
            (cast_ref(&addresses[block]), from.get(block), active.block(block));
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
