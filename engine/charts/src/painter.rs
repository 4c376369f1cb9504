//! Drawing on a surface in the units of some data, and the axes that tell those units.

use std::ops::Range;

use warpscope_base::words::grouped;

use crate::color::{Rgb, Rgba};
use crate::geometry::{Margins, Point, Rect, Viewport};
use crate::numbers::short_number;
use crate::surface::{Align, Font, Pen, Surface, TextStyle};
use crate::text::text_width;
use crate::theme::Theme;
use crate::ticks;

/// About so many pixels lie between two ticks.
const TICK_GAP_X: f64 = 80.0;
const TICK_GAP_Y: f64 = 32.0;
const TICK_LENGTH: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Axis<'a> {
    pub title: &'a str,
    /// Ticks stand only at whole numbers.
    pub is_whole: bool,
    pub label: &'a dyn Fn(f64) -> String,
}

impl<'a> Axis<'a> {
    pub fn new(title: &'a str) -> Self {
        Self { title, is_whole: false, label: &short_number }
    }

    pub fn whole(title: &'a str) -> Self {
        Self { title, is_whole: true, label: &|number| grouped(number as u64) }
    }

    /// For data that is drawn by its logarithm. It has a tick for each power of ten.
    pub fn logarithmic(title: &'a str) -> Self {
        Self { title, is_whole: true, label: &|exponent| short_number(10f64.powf(exponent)) }
    }
}

pub struct Painter<'a> {
    pub surface: &'a mut dyn Surface,
    pub theme: Theme,
    /// The data in view.
    pub view: Viewport,
    /// Where that is on the surface. Axes and legends lie around it.
    pub area: Rect,
}

/// In the data's units.
impl Painter<'_> {
    /// The pixel column of an `x`.
    pub fn x(&self, x: f64) -> f64 {
        self.area.left + (x - self.view.left) / self.view.width() * self.area.width()
    }

    /// The pixel row of a `y`.
    pub fn y(&self, y: f64) -> f64 {
        self.area.top + (y - self.view.top) / self.view.height() * self.area.height()
    }

    /// The pixels of one unit, across and down.
    pub fn scale(&self) -> (f64, f64) {
        (self.area.width() / self.view.width(), self.area.height() / self.view.height())
    }

    /// At least one pixel each way.
    fn pixels_of(&self, x: Range<f64>, y: Range<f64>) -> Rect {
        let [left, right] = [self.x(x.start), self.x(x.end)];
        let [top, bottom] = [self.y(y.start), self.y(y.end)];
        Rect::new(left, top.min(bottom), (right - left).max(1.0), (bottom - top).abs().max(1.0))
    }

    /// Confines what `draw` draws to the data's area.
    pub fn clipped(&mut self, draw: impl FnOnce(&mut Self)) {
        self.surface.push_clip(self.area);
        draw(self);
        self.surface.pop_clip();
    }

    pub fn fill(&mut self, x: Range<f64>, y: Range<f64>, color: Rgb) {
        self.surface.fill(self.pixels_of(x, y), color);
    }

    /// Two pixels thick, astride the rectangle's edge.
    pub fn outline(&mut self, x: Range<f64>, y: Range<f64>, color: Rgb) {
        let outside = self.pixels_of(x, y).grown_by(Margins { left: 1.0, right: 1.0, top: 1.0, bottom: 1.0 });
        for side in outside.sides(2.0) {
            self.surface.fill(side, color);
        }
    }

    /// A line through points, broken where one is not finite.
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let pixels: Vec<Point> = points.into_iter().map(|(x, y)| (self.x(x), self.y(y))).collect();
        self.surface.stroke(&pixels, pen);
    }

    /// Stretches rows of `width` pixels over a rectangle of data, with sharp edges.
    pub fn image(&mut self, pixels: &[Rgba], width: u32, x: Range<f64>, y: Range<f64>) {
        let rect = self.pixels_of(x, y);
        self.clipped(|painter| painter.surface.image(pixels, width, rect));
    }

    /// Ticks, labels and titles in [`Margins::AXES`], and with `has_grid` faint lines across the data.
    pub fn axes(&mut self, x: Axis, y: Axis, has_grid: bool) {
        let Self { area, view, theme, .. } = *self;
        self.surface.fill(Rect::new(area.left, area.bottom, area.width(), 1.0), theme.border);
        self.surface.fill(Rect::new(area.left - 1.0, area.top, 1.0, area.height()), theme.border);

        for tick in ticks::by_count(view.left, view.right, area.width() / TICK_GAP_X, x.is_whole) {
            let left = self.x(tick).round();
            let top = if has_grid { area.top } else { area.bottom };
            let mark = Rect { left, right: left + 1.0, top, bottom: area.bottom + TICK_LENGTH };
            self.surface.fill(mark, theme.border);
            self.text(&(x.label)(tick), (left, area.bottom + 12.0), Align::Center, theme.dim);
        }
        for tick in ticks::by_count(view.top, view.bottom, area.height() / TICK_GAP_Y, y.is_whole) {
            let top = self.y(tick).round();
            let right = if has_grid { area.right } else { area.left };
            let mark = Rect { left: area.left - TICK_LENGTH, right, top, bottom: top + 1.0 };
            self.surface.fill(mark, theme.border);
            self.text(&(y.label)(tick), (area.left - 7.0, top), Align::Right, theme.dim);
        }

        self.text(x.title, (area.center_x(), area.bottom + 27.0), Align::Center, theme.dim);
        let upright =
            TextStyle { color: theme.dim, font: Font::Sans, align: Align::Center, is_vertical: true };
        self.surface.text(y.title, (8.0, area.center_y()), upright);
    }
}

/// In pixels.
impl Painter<'_> {
    pub fn text(&mut self, text: &str, at: Point, align: Align, color: Rgb) {
        self.surface.text(text, at, TextStyle { color, font: Font::Sans, align, is_vertical: false });
    }

    /// `at` is the middle of the text's left edge.
    pub(crate) fn mono(&mut self, text: &str, at: Point, color: Rgb) {
        let style = TextStyle { color, font: Font::Mono, align: Align::Left, is_vertical: false };
        self.surface.text(text, at, style);
    }

    pub(crate) fn mono_centered(&mut self, text: &str, (x, y): Point, color: Rgb) {
        self.mono(text, (x - text_width(text) / 2.0, y), color);
    }

    /// Fills whole pixels, so that a canvas does not blur the edges.
    pub(crate) fn block(&mut self, rect: Rect, color: Rgb) {
        self.surface.fill(rect.snapped(), color);
    }

    /// Lines the inside of `rect`, as far as that lies in `clip`.
    pub(crate) fn border(&mut self, rect: Rect, thickness: f64, clip: Rect, color: Rgb) {
        for side in rect.sides(thickness) {
            self.block(side.within(clip), color);
        }
    }
}
