//! Drawing on a [`super::Plot`], in the units of its data.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use leptos::prelude::*;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use super::text::short_number;

/// A rectangle of data. `y` runs down the screen, so `top > bottom` makes it run up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Viewport {
    pub fn sized(width: f64, height: f64) -> Self {
        Self { left: 0.0, right: width, top: 0.0, bottom: height }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }
}

/// Room around the data, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Margins {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Margins {
    /// Enough for [`Painter::axes`].
    pub const AXES: Self = Self { left: 58.0, right: 14.0, top: 8.0, bottom: 36.0 };
}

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
        Self { title, is_whole: true, label: &|number| super::grouped(number as u64) }
    }

    /// Round numbers between two ends, at most about `count`.
    fn ticks(self, from: f64, to: f64, count: f64) -> impl Iterator<Item = f64> {
        let (low, high) = (from.min(to), from.max(to));
        let rough = (high - low) / count.max(1.5);
        let power = 10f64.powf(rough.log10().floor());
        let steps = [0.5, 1.0, 2.0, 5.0, 10.0].map(|it| it * power);
        // A lone tick tells no scale.
        let gives_two = |step: f64| (high / step).floor() > (low / step).ceil();
        let roomy = steps.iter().position(|&it| it >= rough).unwrap_or(4);
        let step = steps[..=roomy].iter().copied().rfind(|&it| gives_two(it)).unwrap_or(steps[roomy]);
        let step = if self.is_whole { step.max(1.0) } else { step };
        (0..64)
            .map(move |index| ((low / step).ceil() + f64::from(index)) * step)
            .take_while(move |&it| it <= high)
    }
}

/// Colours are tokens, such as `--accent`, or CSS colours. The context counts in CSS pixels.
pub struct Painter {
    pub context: CanvasRenderingContext2d,
    /// The data in view.
    pub view: Viewport,
    /// Where it is on the canvas.
    pub area: Viewport,
    colors: RefCell<BTreeMap<String, String>>,
}

impl Painter {
    pub(super) fn new(context: CanvasRenderingContext2d, view: Viewport, area: Viewport) -> Self {
        context.set_font("11px Inter, system-ui, sans-serif");
        context.set_text_baseline("middle");
        Self { context, view, area, colors: RefCell::default() }
    }

    pub fn x(&self, x: f64) -> f64 {
        self.area.left + (x - self.view.left) / self.view.width() * self.area.width()
    }

    pub fn y(&self, y: f64) -> f64 {
        self.area.top + (y - self.view.top) / self.view.height() * self.area.height()
    }

    pub fn color(&self, color: &str) -> String {
        if !color.starts_with("--") {
            return color.into();
        }
        let look_up = || {
            let style = window().get_computed_style(&document().document_element()?).ok()??;
            style.get_property_value(color).ok()
        };
        self.colors.borrow_mut().entry(color.into()).or_insert_with(|| look_up().unwrap_or_default()).clone()
    }

    /// Confines what `draw` draws to the data's area.
    pub fn clipped(&self, draw: impl FnOnce()) {
        self.context.save();
        self.context.begin_path();
        self.context.rect(self.area.left, self.area.top, self.area.width(), self.area.height());
        self.context.clip();
        draw();
        self.context.restore();
    }

    fn pixels_of(&self, x: Range<f64>, y: Range<f64>) -> [f64; 4] {
        let (left, right, top, bottom) = (self.x(x.start), self.x(x.end), self.y(y.start), self.y(y.end));
        [left, top.min(bottom), (right - left).max(1.0), (bottom - top).abs().max(1.0)]
    }

    /// At least one pixel each way.
    pub fn fill(&self, x: Range<f64>, y: Range<f64>, color: &str) {
        let [left, top, width, height] = self.pixels_of(x, y);
        self.context.set_fill_style_str(&self.color(color));
        self.context.fill_rect(left, top, width, height);
    }

    pub fn outline(&self, x: Range<f64>, y: Range<f64>, color: &str) {
        let [left, top, width, height] = self.pixels_of(x, y);
        self.context.set_stroke_style_str(&self.color(color));
        self.context.set_line_width(2.0);
        self.context.stroke_rect(left, top, width, height);
    }

    /// A line through points, broken where one is not finite.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>, color: &str, width: f64) {
        self.context.begin_path();
        let mut is_down = false;
        for (x, y) in points {
            let was_down = std::mem::replace(&mut is_down, x.is_finite() && y.is_finite());
            if was_down && is_down {
                self.context.line_to(self.x(x), self.y(y));
            } else if is_down {
                self.context.move_to(self.x(x), self.y(y));
            }
        }
        self.context.set_stroke_style_str(&self.color(color));
        self.context.set_line_width(width);
        self.context.set_line_join("round");
        self.context.stroke();
    }

    /// At a place in pixels, aligned `left`, `center` or `right`.
    pub fn text(&self, text: &str, x: f64, y: f64, align: &str, color: &str) {
        self.context.set_fill_style_str(&self.color(color));
        self.context.set_text_align(align);
        _ = self.context.fill_text(text, x, y);
    }

    /// Stretches rows of `width` RGBA pixels over a rectangle of data, with sharp edges.
    pub fn image(&self, rgba: &[u8], width: u32, x: Range<f64>, y: Range<f64>) {
        let draw = || {
            let pixels = ImageData::new_with_u8_clamped_array(Clamped(rgba), width).ok()?;
            let scratch: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
            scratch.set_width(width);
            scratch.set_height(pixels.height());
            let context: CanvasRenderingContext2d = scratch.get_context("2d").ok()??.unchecked_into();
            context.put_image_data(&pixels, 0.0, 0.0).ok()?;
            let [left, top, width, height] = self.pixels_of(x, y);
            self.context.set_image_smoothing_enabled(false);
            self.context
                .draw_image_with_html_canvas_element_and_dw_and_dh(&scratch, left, top, width, height)
                .ok()
        };
        self.clipped(|| _ = draw());
    }

    /// Ticks, labels and titles in the margins, and with `grid` faint lines across the data.
    pub fn axes(&self, x: Axis, y: Axis, grid: bool) {
        let Viewport { left, right, top, bottom } = self.area;
        let reach = |length: f64| if grid { length } else { 0.0 };
        self.context.set_fill_style_str(&self.color("--border"));
        self.context.fill_rect(left, bottom, right - left, 1.0);
        self.context.fill_rect(left - 1.0, top, 1.0, bottom - top);
        for tick in x.ticks(self.view.left, self.view.right, self.area.width() / 80.0) {
            let (at, reach) = (self.x(tick).round(), reach(bottom - top));
            self.context.set_fill_style_str(&self.color("--border"));
            self.context.fill_rect(at, bottom - reach, 1.0, reach + 4.0);
            self.text(&(x.label)(tick), at, bottom + 12.0, "center", "--text-dim");
        }
        for tick in y.ticks(self.view.top, self.view.bottom, self.area.height() / 32.0) {
            let at = self.y(tick).round();
            self.context.set_fill_style_str(&self.color("--border"));
            self.context.fill_rect(left - 4.0, at, reach(right - left) + 4.0, 1.0);
            self.text(&(y.label)(tick), left - 7.0, at, "right", "--text-dim");
        }
        self.text(x.title, (left + right) / 2.0, bottom + 27.0, "center", "--text-dim");
        self.context.save();
        _ = self.context.rotate(-std::f64::consts::FRAC_PI_2);
        self.text(y.title, -(top + bottom) / 2.0, 8.0, "center", "--text-dim");
        self.context.restore();
    }
}
