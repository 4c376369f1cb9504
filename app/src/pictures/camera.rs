//! Moving a scene's camera.

use warpscope_charts::scene::Camera;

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
    let length_per_pixel = camera.distance / camera.focal_length * 2.0 / shorter_side;
    for axis in 0..3 {
        camera.target[axis] += (up[axis] * down - right[axis] * across) * length_per_pixel;
    }
}

pub fn zoom(camera: &mut Camera, notches: f32) {
    camera.distance = (camera.distance * ZOOM_PER_NOTCH.powf(notches)).clamp(1e-18, 1e18);
}
