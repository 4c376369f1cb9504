//! Moving a scene's camera, and the axes and ground grid that suit where it stands.

use warpscope_protocol::panel::{Camera, Shape, ShapeKind};

pub const AXIS_COLORS: [[u8; 4]; 3] = [[240, 110, 110, 255], [110, 210, 130, 255], [120, 160, 255, 255]];
const GRID_COLOR: [u8; 4] = [130, 145, 180, 46];
const RADIANS_PER_PIXEL: f32 = 0.007;
/// Just short of straight up or down, where "up" would have no direction.
const MAX_PITCH: f32 = 1.55;
/// What one notch of the wheel multiplies the distance by.
const ZOOM_PER_NOTCH: f32 = 0.87;

/// For a drag of so many pixels.
pub fn orbit(camera: &mut Camera, [across, down]: [f32; 2]) {
    camera.yaw -= across * RADIANS_PER_PIXEL;
    camera.pitch = (camera.pitch + down * RADIANS_PER_PIXEL).clamp(-MAX_PITCH, MAX_PITCH);
}

/// For a drag of so many pixels, so that what lies at the target follows the pointer.
pub fn pan(camera: &mut Camera, [across, down]: [f32; 2], shorter_side: f32) {
    let [right, up, _] = camera.rows();
    let length_per_pixel = camera.distance / Camera::FOCAL_LENGTH * 2.0 / shorter_side;
    for axis in 0..3 {
        camera.target[axis] += (up[axis] * down - right[axis] * across) * length_per_pixel;
    }
}

pub fn zoom(camera: &mut Camera, notches: f32) {
    camera.distance = (camera.distance * ZOOM_PER_NOTCH.powf(notches)).clamp(1e-18, 1e18);
}

pub struct Axes {
    /// The longest round length that is in view: 1, 2 or 5 times a power of ten.
    pub length: f32,
    /// The grid's cells in that length.
    cells: i32,
}

impl Axes {
    pub fn fitting(camera: &Camera) -> Self {
        let reach = camera.distance / Camera::FOCAL_LENGTH * 0.9;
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
        let shape = |kind, from, to, color| Shape { kind, corners: [from, to, to, to], size: 1.0, color };
        let arrow = |axis: usize| shape(ShapeKind::Arrow, [0.0; 3], along(axis, length), AXIS_COLORS[axis]);
        let mut shapes: Vec<Shape> = (0..3).map(arrow).collect();
        for step in -cells..=cells {
            let at = length * step as f32 / cells as f32;
            // The arrows lie on the middle lines' far halves.
            let end = if at == 0.0 { 0.0 } else { length };
            shapes.push(shape(ShapeKind::Line, [at, 0.0, -length], [at, 0.0, end], GRID_COLOR));
            shapes.push(shape(ShapeKind::Line, [-length, 0.0, at], [end, 0.0, at], GRID_COLOR));
        }
        shapes
    }
}

/// The point so far along an axis.
pub fn along(axis: usize, length: f32) -> [f32; 3] {
    let mut point = [0.0; 3];
    point[axis] = length;
    point
}
