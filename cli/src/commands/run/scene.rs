//! Paints a scene's shapes with no GPU and no canvas, farthest first.

use warpscope_charts::{Raster, Rgba};
use warpscope_protocol::panel::{Camera, Projected, SCENE_BACKGROUND, Shape, ShapeKind};

/// A pixel of the file is one of the page.
pub const PIXEL_RATIO: f32 = 1.0;

type Point = [f64; 2];

struct Canvas {
    size: [u32; 2],
    pixels: Vec<Rgba>,
}

pub fn paint(words: &[u32], camera: &Camera, size: [u32; 2]) -> Raster {
    let mut canvas = Canvas { size, pixels: vec![SCENE_BACKGROUND; (size[0] * size[1]) as usize] };
    for projected in camera.project(Shape::read_all(words), size) {
        let color = projected.color_in(projected.light(camera));
        match projected.shape.kind {
            ShapeKind::Point | ShapeKind::Sphere => canvas.disc(&projected),
            ShapeKind::Quad => canvas.polygon(&projected.corners, color),
            ShapeKind::Line | ShapeKind::Arrow => {
                canvas.line(projected.corners[0], projected.corners[1], projected.width(PIXEL_RATIO), color);
            }
        }
        if let Some(head) = projected.arrow_head(PIXEL_RATIO) {
            canvas.polygon(&head, color);
        }
    }
    Raster::of_rgba(size[0], canvas.pixels.as_flattened())
}

impl Canvas {
    /// The rows or columns whose centres lie between two coordinates.
    fn between(&self, axis: usize, low: f64, high: f64) -> std::ops::Range<u32> {
        low.round() as u32..(high.round() as u32).min(self.size[axis])
    }

    fn blend(&mut self, x: u32, y: u32, [red, green, blue, alpha]: Rgba) {
        let pixel = &mut self.pixels[(y * self.size[0] + x) as usize];
        let alpha = u16::from(alpha);
        for (old, new) in pixel.iter_mut().zip([red, green, blue]) {
            *old = ((u16::from(new) * alpha + u16::from(*old) * (255 - alpha)) / 255) as u8;
        }
    }

    fn disc(&mut self, projected: &Projected) {
        let [centre_x, centre_y] = projected.corners[0];
        // A smaller one could fall between the centres of four pixels.
        let radius = projected.radius(PIXEL_RATIO).max(0.75);
        let is_shaded = projected.shape.kind == ShapeKind::Sphere && radius > 2.0;
        for y in self.between(1, centre_y - radius, centre_y + radius) {
            let down = (f64::from(y) + 0.5 - centre_y) / radius;
            let half_width = (1.0 - down * down).sqrt() * radius;
            for x in self.between(0, centre_x - half_width, centre_x + half_width) {
                let right = (f64::from(x) + 0.5 - centre_x) / radius;
                let light = if is_shaded { light_on_sphere([right, down]) } else { 1.0 };
                self.blend(x, y, projected.color_in(light));
            }
        }
    }

    fn line(&mut self, [from_x, from_y]: Point, [to_x, to_y]: Point, width: f64, color: Rgba) {
        let share = width.max(1.0) / 2.0 / (to_x - from_x).hypot(to_y - from_y);
        let [aside_x, aside_y] = [(from_y - to_y) * share, (to_x - from_x) * share];
        let corners = [
            [from_x + aside_x, from_y + aside_y],
            [to_x + aside_x, to_y + aside_y],
            [to_x - aside_x, to_y - aside_y],
            [from_x - aside_x, from_y - aside_y],
        ];
        self.polygon(&corners, color);
    }

    /// Each row is filled between the outermost edges that cross it.
    fn polygon(&mut self, corners: &[Point], color: Rgba) {
        let (top, bottom) = bounds(corners.iter().map(|&[_, y]| y));
        for y in self.between(1, top, bottom) {
            let middle = f64::from(y) + 0.5;
            let crossing = |(&[from_x, from_y], &[to_x, to_y]): (&Point, &Point)| {
                let crosses = (from_y <= middle) != (to_y <= middle);
                crosses.then(|| from_x + (to_x - from_x) * (middle - from_y) / (to_y - from_y))
            };
            let (left, right) =
                bounds(corners.iter().zip(corners.iter().cycle().skip(1)).filter_map(crossing));
            for x in self.between(0, left, right) {
                self.blend(x, y, color);
            }
        }
    }
}

/// With no number, the first is the greater.
fn bounds(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), number| (low.min(number), high.max(number)))
}

/// At a point so many radii from its centre.
fn light_on_sphere([right, down]: Point) -> f32 {
    let [highlight_right, highlight_down] = Projected::HIGHLIGHT;
    let from_highlight = (right - highlight_right).hypot(down - highlight_down);
    let to_edge = 1.0 - right.hypot(down);
    let share = (from_highlight / (from_highlight + to_edge)) as f32;

    let [first, middle, last] = Projected::SPHERE_LIGHT;
    let ((start, from), (end, to)) = if share < middle.0 { (first, middle) } else { (middle, last) };
    from + (to - from) * (share - start) / (end - start)
}
