//! What a chart needs of the thing that it is drawn on.

use crate::color::{Rgb, Rgba};
use crate::geometry::{Point, Rect};

/// Units are pixels, and may have fractions.
pub trait Surface {
    fn fill(&mut self, rect: Rect, color: Rgb);

    /// A line through points, broken where one is not finite.
    fn stroke(&mut self, points: &[Point], pen: Pen);

    /// `at` is at half the text's height.
    fn text(&mut self, text: &str, at: Point, style: TextStyle);

    /// Stretches rows of `width` pixels over `rect`, with sharp edges. A pixel is opaque or wholly transparent.
    fn image(&mut self, pixels: &[Rgba], width: u32, rect: Rect);

    /// Confines all drawing to `rect`, until the matching [`Self::pop_clip`].
    fn push_clip(&mut self, rect: Rect);

    fn pop_clip(&mut self);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub color: Rgb,
    pub width: f64,
    /// The lengths of dashes and gaps, in turn. Empty for a solid line.
    pub dashes: &'static [f64],
}

impl Pen {
    pub fn solid(color: Rgb, width: f64) -> Self {
        Self { color, width, dashes: &[] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    pub color: Rgb,
    pub font: Font,
    pub align: Align,
    /// It reads from bottom to top.
    pub is_vertical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// Seven pixels a character on every surface, so that a chart can measure its own text.
    Mono,
    /// The page's own, where the surface has it.
    Sans,
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}
