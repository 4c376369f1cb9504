//! A scene's shapes as a camera sees them, for whoever paints them without a GPU.

use super::{Camera, Shape, ShapeKind};

/// As the GPU's renderer has it.
pub const SCENE_BACKGROUND: [u8; 4] = [0x0b, 0x0e, 0x15, 0xff];

/// A shape where the camera sees it.
pub struct Projected {
    pub shape: Shape,
    /// In pixels.
    pub corners: Vec<[f64; 2]>,
    /// Pixels for a unit of length at its distance, so the nearer the greater.
    scale: f32,
}

impl Camera {
    /// Those that lie wholly before it, farthest first.
    pub fn project(&self, shapes: impl Iterator<Item = Shape>, size: [u32; 2]) -> Vec<Projected> {
        let projection = self.projection(size.map(|side| side as f32));
        let project = |shape: Shape| {
            let mut corners = Vec::new();
            let mut sum_of_scales = 0.0;
            for &corner in shape.used_corners() {
                let (pixel, scale) = projection(corner)?;
                corners.push(pixel.map(f64::from));
                sum_of_scales += scale;
            }
            Some(Projected { scale: sum_of_scales / corners.len() as f32, shape, corners })
        };
        let mut in_view: Vec<_> = shapes.filter_map(project).collect();
        in_view.sort_by(|first, second| first.scale.total_cmp(&second.scale));
        in_view
    }
}

impl Projected {
    /// A sphere's highlight lies so far from its centre, in radii.
    pub const HIGHLIGHT: [f64; 2] = [-0.35, -0.45];
    /// A sphere's light, by the share of the way from its highlight to its edge.
    pub const SPHERE_LIGHT: [(f32, f32); 3] = [(0.0, 1.15), (0.55, 0.85), (1.0, 0.4)];

    /// Of a point or a sphere, in pixels.
    pub fn radius(&self, pixel_ratio: f32) -> f64 {
        match self.shape.kind {
            ShapeKind::Sphere => f64::from(self.shape.size * self.scale).max(0.75),
            _ => f64::from(self.shape.size * pixel_ratio / 2.0),
        }
    }

    /// Of a line or an arrow, in pixels.
    pub fn width(&self, pixel_ratio: f32) -> f64 {
        f64::from(pixel_ratio * if self.shape.kind == ShapeKind::Arrow { 1.5 } else { self.shape.size })
    }

    /// It is 9 CSS pixels long, or less than half of a short arrow.
    pub fn arrow_head(&self, pixel_ratio: f32) -> Option<[[f64; 2]; 3]> {
        let (ShapeKind::Arrow, &[[from_x, from_y], [x, y]]) = (self.shape.kind, &self.corners[..]) else {
            return None;
        };
        let share = (9.0 * f64::from(pixel_ratio) / (x - from_x).hypot(y - from_y)).min(0.45);
        let [back_x, back_y] = [(from_x - x) * share, (from_y - y) * share];
        let barb = |side: f64| [x + back_x - back_y * side, y + back_y + back_x * side];
        Some([[x, y], barb(0.45), barb(-0.45)])
    }

    /// On a quad: ambient light, and diffuse light on either side from a lamp that moves with the camera.
    pub fn light(&self, camera: &Camera) -> f32 {
        if self.shape.kind != ShapeKind::Quad {
            return 1.0;
        }
        let [a, b, c, d] = self.shape.corners;
        // The diagonals, whose cross product is a normal even where two corners are one.
        let u = [0, 1, 2].map(|axis| c[axis] - a[axis]);
        let v = [0, 1, 2].map(|axis| d[axis] - b[axis]);
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let [x, y, z] = camera.rows().map(|row| row[0] * normal[0] + row[1] * normal[1] + row[2] * normal[2]);
        0.45 + 0.55 * (-0.42 * x + 0.64 * y - 0.64 * z).abs() / x.hypot(y).hypot(z)
    }

    pub fn color_in(&self, light: f32) -> [u8; 4] {
        let [red, green, blue, alpha] = self.shape.color;
        let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * light) as u8);
        [red, green, blue, alpha]
    }
}
