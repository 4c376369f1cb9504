//! How a heatmap's cells stand for the units of its data.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::geometry::Viewport;

/// A rectangle of units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub x: Range<u64>,
    pub y: Range<u64>,
}

impl Window {
    pub const ALL: Self = Self { x: 0..u64::MAX, y: 0..u64::MAX };

    /// Every unit of which a view shows a part.
    pub fn covering(view: Viewport) -> Self {
        let units = |from: f64, to: f64| from as u64..to.ceil() as u64;
        Self { x: units(view.left, view.right), y: units(view.top, view.bottom) }
    }

    pub fn viewport(&self) -> Viewport {
        let Self { x, y } = self;
        Viewport { left: x.start as f64, right: x.end as f64, top: y.start as f64, bottom: y.end as f64 }
    }
}

/// `count` cells of `stride` units each, from `start`, out of `total` units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub label: String,
    pub total: u64,
    pub start: u64,
    pub stride: u64,
    pub count: u32,
    /// Units from one dividing line to the next; 0 for none.
    pub period: u64,
}

impl Axis {
    /// Covers the `wanted` units that exist, and at least one, with about `most_cells` cells at most.
    pub fn new(label: &str, total: u64, wanted: &Range<u64>, most_cells: u32) -> Self {
        let end = wanted.end.clamp(1, total.max(1));
        let first = wanted.start.min(end - 1);
        let stride = (end - first).div_ceil(most_cells.into());
        // Cells start at multiples of their stride, so that they do not shimmer while the user pans.
        let start = first - first % stride;
        let count = (end - start).div_ceil(stride) as u32;
        Self { label: label.into(), total, start, stride, count, period: 0 }
    }

    /// The first unit of a cell.
    pub fn unit(&self, index: u32) -> u64 {
        self.start + u64::from(index) * self.stride
    }

    /// The units that its cells cover, as far as those exist.
    pub fn units(&self) -> Range<u64> {
        self.start..self.unit(self.count).min(self.total.max(1))
    }

    /// The cell that holds a unit.
    #[inline]
    pub fn index(&self, unit: u64) -> Option<u32> {
        let index = unit.checked_sub(self.start)? / self.stride.max(1);
        if index < self.count.into() { Some(index as u32) } else { None }
    }

    /// The cells that hold any of these units.
    #[inline]
    pub fn indices(&self, units: Range<u64>) -> Range<u32> {
        let first = units.start.saturating_sub(self.start) / self.stride;
        let end = units.end.saturating_sub(self.start).div_ceil(self.stride);
        let count = u64::from(self.count);
        first.min(count) as u32..end.min(count) as u32
    }
}
