//! Loads and stores on buffers and workgroup memory. Out of bounds, a load gives zero and a store does nothing.
//!
//! An access takes one of two ways. If it is strided, as `data[id.x]` is, it is a plain copy. Otherwise each lane's
//! address is worked out first.

use std::ops::Range;

use warpscope_base::layout::Scalar;
use warpscope_base::observer::{Access, AccessKind, Lanes};

use crate::code::op::{Index, Reg, Transfer};
use crate::run::address::{Located, Purpose, WORD_SHIFT};
use crate::run::execute::Interpreter;
use crate::run::gang::Gang;
use crate::run::gather::{gather, scatter};

impl Transfer {
    fn has_halves(&self) -> bool {
        self.parts.iter().any(|part| part.component_bytes < 4)
    }

    /// Addresses count words, unless an `f16` needs them to count bytes.
    #[inline]
    fn address_shift(&self) -> u32 {
        if self.has_halves() { 0 } else { WORD_SHIFT }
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

/// An access whose active lanes lie side by side and so do their elements, all in bounds.
struct Strided {
    lanes: Range<usize>,
    /// The first lane's word.
    first: usize,
    /// Words from one lane's element to the next.
    stride: usize,
}

impl Interpreter<'_> {
    /// It is strided if the last index counts up with the lane, and the others are uniform.
    #[inline]
    fn as_strided(&self, gang: &Gang, transfer: &Transfer) -> Option<Strided> {
        if !transfer.address.guards.is_empty() {
            return None;
        }
        let (last, outer) = transfer.address.indices.split_last()?;
        let index_of_lane_zero = gang.registers.ramp(last.from)?;
        let lanes = gang.active.as_range()?;
        let bound = &self.bound[transfer.resource as usize];
        let runtime_length = bound.length;
        let is_inside = |index: &Index, value: u64| value < index.length.unwrap_or(runtime_length).into();

        let first_index = u64::from(index_of_lane_zero.wrapping_add(lanes.start as u32));
        let start = u64::from(bound.offset) + u64::from(transfer.address.offset);
        let mut bytes = start + first_index * u64::from(last.stride);
        for index in outer {
            let value = u64::from(gang.registers.uniform(index.from)?);
            if !is_inside(index, value) {
                return None;
            }
            bytes += value * u64::from(index.stride);
        }

        let last_index = first_index + lanes.len() as u64 - 1;
        if !is_inside(last, last_index) || transfer.has_halves() {
            return None;
        }
        Some(Strided { lanes, first: bytes as usize / 4, stride: last.stride as usize / 4 })
    }

    #[inline(never)]
    pub fn load(&mut self, gang: &mut Gang, transfer: &Transfer) {
        let kind = if transfer.is_atomic { AccessKind::AtomicRead } else { AccessKind::Read };
        if let Some(strided) = self.as_strided(gang, transfer) {
            self.load_strided(gang, transfer, &strided);
            self.announce_strided(gang, transfer, &strided, kind);
            return;
        }

        let shift = transfer.address_shift();
        let located = self.locate_in(
            gang,
            transfer.resource,
            &transfer.address,
            shift,
            Purpose::Read(&transfer.values),
        );
        let words = &*self.views[self.bound[transfer.resource as usize].view].words;
        let Gang { registers, active, .. } = gang;
        let addresses = &*self.addresses;
        transfer.each_scalar(|offset, to, scalar| {
            let byte = |lane| (located.address(addresses, lane) << shift).wrapping_add(offset);
            if !located.varies && located.is_all_in_bounds() {
                registers.set_uniform(to, scalar.load(words, byte(0)) as u32);
            } else if shift == WORD_SHIFT && located.is_all_in_bounds() {
                let words = words.get(located.base as usize + offset as usize / 4..).unwrap_or_default();
                gather(registers.overwrite(to), words, addresses, active);
            } else {
                let row = registers.overwrite_lanes(to);
                row.fill(0);
                located.lanes(active).each(|lane| row[lane] = scalar.load(words, byte(lane)) as u32);
            }
        });
        self.announce_located(gang, transfer, &located, shift, kind);
    }

    #[inline(always)]
    fn load_strided(&self, gang: &mut Gang, transfer: &Transfer, strided: &Strided) {
        let words = &*self.views[self.bound[transfer.resource as usize].view].words;
        transfer.each_scalar(|offset, to, _| {
            let row = &mut gang.registers.overwrite_lanes(to)[strided.lanes.clone()];
            // A buffer may be shorter than the type that the kernel gives it.
            let words = words.get(strided.first + offset as usize / 4..).unwrap_or_default();
            match words.get(..row.len()) {
                Some(words) if strided.stride == 1 => row.copy_from_slice(words),
                _ => {
                    let elements = words.iter().step_by(strided.stride);
                    row.iter_mut().zip(elements).for_each(|(lane, word)| *lane = *word);
                }
            }
        });
    }

    #[inline(never)]
    pub fn store(&mut self, gang: &mut Gang, transfer: &Transfer) {
        let kind = if transfer.is_atomic { AccessKind::AtomicWrite } else { AccessKind::Write };
        if let Some(strided) = self.as_strided(gang, transfer) {
            self.store_strided(gang, transfer, &strided);
            self.announce_strided(gang, transfer, &strided, kind);
            return;
        }

        let shift = transfer.address_shift();
        let located = self.locate_in(gang, transfer.resource, &transfer.address, shift, Purpose::Store);
        let view = &mut self.views[self.bound[transfer.resource as usize].view];
        let registers = &mut gang.registers;
        let lanes = located.lanes(&gang.active);
        let addresses = &*self.addresses;
        let Some(highest) = lanes.highest() else { return };
        transfer.each_scalar(|offset, from, scalar| {
            let byte = |lane| (located.address(addresses, lane) << shift).wrapping_add(offset);
            if !located.varies {
                // Of lanes that share an address the highest wins. A spinner that stores the same value over and
                // over must not seem to change memory.
                let value = registers.get(from, highest).into();
                self.memory_changes += u64::from(scalar.load(view.words, byte(highest)) != value);
                scalar.store(view.words, byte(highest), value);
                view.touch(byte(highest) as usize / 4);
                return;
            }

            if shift == WORD_SHIFT {
                let words =
                    view.words.get_mut(located.base as usize + offset as usize / 4..).unwrap_or_default();
                let from = registers.operand(from, 0);
                scatter(registers.rows()(from), words, addresses, lanes);
            } else {
                lanes.each(|lane| scalar.store(view.words, byte(lane), registers.get(from, lane).into()));
            }
            self.memory_changes += 1;
            if view.tracks_changes() {
                lanes.each(|lane| view.touch(byte(lane) as usize / 4));
            }
        });
        self.announce_located(gang, transfer, &located, shift, kind);
    }

    #[inline(always)]
    fn store_strided(&mut self, gang: &mut Gang, transfer: &Transfer, strided: &Strided) {
        let &Strided { ref lanes, first, stride } = strided;
        let view = &mut self.views[self.bound[transfer.resource as usize].view];
        self.memory_changes += 1;
        view.touch_all(first..first + lanes.len() * stride);
        transfer.each_scalar(|offset, from, _| {
            let words = view.words.get_mut(first + offset as usize / 4..).unwrap_or_default();
            let row = &gang.registers.filled(from)[lanes.clone()];
            match words.get_mut(..row.len()) {
                Some(words) if stride == 1 => words.copy_from_slice(row),
                _ => words.iter_mut().step_by(stride).zip(row).for_each(|(word, lane)| *word = *lane),
            }
        });
    }

    #[inline]
    fn announce_strided(&mut self, gang: &Gang, transfer: &Transfer, strided: &Strided, kind: AccessKind) {
        if !self.interest.accesses {
            return;
        }
        // Inactive lanes get addresses too, which may wrap.
        let step = strided.stride as u32 * 4;
        let lane_zero =
            (strided.first as u32 * 4).wrapping_sub(step.wrapping_mul(strided.lanes.start as u32));
        self.scratch.clear();
        self.scratch
            .extend((0..gang.lanes as u32).map(|lane| lane_zero.wrapping_add(lane.wrapping_mul(step))));
        self.announce(gang, transfer, gang.active.warp_bits(), kind);
    }

    #[inline]
    fn announce_located(
        &mut self,
        gang: &Gang,
        transfer: &Transfer,
        located: &Located,
        shift: u32,
        kind: AccessKind,
    ) {
        if !self.interest.accesses {
            return;
        }
        self.scratch.clear();
        self.scratch.extend((0..gang.lanes).map(|lane| located.address(&self.addresses, lane) << shift));
        self.announce(gang, transfer, located.lanes(&gang.active).warp_bits(), kind);
    }

    /// Announces each scalar or vector as one access. The scratch holds each lane's byte address.
    ///
    /// To allocate nothing, an event's other rows go after that one: a row of values for each component, and then
    /// for a store to one component the address of the whole vector.
    fn announce(&mut self, gang: &Gang, transfer: &Transfer, mask: u128, kind: AccessKind) {
        let Some(span) = transfer.address.span else { return };
        let Some(region) = self.bound[transfer.resource as usize].region else { return };
        if mask == 0 {
            return;
        }
        let lanes = Lanes { first: self.first_thread(gang), mask };
        let position = self.position();
        let width = gang.lanes;
        let vector_bytes = if kind.writes() { transfer.vector_bytes } else { None };

        let mut components = transfer.values.iter();
        let mut previous_offset = 0;
        for part in &transfer.parts {
            let scratch = &mut self.scratch;
            scratch.truncate(width);
            let further = part.offset.wrapping_sub(previous_offset);
            previous_offset = part.offset;
            if further != 0 {
                scratch.iter_mut().for_each(|address| *address = address.wrapping_add(further));
            }

            for &reg in components.by_ref().take(part.components as usize) {
                match gang.registers.uniform(reg) {
                    Some(value) => scratch.resize(scratch.len() + width, value),
                    None => scratch.extend(&gang.registers.lanes_of(reg)[..width]),
                }
            }
            if let Some(size) = vector_bytes {
                let alignment = size.next_power_of_two();
                scratch.extend_from_within(..width);
                scratch.iter_mut().rev().take(width).for_each(|address| *address &= !(alignment - 1));
            }

            let (addresses, rest) = scratch.split_at(width);
            let (values, vectors) = rest.split_at(part.components as usize * width);
            self.observer.access(&Access {
                position,
                span,
                region,
                kind,
                lanes,
                addresses,
                size: part.components * part.component_bytes,
                values,
                whole_vector: vector_bytes.map(|size| (vectors, size)),
            });
        }
    }
}
