//! A surface of pixels in memory, the same in the page and in the command.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_7X13;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Line, PrimitiveStyle};
use embedded_graphics::text::{Baseline, Text};

use super::{Rect, Rgb, Surface};

pub(crate) struct Raster {
    pub size: [u32; 2],
    /// Row by row.
    pub pixels: Vec<Rgb>,
}

impl Raster {
    pub fn new(size: [u32; 2], color: Rgb) -> Self {
        Self { size, pixels: vec![color; (size[0] * size[1]) as usize] }
    }

    /// Each row of pixels inside a rectangle, with its y and its first x.
    fn rows(&mut self, rect: Rect) -> impl Iterator<Item = (usize, usize, &mut [Rgb])> {
        let rect = rect.within(Rect::new(0.0, 0.0, self.size[0].into(), self.size[1].into()));
        let [left, top, right, bottom] =
            [rect.left, rect.top, rect.right, rect.bottom].map(|it| it.round() as usize);
        let rows = self.pixels.chunks_mut(self.size[0] as usize).enumerate().take(bottom).skip(top);
        rows.filter_map(move |(y, row)| Some((y, left, row.get_mut(left..right)?)))
    }
}

fn point([x, y]: [f64; 2]) -> Point {
    Point::new(x.round() as i32, y.round() as i32)
}

impl Surface for Raster {
    fn fill(&mut self, rect: Rect, color: Rgb) {
        self.rows(rect).for_each(|(_, _, row)| row.fill(color));
    }

    fn line(&mut self, from: [f64; 2], to: [f64; 2], [red, green, blue]: Rgb) {
        let style = PrimitiveStyle::with_stroke(Rgb888::new(red, green, blue), 1);
        let Ok(()) = Line::new(point(from), point(to)).into_styled(style).draw(self);
    }

    fn text(&mut self, text: &str, at: [f64; 2], [red, green, blue]: Rgb) {
        let style = MonoTextStyle::new(&FONT_7X13, Rgb888::new(red, green, blue));
        let Ok(_) = Text::with_baseline(text, point(at), style, Baseline::Middle).draw(self);
    }

    fn cells(&mut self, colors: &[Rgb], width: u32, rect: Rect, clip: Rect) {
        let Some(height) = colors.len().checked_div(width as usize).filter(|&height| height > 0) else {
            return;
        };
        let index = |pixel: usize, start: f64, length: f64, count: usize| {
            (((pixel as f64 + 0.5 - start) / length * count as f64) as usize).min(count - 1)
        };
        for (y, left, row) in self.rows(rect.within(clip)) {
            let colors = &colors[index(y, rect.top, rect.height(), height) * width as usize..];
            for (x, pixel) in (left..).zip(row) {
                *pixel = colors[index(x, rect.left, rect.width(), width as usize)];
            }
        }
    }
}

impl OriginDimensions for Raster {
    fn size(&self) -> Size {
        Size::new(self.size[0], self.size[1])
    }
}

impl DrawTarget for Raster {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(Point { x, y }, color) in pixels {
            if (x as u32) < self.size[0] && (y as u32) < self.size[1] {
                self.pixels[(y as u32 * self.size[0] + x as u32) as usize] =
                    [color.r(), color.g(), color.b()];
            }
        }
        Ok(())
    }
}
