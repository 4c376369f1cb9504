//! Pixels with a depth, and which of them a polygon covers.

use std::ops::Range;

use super::BACKGROUND;
use crate::color::{Rgba, opaque};

/// Red, green and blue from 0 to 255, and alpha from 0 to 1.
pub type Ink = [f32; 4];

/// What is fainter is not drawn.
const LEAST_ALPHA: f32 = 0.02;

pub fn ink([red, green, blue, alpha]: Rgba) -> Ink {
    [red.into(), green.into(), blue.into(), f32::from(alpha) / 255.0]
}

pub struct Canvas {
    pub size: [u32; 2],
    pub pixels: Vec<Rgba>,
    /// One over the depth of what each pixel shows, which changes evenly across a flat shape. Zero where it is empty.
    pub nearness: Vec<f32>,
    /// The pixels that shapes have covered, seen or hidden.
    pub work: u64,
}

impl Canvas {
    pub fn new(size: [u32; 2]) -> Self {
        let count = size[0] as usize * size[1] as usize;
        Self { size, pixels: vec![opaque(BACKGROUND); count], nearness: vec![0.0; count], work: 0 }
    }

    /// The rows or columns whose centres lie between two coordinates.
    pub fn between(&self, axis: usize, low: f32, high: f32) -> Range<u32> {
        (low + 0.5) as u32..((high + 0.5) as u32).min(self.size[axis])
    }

    /// Calls `shade` with each pixel of a convex polygon, and its centre. Two that share an edge share no pixel.
    pub fn cover(&mut self, corners: &[[f32; 2]], mut shade: impl FnMut(&mut Self, usize, [f32; 2])) {
        let (top, bottom) = bounds(corners.iter().map(|&[_, y]| y));
        for row in self.between(1, top, bottom) {
            let middle = row as f32 + 0.5;
            let crossing = |(&one, &other): (&[f32; 2], &[f32; 2])| {
                // From the upper end, so that an edge rounds alike for the polygons on both its sides.
                let ([from_x, from_y], [to_x, to_y]) =
                    if one[1] < other[1] { (one, other) } else { (other, one) };
                let crosses = from_y < middle && middle <= to_y;
                crosses.then(|| from_x + (to_x - from_x) * ((middle - from_y) / (to_y - from_y)))
            };
            let (left, right) =
                bounds(corners.iter().zip(corners.iter().cycle().skip(1)).filter_map(crossing));
            let columns = self.between(0, left, right);
            self.work += 1 + columns.len() as u64;
            for column in columns {
                shade(self, (row * self.size[0] + column) as usize, [column as f32 + 0.5, middle]);
            }
        }
    }

    pub fn is_in_front(&self, pixel: usize, nearness: f32) -> bool {
        nearness >= self.nearness[pixel]
    }

    /// Blends it in, unless it is hidden. Only what is nearly opaque hides what is drawn later.
    pub fn put(&mut self, pixel: usize, nearness: f32, [red, green, blue, alpha]: Ink) {
        if alpha >= LEAST_ALPHA && self.is_in_front(pixel, nearness) {
            self.lay_over(pixel, [red * alpha, green * alpha, blue * alpha, alpha]);
            if alpha > 0.9 {
                self.nearness[pixel] = nearness;
            }
        }
    }

    /// For a colour that has been multiplied by its alpha.
    pub fn lay_over(&mut self, pixel: usize, [red, green, blue, alpha]: Ink) {
        let over = |new: f32, old: u8| (new + f32::from(old) * (1.0 - alpha) + 0.5) as u8;
        let old = self.pixels[pixel];
        self.pixels[pixel] = [over(red, old[0]), over(green, old[1]), over(blue, old[2]), u8::MAX];
    }
}

/// With no number, the first is the greater.
pub fn bounds(numbers: impl Iterator<Item = f32>) -> (f32, f32) {
    numbers
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), number| (low.min(number), high.max(number)))
}
