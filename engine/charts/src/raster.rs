//! A surface of pixels in memory, the same in the page and in the command.

use std::convert::Infallible;

use embedded_graphics::geometry::Point as Coordinates;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_7X13;
use embedded_graphics::pixelcolor::{Rgb888, RgbColor};
use embedded_graphics::prelude::{Dimensions, DrawTarget, Drawable, Pixel, Primitive, Size};
use embedded_graphics::primitives::{Line, PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};

use crate::color::{Rgb, Rgba, opaque};
use crate::geometry::{Point, Rect};
use crate::surface::{Align, Pen, Surface, TextStyle};
use crate::text::text_width;

/// It has no antialiasing, and one font.
pub struct Raster {
    pub(crate) size: [u32; 2],
    /// Row by row.
    pub(crate) pixels: Vec<Rgb>,
    /// Each lies within the one before.
    clips: Vec<Rect>,
}

/// The part of a row of pixels that lies in a rectangle.
struct Run<'a> {
    y: usize,
    left: usize,
    pixels: &'a mut [Rgb],
}

impl Raster {
    pub fn new([width, height]: [u32; 2], color: Rgb) -> Self {
        Self { size: [width, height], pixels: vec![color; (width * height) as usize], clips: Vec::new() }
    }

    /// From rows of four bytes a pixel. What is translucent is laid over black.
    pub fn of_rgba(width: u32, rgba: &[u8]) -> Self {
        let over_black = |&[red, green, blue, alpha]: &Rgba| {
            [red, green, blue].map(|channel| (u16::from(channel) * u16::from(alpha) / 255) as u8)
        };
        let pixels: Vec<Rgb> = rgba.as_chunks().0.iter().map(over_black).collect();
        Self { size: [width, pixels.len() as u32 / width.max(1)], pixels, clips: Vec::new() }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Row by row.
    pub fn to_rgba(&self) -> Vec<Rgba> {
        self.pixels.iter().copied().map(opaque).collect()
    }

    /// Each pixel takes the colour that was under its centre.
    pub fn resized(&self, size: [u32; 2]) -> Self {
        let mut resized = Self::new(size, [0; 3]);
        resized.image(&self.to_rgba(), self.size[0], resized.clip());
        resized
    }

    /// What may be drawn on.
    fn clip(&self) -> Rect {
        let [width, height] = self.size;
        self.clips.last().copied().unwrap_or(Rect::sized(width.into(), height.into()))
    }

    fn runs(&mut self, rect: Rect) -> impl Iterator<Item = Run<'_>> {
        let Rect { left, top, right, bottom } = rect.within(self.clip()).snapped();
        let [left, top, right, bottom] = [left, top, right, bottom].map(|side| side as usize);
        let rows = self.pixels.chunks_mut(self.size[0] as usize).enumerate().take(bottom).skip(top);
        rows.filter_map(move |(y, row)| Some(Run { y, left, pixels: row.get_mut(left..right)? }))
    }

    fn set(&mut self, Coordinates { x, y }: Coordinates, color: Rgb888) {
        if self.clip().snapped().contains((x.into(), y.into())) {
            self.pixels[y as usize * self.size[0] as usize + x as usize] = [color.r(), color.g(), color.b()];
        }
    }
}

fn nearest_pixel((x, y): Point) -> Coordinates {
    Coordinates::new(x.round() as i32, y.round() as i32)
}

/// Whether the point so far along a line lies in a dash.
fn is_in_dash(dashes: &[f64], distance: f64) -> bool {
    let mut rest = distance % dashes.iter().sum::<f64>();
    for (index, length) in dashes.iter().enumerate() {
        if rest < *length {
            return index % 2 == 0;
        }
        rest -= length;
    }
    true
}

impl Surface for Raster {
    fn fill(&mut self, rect: Rect, color: Rgb) {
        for run in self.runs(rect) {
            run.pixels.fill(color);
        }
    }

    fn stroke(&mut self, points: &[Point], pen: Pen) {
        let [red, green, blue] = pen.color;
        let style =
            PrimitiveStyle::with_stroke(Rgb888::new(red, green, blue), (pen.width.round() as u32).max(1));
        let mut travelled = 0.0;
        for (&(from_x, from_y), &(to_x, to_y)) in points.iter().zip(points.iter().skip(1)) {
            let length = (to_x - from_x).hypot(to_y - from_y);
            if !length.is_finite() {
                continue;
            }
            let line = Line::new(nearest_pixel((from_x, from_y)), nearest_pixel((to_x, to_y)));
            for Pixel(at, color) in line.into_styled(style).pixels() {
                let along = (f64::from(at.x) - from_x).hypot(f64::from(at.y) - from_y);
                if is_in_dash(pen.dashes, travelled + along) {
                    self.set(at, color);
                }
            }
            travelled += length;
        }
    }

