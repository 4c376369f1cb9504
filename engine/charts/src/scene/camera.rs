//! Where a scene is seen from.

use serde::{Deserialize, Serialize};

use super::vector::{Vector, difference, dot, length, scaled, sum};

/// Orbits a target, with y up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub target: [f32; 3],
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
    /// The distance at which one unit fills half the picture's shorter side.
    pub focal_length: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self::framing(([0.0; 3], 1.0))
    }
}

impl Camera {
    const USUAL_FOCAL_LENGTH: f32 = 2.6;

    /// Shows all of a ball, from a little above and to the right.
    pub fn framing((target, radius): ([f32; 3], f32)) -> Self {
        let focal_length = Self::USUAL_FOCAL_LENGTH;
        Self { target, yaw: 0.6, pitch: 0.45, distance: radius * focal_length * 0.95, focal_length }
    }

    /// `degrees` is the angle across the shorter side. `None` where the two points give no direction.
    pub fn looking(eye: [f32; 3], target: [f32; 3], degrees: f32) -> Option<Self> {
        let back @ [x, y, z] = difference(eye, target);
        let distance = length(back);
        let focal_length = 1.0 / (degrees.clamp(1.0, 170.0).to_radians() / 2.0).tan();
        let camera = Self { target, yaw: x.atan2(z), pitch: y.atan2(x.hypot(z)), distance, focal_length };
        (distance.is_normal() && focal_length.is_finite()).then_some(camera)
    }

    /// The rows of the matrix from the world to the camera: rightward, upward, and the depth before it.
    pub fn rows(&self) -> [[f32; 4]; 3] {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        let row = |axis @ [x, y, z]: Vector, shift: f32| [x, y, z, shift - dot(axis, self.target)];
        [
            row([cos_yaw, 0.0, -sin_yaw], 0.0),
            row([-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch], 0.0),
            row([-sin_yaw * cos_pitch, -sin_pitch, -cos_yaw * cos_pitch], self.distance),
        ]
    }

    /// `pixel_ratio` of the picture's pixels make a CSS pixel.
    pub fn lens(&self, size: [u32; 2], pixel_ratio: f32) -> Lens {
        let focal = self.focal_length * size[0].min(size[1]) as f32 / 2.0;
        Lens { rows: self.rows(), size, focal, near: self.distance * 0.01, pixel_ratio }
    }
}

/// A camera, for a picture of one size.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub rows: [[f32; 4]; 3],
    pub size: [u32; 2],
    /// Pixels to a unit, at a depth of one.
    pub focal: f32,
    /// Nothing nearer than this is drawn.
    pub near: f32,
    pub pixel_ratio: f32,
}

impl Lens {
    /// `None` for a point that is not before the camera.
    pub fn pixel_of(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        let seen = self.seen(point);
        (seen[2] >= self.near).then(|| self.pixel(seen))
    }

    pub fn depth_of(&self, point: [f32; 3]) -> f32 {
        self.seen(point)[2]
    }

    /// A point of the world, in the camera's axes.
    pub(super) fn seen(&self, point: Vector) -> Vector {
        self.rows.map(|[x, y, z, shift]| dot([x, y, z], point) + shift)
    }

    /// A direction of the world, in the camera's axes.
    pub(super) fn turned(&self, direction: Vector) -> Vector {
        self.rows.map(|[x, y, z, _]| dot([x, y, z], direction))
    }

    /// A direction in the camera's axes, in the world's.
    pub(super) fn turned_back(&self, direction: Vector) -> Vector {
        let parts = self.rows.iter().zip(direction).map(|(&[x, y, z, _], share)| scaled([x, y, z], share));
        parts.fold([0.0; 3], sum)
    }

    pub(super) fn eye(&self) -> Vector {
        self.turned_back(self.rows.map(|[.., shift]| -shift))
    }

    /// Of a point in the camera's axes.
    pub(super) fn pixel(&self, [right, up, depth]: Vector) -> [f32; 2] {
        let scale = self.focal / depth;
        [self.size[0] as f32 / 2.0 + right * scale, self.size[1] as f32 / 2.0 - up * scale]
    }

    /// The point at a depth of one that a pixel shows, in the camera's axes.
    pub(super) fn ray(&self, [x, y]: [f32; 2]) -> Vector {
        [(x - self.size[0] as f32 / 2.0) / self.focal, (self.size[1] as f32 / 2.0 - y) / self.focal, 1.0]
    }
}
