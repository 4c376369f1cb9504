//! A canvas element, as a surface for charts.

use std::f64::consts::FRAC_PI_2;

use leptos::prelude::*;
use warpscope_charts::color::opaque;
use warpscope_charts::{Align, Font, Pen, Point, Rect, Rgb, Rgba, Surface, TextStyle};
use wasm_bindgen::{Clamped, JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use super::color::css;

const SANS: &str = "11px Inter, system-ui, sans-serif";
/// At this size a monospaced character is the seven pixels that charts count on.
const MONO_SIZE: &str = "11.6px";

/// It counts in CSS pixels. What a browser refuses to draw is left out, since the next frame draws everything again.
pub struct Canvas {
    context: CanvasRenderingContext2d,
    /// Setting a font is slow, so the context keeps this one until another is needed.
    font: Option<Font>,
}

fn context_of(element: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(element.get_context("2d").ok()??.unchecked_into())
}

/// The page's `--mono` token.
fn mono_family() -> Option<String> {
    let style = window().get_computed_style(&document().document_element()?).ok()??;
    style.get_property_value("--mono").ok()
}

/// Only another canvas can be drawn stretched; `put_image_data` ignores scales and clips.
fn canvas_of_pixels(pixels: &[Rgba], width: u32) -> Option<HtmlCanvasElement> {
    let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), width).ok()?;
    let element: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    element.set_width(width);
    element.set_height(image.height());
    context_of(&element)?.put_image_data(&image, 0.0, 0.0).ok()?;
    Some(element)
}

impl Canvas {
    /// Clears an element, and gives it the screen's own pixels for a size in CSS pixels.
    pub fn new(element: &HtmlCanvasElement, width: f64, height: f64) -> Option<Self> {
        let ratio = window().device_pixel_ratio();
        element.set_width((width * ratio).round() as u32);
        element.set_height((height * ratio).round() as u32);

        let context = context_of(element)?;
        context.scale(ratio, ratio).ok()?;
        context.set_text_baseline("middle");
        context.set_line_join("round");
        context.set_image_smoothing_enabled(false);
        Some(Self { context, font: None })
    }

    fn use_font(&mut self, font: Font) {
        if self.font == Some(font) {
            return;
        }
        self.font = Some(font);
        match font {
            Font::Sans => self.context.set_font(SANS),
            Font::Mono => {
                let family = mono_family().unwrap_or_else(|| "monospace".into());
                self.context.set_font(&format!("{MONO_SIZE} {family}"));
            }
        }
    }
}

impl Surface for Canvas {
    fn fill(&mut self, rect: Rect, color: Rgb) {
        self.context.set_fill_style_str(&css(opaque(color)));
        self.context.fill_rect(rect.left, rect.top, rect.width(), rect.height());
    }

    fn stroke(&mut self, points: &[Point], pen: Pen) {
        self.context.begin_path();
        let mut is_pen_down = false;
        for &(x, y) in points {
            if !x.is_finite() || !y.is_finite() {
                is_pen_down = false;
            } else if is_pen_down {
                self.context.line_to(x, y);
            } else {
                self.context.move_to(x, y);
                is_pen_down = true;
            }
        }

        let dashes: js_sys::Array = pen.dashes.iter().copied().map(JsValue::from).collect();
        _ = self.context.set_line_dash(&dashes);
        self.context.set_stroke_style_str(&css(opaque(pen.color)));
        self.context.set_line_width(pen.width);
        self.context.stroke();
    }

    fn text(&mut self, text: &str, (x, y): Point, style: TextStyle) {
        self.use_font(style.font);
        self.context.set_fill_style_str(&css(opaque(style.color)));
        self.context.set_text_align(match style.align {
            Align::Left => "left",
            Align::Center => "center",
            Align::Right => "right",
        });

        // Half a pixel lower, monospaced text sits as the bitmap font of an export does.
        let y = if style.font == Font::Mono { y + 0.5 } else { y };
        if style.is_vertical {
            self.context.save();
            _ = self.context.rotate(-FRAC_PI_2);
            _ = self.context.fill_text(text, -y, x);
            self.context.restore();
        } else {
            _ = self.context.fill_text(text, x, y);
        }
    }

    fn image(&mut self, pixels: &[Rgba], width: u32, rect: Rect) {
        // There is none for a chart without cells.
        let Some(source) = canvas_of_pixels(pixels, width) else { return };
        _ = self.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            &source,
            rect.left,
            rect.top,
            rect.width(),
            rect.height(),
        );
    }

    fn push_clip(&mut self, rect: Rect) {
        self.context.save();
        self.context.begin_path();
        self.context.rect(rect.left, rect.top, rect.width(), rect.height());
        self.context.clip();
    }

    fn pop_clip(&mut self) {
        self.context.restore();
        // That has put back whichever font was set before the clip.
        self.font = None;
    }
}
