//! Paints a volume with no GPU, by marching rays through its voxels as far as the nearest shape.

use std::ops::Range;

use super::canvas::{Canvas, Ink};
use super::vector::{Vector, between, difference, length, scaled, sum};
use super::{Layer, Lens, ShapeKind};

/// Of one ray, which takes a step for each voxel that it passes.
const STEPS: Range<f32> = 8.0..1024.0;
/// A ray ends where less than this of what lies behind would show.
const LEAST_CLEARNESS: f32 = 0.01;
/// Rays are cast so far apart that about so many cross the picture's shorter side, and blended between.
const RAYS_A_SIDE: u32 = 200;

struct Volume<'a> {
    voxels: &'a [u32],
    sides: [usize; 3],
    /// From the world's units to voxels.
    scale: Vector,
    /// In voxels from the lowest corner.
    eye: Vector,
    /// What a unit of length takes away, at full density.
    extinction: f32,
    lens: &'a Lens,
}

/// What a ray has gathered, and where a shape stopped it.
#[derive(Clone, Copy)]
struct Cast {
    light: Ink,
    nearness: f32,
}

/// It does nothing for a layer that is no volume.
pub fn paint(canvas: &mut Canvas, layer: &Layer, lens: &Lens) {
    let Some(volume) = Volume::of(layer, lens) else { return };
    let [width, height] = canvas.size.map(|side| side as usize);
    let gap = (canvas.size[0].min(canvas.size[1]) / RAYS_A_SIDE).max(1) as usize;
    let cast = |canvas: &mut Canvas, x: usize, y: usize| {
        let nearness = canvas.nearness[y.min(height - 1) * width + x.min(width - 1)];
        Cast { light: volume.march([x as f32 + 0.5, y as f32 + 0.5], nearness, &mut canvas.work), nearness }
    };
    let row_of_rays = |canvas: &mut Canvas, y: usize| -> Vec<Cast> {
        (0..=width.div_ceil(gap)).map(|column| cast(canvas, column * gap, y)).collect()
    };

    let mut above = row_of_rays(canvas, 0);
    for top in (0..height).step_by(gap) {
        let below = row_of_rays(canvas, top + gap);
        for (column, left) in (0..width).step_by(gap).enumerate() {
            let around @ [top_left, top_right, bottom_left, bottom_right] =
                [above[column], above[column + 1], below[column], below[column + 1]];
            let is_empty = around.iter().all(|cast| cast.light[3] == 0.0);
            for y in top..height.min(top + gap) {
                for x in left..width.min(left + gap) {
                    // At the edge of a shape, the rays around a pixel end elsewhere than its own.
                    let nearness = canvas.nearness[y * width + x];
                    if around.iter().any(|cast| (cast.nearness - nearness).abs() > nearness * 0.01) {
                        let own = cast(canvas, x, y).light;
                        canvas.lay_over(y * width + x, own);
                    } else if !is_empty {
                        let [across, down] = [x - left, y - top].map(|pixels| pixels as f32 / gap as f32);
                        let upper = between(top_left.light, top_right.light, across);
                        let lower = between(bottom_left.light, bottom_right.light, across);
                        canvas.lay_over(y * width + x, between(upper, lower, down));
                    }
                }
            }
        }
        above = below;
    }
}

impl<'a> Volume<'a> {
    fn of(layer: &'a Layer, lens: &'a Lens) -> Option<Self> {
        let shape = layer.shapes.first().filter(|shape| shape.kind() == ShapeKind::Volume)?;
        let sides = shape.voxels_a_side().map(|side| side as usize);
        let size = difference(shape.corner(1), shape.corner(0));
        let is_whole = layer.voxels.len() >= shape.voxels() as usize;
        if !is_whole || !(0..3).all(|axis| sides[axis] > 1 && size[axis] > 0.0) {
            return None;
        }
        let scale = [0, 1, 2].map(|axis| (sides[axis] - 1) as f32 / size[axis]);
        let from_corner = difference(lens.eye(), shape.corner(0));
        Some(Self {
            voxels: &layer.voxels,
            sides,
            scale,
            eye: [0, 1, 2].map(|axis| from_corner[axis] * scale[axis]),
            extinction: shape.size().max(0.0) / size.into_iter().fold(0.0, f32::max),
            lens,
        })
    }

    /// The light that reaches a pixel, multiplied by its alpha.
    fn march(&self, pixel: [f32; 2], nearness: f32, work: &mut u64) -> Ink {
        // A unit along it is a unit of depth.
        let in_world = self.lens.turned_back(self.lens.ray(pixel));
        let ray = [0, 1, 2].map(|axis| in_world[axis] * self.scale[axis]);
        let mut enters = self.lens.near;
        let mut leaves = 1.0 / nearness;
        for ((side, eye), ray) in self.sides.into_iter().zip(self.eye).zip(ray) {
            let [one, other] = [0.0, (side - 1) as f32].map(|face| (face - eye) / ray);
            enters = enters.max(one.min(other));
            leaves = leaves.min(one.max(other));
        }
        let mut light = [0.0; 4];
        if enters >= leaves {
            return light;
        }

        let steps = ((leaves - enters) * length(ray)).ceil().clamp(STEPS.start, STEPS.end);
        let step = (leaves - enters) / steps;
        let thickness = step * length(in_world) * self.extinction;
        let mut clearness = 1.0;
        for index in 0..steps as u32 {
            *work += 1;
            let [red, green, blue, density] =
                self.at(sum(self.eye, scaled(ray, enters + (index as f32 + 0.5) * step)));
            if density > 0.0 {
                let taken = clearness * (1.0 - (-density * thickness).exp());
                let weight = taken / density;
                light = [
                    light[0] + red * weight,
                    light[1] + green * weight,
                    light[2] + blue * weight,
                    light[3] + taken,
                ];
                clearness -= taken;
                if clearness < LEAST_CLEARNESS {
                    break;
                }
            }
        }
        light
    }

    /// Blended from the eight voxels around a point, each colour multiplied by its density.
    fn at(&self, point: Vector) -> Ink {
        let [_, y_side, z_side] = self.sides;
        let cell = [0, 1, 2].map(|axis| (point[axis] as usize).min(self.sides[axis] - 2));
        let first = (cell[0] * y_side + cell[1]) * z_side + cell[2];
        let rows = [first, first + z_side, first + y_side * z_side, first + (y_side + 1) * z_side];
        if rows.iter().all(|&row| (self.voxels[row] | self.voxels[row + 1]) >> 24 == 0) {
            return [0.0; 4];
        }

        let voxel = |index: usize| {
            let [red, green, blue, density] = self.voxels[index].to_le_bytes();
            let density = f32::from(density) / 255.0;
            [f32::from(red) * density, f32::from(green) * density, f32::from(blue) * density, density]
        };
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - cell[axis] as f32);
        let [a, b, c, d] = rows.map(|row| between(voxel(row), voxel(row + 1), z));
        between(between(a, b, y), between(c, d, y), x)
    }
}
