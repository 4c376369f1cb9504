//! What a call of `Draw` leaves in a scene's buffer: a record of sixteen words.
//!
//! | kind | 0-2 | 3 | 4-6 | 7 | 8-10 | 11 | 12-14 | 15 |
//! | --- | --- | --- | --- | --- | --- | --- | --- | --- |
//! | point to quad | corner | kind | corner | size | corner | colour | corner | |
//! | triangle | corner | kind | corner | colour | corner | colour | three normals | colour |
//! | volume | lowest corner | kind | highest corner | opacity | voxels a side | | | |
//!
//! A label has its point and its kind, and then its colour, its site and its values. Colours and normals have a byte
//! for each component. A volume is alone in its layer, and the colours of its voxels follow it there.

use super::vector::{Vector, difference, length};
use crate::color::Rgba;

/// Room around the shapes when a camera frames them.
const MARGIN: f32 = 1.1;

/// In the order of the numbers that kernels give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    Point,
    Sphere,
    Line,
    Arrow,
    Quad,
    Triangle,
    Text,
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(pub [u32; Shape::WORDS]);

impl Shape {
    pub const WORDS: usize = 16;

    /// A line or an arrow, one CSS pixel wide.
    pub fn stroke(kind: ShapeKind, from: Vector, to: Vector, color: Rgba) -> Self {
        let mut words = [0; Self::WORDS];
        words[..3].copy_from_slice(&from.map(f32::to_bits));
        words[3] = kind as u32;
        words[4..7].copy_from_slice(&to.map(f32::to_bits));
        words[7] = 1f32.to_bits();
        words[11] = u32::from_le_bytes(color);
        Self(words)
    }

    pub fn kind(&self) -> ShapeKind {
        use ShapeKind::*;
        [Point, Sphere, Line, Arrow, Quad, Triangle, Text, Volume][self.0[3].min(Volume as u32) as usize]
    }

    pub fn corner(&self, index: usize) -> Vector {
        [0, 1, 2].map(|axis| f32::from_bits(self.0[4 * index + axis]))
    }

    /// Those that its kind has.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vector> {
        let count = match self.kind() {
            ShapeKind::Point | ShapeKind::Sphere | ShapeKind::Text => 1,
            ShapeKind::Line | ShapeKind::Arrow | ShapeKind::Volume => 2,
            ShapeKind::Triangle => 3,
            ShapeKind::Quad => 4,
        };
        (0..count).map(|index| self.corner(index))
    }

    /// A sphere's radius, a volume's opacity, or else a width in CSS pixels.
    pub fn size(&self) -> f32 {
        f32::from_bits(self.0[7])
    }

    /// Only a triangle's differ from corner to corner.
    pub fn color(&self, corner: usize) -> Rgba {
        let word = match self.kind() {
            ShapeKind::Triangle => 7 + 4 * corner,
            ShapeKind::Text => 4,
            _ => 11,
        };
        self.0[word].to_le_bytes()
    }

    /// Of a triangle's corner, and of any length. It is zero where the triangle is flat.
    pub fn normal(&self, corner: usize) -> Vector {
        let [x, y, z, _] = self.0[12 + corner].to_le_bytes();
        [x, y, z].map(|byte| f32::from(byte as i8))
    }

    /// Of a label: which `Draw.Text` it is, and the values in its text.
    pub fn message(&self) -> (u32, &[u32]) {
        (self.0[5], &self.0[6..])
    }

    /// Of a volume.
    pub fn voxels_a_side(&self) -> [u32; 3] {
        [self.0[8], self.0[9], self.0[10]]
    }

    /// None, but for a volume.
    pub fn voxels(&self) -> u32 {
        if self.kind() != ShapeKind::Volume {
            return 0;
        }
        self.voxels_a_side().into_iter().fold(1, u32::saturating_mul)
    }
}

/// What one `Render` drew.
#[derive(Default)]
pub struct Layer {
    pub shapes: Vec<Shape>,
    /// Those of its volume, with z changing fastest.
    pub voxels: Vec<u32>,
}

impl Layer {
    /// Words before the first shape of a buffer. The first of them counts the shapes.
    pub const HEADER_WORDS: u32 = 4;

    /// From the words after the header.
    pub fn of_shapes(words: &[u32]) -> Self {
        Self { shapes: words.as_chunks().0.iter().copied().map(Shape).collect(), voxels: Vec::new() }
    }
}

/// The centre and radius of a ball around nearly all the shapes of each layer.
pub fn bounding_ball(layers: &[Layer]) -> Option<([f32; 3], f32)> {
    let mut centre = [0.0; 3];
    for (axis, middle) in centre.iter_mut().enumerate() {
        let range = |layer: &Layer| {
            trimmed_range(layer.shapes.iter().flat_map(Shape::corners).map(|corner| corner[axis]))
        };
        let joined =
            |(low, high): (f32, f32), (other_low, other_high)| (low.min(other_low), high.max(other_high));
        let (low, high) = layers.iter().filter_map(range).reduce(joined)?;
        *middle = low.midpoint(high);
    }

    let reach_of = |layer: &Layer| {
        let reaches = layer.shapes.iter().flat_map(|shape| {
            let own_radius = if shape.kind() == ShapeKind::Sphere { shape.size() } else { 0.0 };
            shape.corners().map(move |corner| length(difference(corner, centre)) + own_radius)
        });
        trimmed_range(reaches).map(|(_, farthest)| farthest)
    };
    let reach = layers.iter().filter_map(reach_of).reduce(f32::max)?;
    let radius = if reach > 0.0 { reach * MARGIN } else { 1.0 };
    Some((centre, radius))
}

/// Leaves out one number in a hundred at each end, so that a body that was flung away does not shrink the rest.
fn trimmed_range(numbers: impl Iterator<Item = f32>) -> Option<(f32, f32)> {
    let mut numbers: Vec<f32> = numbers.filter(|number| number.is_finite()).collect();
    numbers.sort_by(f32::total_cmp);
    let outliers = numbers.len() / 100;
    let kept = &numbers[outliers..numbers.len() - outliers];
    Some((*kept.first()?, *kept.last()?))
}
