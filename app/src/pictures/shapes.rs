//! Draws a scene with no GPU: the shapes that the simulator made, farthest first, on a 2D canvas.

use std::f64::consts::TAU;

use warpscope_protocol::panel::{Camera, Shape, ShapeKind};
use web_sys::CanvasRenderingContext2d;

use crate::widgets::css;

/// As the GPU's renderer has it.
const BACKGROUND: &str = "#0b0e15";

/// A shape where the camera sees it.
struct Projected {
    shape: Shape,
    /// In pixels.
    corners: Vec<[f64; 2]>,
    /// Pixels for a unit of length at its distance, so the nearer the greater.
    scale: f32,
}

pub fn paint(
    context: &CanvasRenderingContext2d,
    words: &[u32],
    guides: Vec<Shape>,
    camera: &Camera,
    size: [u32; 2],
    pixel_ratio: f32,
) {
    context.set_fill_style_str(BACKGROUND);
    context.fill_rect(0.0, 0.0, size[0].into(), size[1].into());

    let projection = camera.projection(size.map(|side| side as f32));
    let shapes = guides.into_iter().chain(Shape::read_all(words));
    let mut in_view: Vec<_> = shapes.filter_map(|shape| project(shape, &projection)).collect();
    in_view.sort_by(|first, second| first.scale.total_cmp(&second.scale));
    for projected in in_view {
        paint_shape(context, projected, camera, pixel_ratio);
    }
}

/// `None` if any corner is behind the camera.
fn project(shape: Shape, projection: impl Fn([f32; 3]) -> Option<([f32; 2], f32)>) -> Option<Projected> {
    let mut corners = Vec::new();
    let mut sum_of_scales = 0.0;
    for &corner in shape.used_corners() {
        let (pixel, scale) = projection(corner)?;
        corners.push(pixel.map(f64::from));
        sum_of_scales += scale;
    }
    Some(Projected { scale: sum_of_scales / corners.len() as f32, shape, corners })
}

fn paint_shape(context: &CanvasRenderingContext2d, projected: Projected, camera: &Camera, pixel_ratio: f32) {
    let Projected { shape, corners, scale } = projected;
    let light = if shape.kind == ShapeKind::Quad { light_on(&shape, camera) } else { 1.0 };
    context.begin_path();
    context.set_fill_style_str(&shade(shape.color, light));
    match shape.kind {
        ShapeKind::Point => {
            let [x, y] = corners[0];
            _ = context.arc(x, y, f64::from(shape.size * pixel_ratio / 2.0), 0.0, TAU);
        }
        ShapeKind::Sphere => {
            sphere(context, corners[0], f64::from(shape.size * scale).max(0.75), shape.color)
        }
        ShapeKind::Quad => {
            for [x, y] in corners {
                context.line_to(x, y);
            }
        }
        ShapeKind::Line | ShapeKind::Arrow => {
            stroke(context, &shape, [corners[0], corners[1]], pixel_ratio.into())
        }
    }
    context.fill();
}

fn shade([red, green, blue, alpha]: [u8; 4], light: f32) -> String {
    let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * light) as u8);
    css([red, green, blue, alpha])
}

/// Ambient light, and diffuse light on either side from a lamp that moves with the camera.
fn light_on(quad: &Shape, camera: &Camera) -> f32 {
    let [a, b, c, d] = quad.corners;
    // The diagonals, whose cross product is a normal even where two corners are one.
    let u = [0, 1, 2].map(|axis| c[axis] - a[axis]);
    let v = [0, 1, 2].map(|axis| d[axis] - b[axis]);
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    let [x, y, z] = camera.rows().map(|row| row[0] * normal[0] + row[1] * normal[1] + row[2] * normal[2]);
    0.45 + 0.55 * (-0.42 * x + 0.64 * y - 0.64 * z).abs() / x.hypot(y).hypot(z)
}

/// Leaves a disc as the path to fill, with a highlight if it is large enough to show one.
fn sphere(context: &CanvasRenderingContext2d, [x, y]: [f64; 2], radius: f64, color: [u8; 4]) {
    if radius > 2.0
        && let Ok(gradient) =
            context.create_radial_gradient(x - radius * 0.35, y - radius * 0.45, 0.0, x, y, radius)
    {
        for (at, light) in [(0.0, 1.15), (0.55, 0.85), (1.0, 0.4)] {
            _ = gradient.add_color_stop(at, &shade(color, light));
        }
        context.set_fill_style_canvas_gradient(&gradient);
    }
    _ = context.arc(x, y, radius, 0.0, TAU);
}

/// Strokes the line, and leaves an arrow's head as the path to fill.
fn stroke(
    context: &CanvasRenderingContext2d,
    shape: &Shape,
    [[from_x, from_y], [x, y]]: [[f64; 2]; 2],
    pixel_ratio: f64,
) {
    let is_arrow = shape.kind == ShapeKind::Arrow;
    context.set_stroke_style_str(&css(shape.color));
    let width = if is_arrow { 1.5 } else { f64::from(shape.size) };
    context.set_line_width(width * pixel_ratio);
    context.move_to(from_x, from_y);
    context.line_to(x, y);
    context.stroke();
    context.begin_path();
    if is_arrow {
        // The head is 9 CSS pixels long, or less than half of a short arrow.
        let share = (9.0 * pixel_ratio / (x - from_x).hypot(y - from_y)).min(0.45);
        let [back_x, back_y] = [(from_x - x) * share, (from_y - y) * share];
        context.move_to(x, y);
        context.line_to(x + back_x - back_y * 0.45, y + back_y + back_x * 0.45);
        context.line_to(x + back_x + back_y * 0.45, y + back_y - back_x * 0.45);
    }
}
