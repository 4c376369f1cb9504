//! The axes and the ground grid that suit where a camera stands.

use super::{Camera, Label, Lens, Shape, ShapeKind};
use crate::color::Rgba;
use crate::numbers::short_number;

const AXIS_COLORS: [Rgba; 3] = [[240, 110, 110, 255], [110, 210, 130, 255], [120, 160, 255, 255]];
const GRID_COLOR: Rgba = [130, 145, 180, 46];

pub struct Axes {
    /// The longest round length that is in view: 1, 2 or 5 times a power of ten.
    length: f32,
    /// The grid's cells in that length.
    cells: i32,
}

impl Axes {
    pub fn fitting(camera: &Camera) -> Self {
        let reach = camera.distance / camera.focal_length * 0.9;
        let power = 10f32.powf(reach.log10().floor());
        if 5.0 * power <= reach {
            Self { length: 5.0 * power, cells: 5 }
        } else if 2.0 * power <= reach {
            Self { length: 2.0 * power, cells: 4 }
        } else {
            Self { length: power, cells: 5 }
        }
    }

    /// Three arrows from the origin, and a grid on the ground.
    pub fn shapes(&self) -> Vec<Shape> {
        let Self { length, cells } = *self;
        let arrow = |axis| Shape::stroke(ShapeKind::Arrow, [0.0; 3], along(axis, length), AXIS_COLORS[axis]);
        let mut shapes: Vec<Shape> = (0..3).map(arrow).collect();
        for step in -cells..=cells {
            let at = length * step as f32 / cells as f32;
            // The arrows lie on the middle lines' far halves.
            let end = if at == 0.0 { 0.0 } else { length };
            shapes.push(Shape::stroke(ShapeKind::Line, [at, 0.0, -length], [at, 0.0, end], GRID_COLOR));
            shapes.push(Shape::stroke(ShapeKind::Line, [-length, 0.0, at], [end, 0.0, at], GRID_COLOR));
        }
        shapes
    }

    /// Each axis's name and length, just past its arrow.
    pub fn labels(&self, lens: &Lens) -> Vec<Label> {
        let label = |axis: usize| {
            let text = format!("{} {}", ["x", "y", "z"][axis], short_number(self.length.into()));
            let label = Label::new(lens, along(axis, self.length * 1.1), text, AXIS_COLORS[axis])?;
            Some(Label { is_of_axis: true, ..label })
        };
        (0..3).filter_map(label).collect()
    }
}

/// The point so far along an axis.
fn along(axis: usize, length: f32) -> [f32; 3] {
    let mut point = [0.0; 3];
    point[axis] = length;
    point
}