    fn text(&mut self, text: &str, at: Point, style: TextStyle) {
        let start = match style.align {
            Align::Left => 0.0,
            Align::Center => -text_width(text) / 2.0,
            Align::Right => -text_width(text),
        };
        let [red, green, blue] = style.color;
        let font = MonoTextStyle::new(&FONT_7X13, Rgb888::new(red, green, blue));
        let mut target = Anchored { raster: self, origin: nearest_pixel(at), is_vertical: style.is_vertical };
        let Ok(_) =
            Text::with_baseline(text, nearest_pixel((start, 0.0)), font, Baseline::Middle).draw(&mut target);
    }

    fn image(&mut self, pixels: &[Rgba], width: u32, rect: Rect) {
        let width = width as usize;
        if width == 0 || pixels.len() < width {
            return;
        }
        let height = pixels.len() / width;
        // Which of `count` source pixels lies under the centre of one of ours.
        let source_index = |pixel: usize, start: f64, length: f64, count: usize| {
            (((pixel as f64 + 0.5 - start) / length * count as f64) as usize).min(count - 1)
        };
        for run in self.runs(rect) {
            let source_row = &pixels[source_index(run.y, rect.top, rect.height(), height) * width..];
            for (x, pixel) in (run.left..).zip(run.pixels) {
                let [red, green, blue, alpha] = source_row[source_index(x, rect.left, rect.width(), width)];
                if alpha != 0 {
                    *pixel = [red, green, blue];
                }
            }
        }
    }

    fn push_clip(&mut self, rect: Rect) {
        self.clips.push(rect.within(self.clip()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }
}

/// A raster as `embedded_graphics` draws text on it: from the text's anchor, and perhaps turned about that.
struct Anchored<'a> {
    raster: &'a mut Raster,
    origin: Coordinates,
    is_vertical: bool,
}

impl Dimensions for Anchored<'_> {
    /// Text does not look at it, and [`Raster::set`] clips.
    fn bounding_box(&self) -> Rectangle {
        let [width, height] = self.raster.size;
        Rectangle::new(-self.origin, Size::new(width, height))
    }
}

impl DrawTarget for Anchored<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(offset, color) in pixels {
            let offset = if self.is_vertical { Coordinates::new(offset.y, -offset.x) } else { offset };
            self.raster.set(self.origin + offset, color);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::surface::Font;

    const PAPER: Rgb = [255; 3];
    const INK: Rgb = [0; 3];

    fn row(raster: &Raster, y: usize) -> String {
        let row = raster.pixels.chunks(raster.size[0] as usize).nth(y).unwrap();
        row.iter().map(|&pixel| if pixel == INK { '#' } else { '.' }).collect()
    }

    #[test]
    fn lines_are_dashed_broken_and_clipped() {
        let mut raster = Raster::new([12, 3], PAPER);
        raster.stroke(&[(0.0, 0.0), (11.0, 0.0)], Pen { color: INK, width: 1.0, dashes: &[3.0, 2.0] });
        let broken = [(0.0, 1.0), (3.0, 1.0), (5.0, f64::NAN), (8.0, 1.0), (11.0, 1.0)];
        raster.stroke(&broken, Pen::solid(INK, 1.0));
        raster.push_clip(Rect::new(2.0, 0.0, 4.0, 3.0));
        raster.stroke(&[(-5.0, 2.0), (20.0, 2.0)], Pen::solid(INK, 1.0));
        assert_eq!([0, 1, 2].map(|y| row(&raster, y)), ["###..###..##", "####....####", "..####......"]);
    }

    #[test]
    fn vertical_text_reads_upwards() {
        let mut raster = Raster::new([16, 40], PAPER);
        let style = TextStyle { color: INK, font: Font::Sans, align: Align::Center, is_vertical: true };
        raster.text("M   ", (8.0, 20.0), style);
        let inked: Vec<usize> = (0..40).filter(|&y| row(&raster, y).contains('#')).collect();
        assert!(!inked.is_empty() && inked.iter().all(|y| (27..=34).contains(y)), "{inked:?}");
    }
}
