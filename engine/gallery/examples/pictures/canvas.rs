//! A gallery picture, and the few ways to fill one.

use std::ops::Range;

use warpscope_charts::color::{opaque, stepped_gradient};
use warpscope_charts::{Ramp, Rgb};
use warpscope_data::Picture;

pub const WIDTH: u32 = 320;
pub const HEIGHT: u32 = 200;
const BACKGROUND: Rgb = [18, 21, 31];

pub struct Canvas {
    pub picture: Picture,
}

/// Where a number stands between the least and the greatest of some.
fn share_among(numbers: impl Iterator<Item = f64>) -> impl Fn(f64) -> f64 {
    let Ramp { low, high } = Ramp::over(numbers);
    move |number| if high > low { (number - low) / (high - low) } else { 0.5 }
}

impl Canvas {
    fn painted(color: impl Fn(u32, u32) -> Rgb) -> Self {
        let pixel = |index: u32| opaque(color(index % WIDTH, index / WIDTH));
        let rgba = (0..WIDTH * HEIGHT).flat_map(pixel).collect();
        Self { picture: Picture { width: WIDTH, height: HEIGHT, rgba } }
    }

    pub fn blank() -> Self {
        Self::painted(|_, _| BACKGROUND)
    }

    /// Both ranges are shares of the picture. A box that is large enough leaves a gap to its neighbours.
    pub fn fill(&mut self, across: Range<f64>, down: Range<f64>, color: Rgb) {
        let pixels = |range: Range<f64>, size: u32| {
            let [start, end] =
                [range.start, range.end].map(|share| ((share * f64::from(size)) as u32).min(size - 1));
            let gap = if end > start + 3 { 1 } else { 0 };
            start..(end - gap).max(start + 1)
        };
        for y in pixels(down, HEIGHT) {
            for x in pixels(across.clone(), WIDTH) {
                self.picture.rgba[(y * WIDTH + x) as usize * 4..][..3].copy_from_slice(&color);
            }
        }
    }

    /// Scales a picture to cover the canvas, and cuts off the rest.
    pub fn covered_by(picture: &Picture) -> Self {
        let [width, height] = [picture.width, picture.height].map(f64::from);
        let scale = (width / f64::from(WIDTH)).min(height / f64::from(HEIGHT));
        let sample = |x: f64, y: f64, channel: usize| {
            let column = (width / 2.0 + (x - f64::from(WIDTH) / 2.0) * scale) as usize;
            let row = (height / 2.0 + (y - f64::from(HEIGHT) / 2.0) * scale) as usize;
            u32::from(picture.rgba[(row * picture.width as usize + column) * 4 + channel])
        };
        Self::painted(|x, y| {
            // Each pixel is the mean of four samples.
            let points = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)];
            let sum = |channel| {
                points
                    .iter()
                    .map(|(dx, dy)| sample(f64::from(x) + dx, f64::from(y) + dy, channel))
                    .sum::<u32>()
            };
            // Five bits a channel make the file a third of the size.
            [0, 1, 2].map(|channel| (sum(channel) / 4) as u8 & !7)
        })
    }

    pub fn heatmap(cells: &[f64], width: usize) -> Self {
        let share = share_among(cells.iter().copied());
        let rgba = cells.iter().flat_map(|&cell| opaque(stepped_gradient(share(cell)))).collect();
        Self::covered_by(&Picture { width: width as u32, height: (cells.len() / width) as u32, rgba })
    }

    /// A row of cells for each moment.
    pub fn history(rows: &[Vec<f64>]) -> Self {
        let mut canvas = Self::blank();
        let share = share_among(rows.iter().flatten().copied());
        let part = |index: usize, count: usize| {
            let edge = |index: usize| 0.05 + 0.9 * index as f64 / count as f64;
            edge(index)..edge(index + 1)
        };
        for (y, row) in rows.iter().enumerate() {
            for (x, &cell) in row.iter().enumerate() {
                canvas.fill(part(x, row.len()), part(y, rows.len()), stepped_gradient(share(cell)));
            }
        }
        canvas
    }

    pub fn bars(numbers: &[f64]) -> Self {
        let mut canvas = Self::blank();
        let share = share_among(numbers.iter().copied().chain([0.0]));
        let edge = |index: usize| 0.05 + 0.9 * index as f64 / numbers.len() as f64;
        for (index, &number) in numbers.iter().enumerate() {
            let [tip, base] = [number, 0.0].map(|end| 0.92 - 0.84 * share(end));
            let color = stepped_gradient(0.25 + 0.75 * share(number));
            canvas.fill(edge(index)..edge(index + 1), tip.min(base)..tip.max(base), color);
        }
        canvas
    }
}
