//! Which bits of which lanes of a gang's registers are suspect, and because of what.

use std::rc::Rc;

use super::{Origin, Site};
use crate::code::op::Reg;
use crate::run::mask::Mask;

/// Says that these bits of these lanes depend on what a fault gave.
#[derive(Clone)]
pub(super) struct Mark {
    pub origin: Rc<Origin>,
    pub lanes: Mask,
    pub bits: u32,
    /// From the thread that holds the value to the one that had the fault. Only subgroup operations change it.
    pub offset: i32,
}

impl Mark {
    pub fn narrowed(&self, lanes: Mask, bits: u32) -> Self {
        Self { origin: self.origin.clone(), lanes, bits, offset: self.offset }
    }

    fn differs_only_in_lanes(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.origin, &other.origin) && self.bits == other.bits && self.offset == other.offset
    }
}

/// Adds marks to those of a value. A lane keeps only its first mark of each site, so a loop does not pile them up.
/// The new marks must keep to that among themselves.
pub(super) fn absorb(marks: &mut Vec<Mark>, new: impl IntoIterator<Item = Mark>) {
    let known_count = marks.len();
    for mut mark in new {
        let site = mark.origin.site;
        for known in marks[..known_count].iter_mut().filter(|known| known.origin.site == site) {
            if mark.lanes.overlaps(&known.lanes) {
                mark.lanes = mark.lanes.without(&known.lanes);
                known.bits |= mark.bits;
            }
        }
        if mark.lanes.is_empty() {
            continue;
        }
        match marks[..known_count].iter_mut().find(|known| known.differs_only_in_lanes(&mark)) {
            Some(alike) => alike.lanes.merge(&mark.lanes),
            None => marks.push(mark),
        }
    }
}

/// The marks of each register.
#[derive(Clone, Default)]
pub struct Marks {
    /// Only as long as it has had to be.
    rows: Vec<Vec<Mark>>,
    marked_rows: usize,
}

impl Marks {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.marked_rows == 0
    }

    pub fn bytes(&self) -> usize {
        self.rows.iter().map(|row| size_of_val(row) + size_of_val(&row[..])).sum()
    }

    pub fn clear(&mut self) {
        if !self.is_empty() {
            self.rows.iter_mut().for_each(Vec::clear);
            self.marked_rows = 0;
        }
    }

    /// Has a register's marks go with its threads, when those change lanes.
    pub fn swap_lanes(&mut self, reg: Reg, pairs: impl Iterator<Item = (usize, usize)> + Clone) {
        for mark in self.rows.get_mut(reg.index()).into_iter().flatten() {
            mark.lanes.swap_lanes(pairs.clone());
        }
    }

    #[inline]
    pub(super) fn of(&self, reg: Reg) -> &[Mark] {
        self.rows.get(reg.index()).map_or(&[], Vec::as_slice)
    }

    /// A register's marks, as far as they are on these lanes.
    pub(super) fn among(&self, reg: Reg, lanes: &Mask) -> impl Iterator<Item = Mark> {
        let on_lanes = self.of(reg).iter().filter(|mark| mark.lanes.overlaps(lanes));
        on_lanes.map(|mark| mark.narrowed(mark.lanes.within(lanes), mark.bits))
    }

    /// The lowest of these lanes in which a register has a mark, with that mark.
    pub(super) fn first_among(&self, reg: Reg, lanes: &Mask) -> Option<(&Mark, usize)> {
        let on_lanes = self.of(reg).iter().filter(|mark| mark.lanes.overlaps(lanes));
        let lowest = on_lanes.filter_map(|mark| Some((mark, mark.lanes.within(lanes).lowest()?)));
        lowest.min_by_key(|&(_, lane)| lane)
    }

    pub(super) fn suspect_bits(&self, reg: Reg, lane: usize) -> u32 {
        self.of(reg).iter().filter(|mark| mark.lanes.contains(lane)).fold(0, |bits, mark| bits | mark.bits)
    }

    pub(super) fn add(&mut self, reg: Reg, new: impl IntoIterator<Item = Mark>) {
        self.change(reg, |marks| absorb(marks, new));
    }

    /// Makes every bit suspect, for the marks that are on any of these lanes.
    pub(super) fn spread(&mut self, reg: Reg, lanes: &Mask) {
        let marks = self.rows.get_mut(reg.index()).into_iter().flatten();
        marks
            .filter(|mark| mark.bits != u32::MAX && mark.lanes.overlaps(lanes))
            .for_each(|mark| mark.bits = u32::MAX);
    }

    /// For a write to every lane.
    #[inline]
    pub(super) fn replace(&mut self, reg: Reg, new: Vec<Mark>) {
        if !new.is_empty() || !self.of(reg).is_empty() {
            self.change(reg, |marks| *marks = new);
        }
    }

    /// For a write to some lanes.
    pub(super) fn replace_in(&mut self, reg: Reg, lanes: &Mask, new: Vec<Mark>) {
        self.change(reg, |marks| {
            for mark in marks.iter_mut().filter(|mark| mark.lanes.overlaps(lanes)) {
                mark.lanes = mark.lanes.without(lanes);
            }
            marks.retain(|mark| !mark.lanes.is_empty());
            absorb(marks, new);
        });
    }

    pub(super) fn forget(&mut self, site: Site) {
        for marks in &mut self.rows {
            marks.retain(|mark| mark.origin.site != site);
        }
        self.marked_rows = self.rows.iter().filter(|marks| !marks.is_empty()).count();
    }

    fn change(&mut self, reg: Reg, change: impl FnOnce(&mut Vec<Mark>)) {
        if self.rows.len() <= reg.index() {
            self.rows.resize_with(reg.index() + 1, Vec::new);
        }
        let marks = &mut self.rows[reg.index()];
        self.marked_rows -= usize::from(!marks.is_empty());
        change(marks);
        self.marked_rows += usize::from(!marks.is_empty());
    }
}
