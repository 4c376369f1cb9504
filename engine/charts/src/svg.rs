//! A surface that becomes an `<svg>` element of an HTML page, which prints as sharply as its text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::color::{Rgb, Rgba};
use crate::encode;
use crate::geometry::{Point, Rect};
use crate::surface::{Align, Font, Pen, Surface, TextStyle};

/// Text that stays text, in an element or in an attribute's double quotes.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(character),
            _ if character.is_control() => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub struct Svg {
    markup: String,
    failure: Option<String>,
}

impl Svg {
    /// `description` is for those who cannot see it.
    pub fn new([width, height]: [u32; 2], description: &str) -> Self {
        let description = escaped(description);
        let markup = format!(
            r#"<svg role="img" aria-label="{description}" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-size="12" dominant-baseline="central">"#
        );
        Self { markup, failure: None }
    }

    /// An error is that of an image's encoder.
    pub fn finish(self) -> Result<String, String> {
        self.failure.map_or(Ok(self.markup + "</svg>"), Err)
    }
}

fn place(rect: Rect) -> String {
    format!(
        r#"x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#,
        rect.left,
        rect.top,
        rect.width(),
        rect.height()
    )
}

impl Surface for Svg {
    fn fill(&mut self, rect: Rect, color: Rgb) {
        self.markup += &format!(r#"<rect {} fill="{}"/>"#, place(rect), hex(color));
    }

    fn stroke(&mut self, points: &[Point], pen: Pen) {
        let mut path = String::new();
        for unbroken in points.split(|(x, y)| !x.is_finite() || !y.is_finite()) {
            for (index, (x, y)) in unbroken.iter().enumerate() {
                path += &format!("{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' });
            }
        }
        let dashes = warpscope_base::words::joined(pen.dashes, " ");
        self.markup += &format!(
            r#"<path d="{path}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{dashes}" stroke-linejoin="round"/>"#,
            hex(pen.color),
            pen.width
        );
    }

    fn text(&mut self, text: &str, (x, y): Point, style: TextStyle) {
        let anchor = match style.align {
            Align::Left => "start",
            Align::Center => "middle",
            Align::Right => "end",
        };
        let turn = if style.is_vertical { " rotate(-90)" } else { "" };
        // At this size a character of a usual monospace font is seven pixels wide.
        let font = if style.font == Font::Mono { r#" font-family="monospace" font-size="11.6""# } else { "" };
        self.markup += &format!(
            r#"<text transform="translate({x:.1} {y:.1}){turn}" text-anchor="{anchor}" fill="{}"{font}>{}</text>"#,
            hex(style.color),
            escaped(text)
        );
    }

    fn image(&mut self, pixels: &[Rgba], width: u32, rect: Rect) {
        let size = [width, pixels.len() as u32 / width.max(1)];
        // Browsers would smooth it when they enlarge it, and drop rows when they shrink it sharply.
        let rendering = if f64::from(width) <= rect.width() { "pixelated" } else { "auto" };
        match encode::png_of(size, png::ColorType::Rgba, pixels.as_flattened()) {
            Ok(png) => {
                self.markup += &format!(
                    r#"<image {} preserveAspectRatio="none" style="image-rendering:{rendering}" href="data:image/png;base64,{}"/>"#,
                    place(rect),
                    STANDARD.encode(png)
                );
            }
            Err(failure) => self.failure = Some(failure),
        }
    }

    /// An inner `<svg>` clips without an id, which would have to differ from those of the page's other charts.
    fn push_clip(&mut self, rect: Rect) {
        let view = format!("{:.1} {:.1} {:.1} {:.1}", rect.left, rect.top, rect.width(), rect.height());
        self.markup += &format!(r#"<svg {} viewBox="{view}">"#, place(rect));
    }

    fn pop_clip(&mut self) {
        self.markup += "</svg>";
    }
}
