//! A window of a grid of any size, with never more cells than a screen can show: threads or addresses against time,
//! the threads of a launch, or memory.
//!
//! A *unit* is one column or row of the whole grid, such as a turn or a thread. A *cell* of the heatmap stands for one
//! or more units each way.

mod axis;
mod draw;
mod key;
mod mark;
mod palette;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warpscope_base::layout::Scalar;
use warpscope_base::source::Line;

pub use self::axis::{Axis, Window};
pub use self::draw::MARGINS;
use self::mark::MARK_BYTES;
pub use self::mark::{Accessed, Mark, status_name};
use crate::color::Ramp;

const MOST_SPELLINGS: usize = 4096;
/// Only so many of the latest spellings are searched for one to reuse.
const RECENT_SPELLINGS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heatmap {
    pub title: String,
    pub kind: Kind,
    pub x: Axis,
    pub y: Axis,
    /// Row by row.
    #[serde(with = "serde_bytes")]
    marks: Vec<u8>,
    pub row_names: Vec<String>,
    /// Named stretches of x, between which the CPU runs.
    pub bands: Vec<Band>,
    /// The unit to point out: in a timeline, the present.
    pub cursor_x: Option<u64>,
    pub cursor_y: Option<u64>,
    /// The lines that run, with their text.
    pub lines: BTreeMap<Line, String>,
    /// A running thread has the colour of its line, not of its status.
    pub colors_by_line: bool,
    pub spellings: Vec<Spelling>,
    /// The least and greatest finite number, as of the last [`Self::measure`].
    pub range: Option<Ramp>,
    /// It shows samples of its units, and says so.
    pub is_sampled: bool,
    /// Why there is nothing to see.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// x is time.
    Timeline,
    /// Threads at one moment, with strong lines between their workgroups.
    Threads,
    /// Memory at one moment.
    #[default]
    Memory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub units: Range<u64>,
    pub name: String,
}

/// A number with a text of its own: an enum's member, a `double`, or a vector, which counts as its length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub number: f64,
    pub text: String,
}

impl Heatmap {
    /// With every cell empty.
    pub fn new(title: String, kind: Kind, x: Axis, y: Axis) -> Self {
        let marks = vec![0; (x.count * y.count) as usize * MARK_BYTES];
        Self { title, kind, x, y, marks, ..Self::default() }
    }

    pub fn window(&self) -> Window {
        Window { x: self.x.units(), y: self.y.units() }
    }

    /// A cell's place among [`Self::marks`].
    #[inline]
    pub fn cell_index(&self, column: u32, row: u32) -> u32 {
        row * self.x.count + column
    }

    /// Row by row.
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        let (packed, _) = self.marks.as_chunks();
        packed.iter().map(Mark::unpack)
    }

    /// Empty past the last cell.
    #[inline]
    pub fn mark(&self, column: u32, row: u32) -> Mark {
        let (packed, _) = self.marks.as_chunks();
        packed.get(self.cell_index(column, row) as usize).map_or(Mark::Empty, Mark::unpack)
    }

    #[inline]
    pub fn set(&mut self, column: u32, row: u32, mark: Mark) {
        let index = self.cell_index(column, row) as usize;
        let (packed, _) = self.marks.as_chunks_mut();
        packed[index] = mark.pack();
    }

    /// The mark for a number with a text of its own. Once there are too many such texts, it is a plain float.
    pub fn spell(&mut self, number: f64, text: String) -> Mark {
        let mut recent = self.spellings.iter().enumerate().rev().take(RECENT_SPELLINGS);
        if let Some((index, _)) = recent.find(|(_, spelling)| spelling.text == text) {
            return Mark::Spelt(index as u32);
        }
        if self.spellings.len() >= MOST_SPELLINGS {
            return Mark::Scalar(Scalar::F32, Scalar::F32.bits(number));
        }
        self.spellings.push(Spelling { number, text });
        Mark::Spelt(self.spellings.len() as u32 - 1)
    }

    #[inline]
    pub fn number(&self, mark: Mark) -> Option<f64> {
        match mark {
            Mark::Scalar(scalar, bits) => Some(scalar.number(bits)),
            Mark::Spelt(index) => self.spellings.get(index as usize).map(|spelling| spelling.number),
            _ => None,
        }
    }

    pub fn value_text(&self, mark: Mark) -> Option<String> {
        match mark {
            Mark::Scalar(scalar, bits) => Some(scalar.text(bits)),
            Mark::Spelt(index) => self.spellings.get(index as usize).map(|spelling| spelling.text.clone()),
            _ => None,
        }
    }

    /// Finds the range that colours its numbers, once all cells are set.
    pub fn measure(&mut self) {
        self.range = Ramp::over_finite(self.marks().filter_map(|mark| self.number(mark)));
    }
}
