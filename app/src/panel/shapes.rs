//! Draws a scene with no GPU: the shapes that the simulator made, farthest first, on a 2D canvas.

use std::f64::consts::TAU;

use warpscope_protocol::panel::{Camera, Shape, ShapeKind};
use web_sys::CanvasRenderingContext2d;

use crate::widgets::css;

/// As the GPU's renderer has it.
const BACKGROUND: &str = "#0b0e15";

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
    let project = camera.projection(size.map(|side| side as f32));
    let place = |shape: Shape| {
        let corners =
            shape.used_corners().iter().map(|corner| project(*corner)).collect::<Option<Vec<_>>>()?;
        let scale = corners.iter().map(|(_, scale)| scale).sum::<f32>() / corners.len() as f32;
        Some((shape, corners.into_iter().map(|(pixel, _)| pixel.map(f64::from)).collect::<Vec<_>>(), scale))
    };
    let mut placed: Vec<_> = guides.into_iter().chain(Shape::read_all(words)).filter_map(place).collect();
    placed.sort_by(|a, b| a.2.total_cmp(&b.2));
    for (shape, corners, scale) in placed {
        let [x, y] = corners[0];
        context.begin_path();
        context.set_fill_style_str(&shade(
            shape.color,
            if shape.kind == ShapeKind::Quad { light_on(&shape, camera) } else { 1.0 },
        ));
        match shape.kind {
            ShapeKind::Point => _ = context.arc(x, y, f64::from(shape.size * pixel_ratio / 2.0), 0.0, TAU),
            ShapeKind::Sphere => {
                sphere(context, [x, y], f64::from(shape.size * scale).max(0.75), shape.color)
            }
            ShapeKind::Quad => corners.iter().for_each(|[x, y]| context.line_to(*x, *y)),
            ShapeKind::Line | ShapeKind::Arrow => {
                stroke(context, &shape, [corners[0], corners[1]], pixel_ratio.into())
            }
        }
        context.fill();
    }
}

fn shade([red, green, blue, alpha]: [u8; 4], light: f32) -> String {
    let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * light) as u8);
    css([red, green, blue, alpha])
}

fn light_on(quad: &Shape, camera: &Camera) -> f32 {
    let [a, b, c, d] = quad.corners;
    let (u, v) = ([0, 1, 2].map(|axis| c[axis] - a[axis]), [0, 1, 2].map(|axis| d[axis] - b[axis]));
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    let [x, y, z] = camera.rows().map(|row| row[0] * normal[0] + row[1] * normal[1] + row[2] * normal[2]);
    0.45 + 0.55 * (-0.42 * x + 0.64 * y - 0.64 * z).abs() / x.hypot(y).hypot(z)
}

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
    context.set_line_width(if is_arrow { 1.5 } else { shape.size.into() } * pixel_ratio);
    context.move_to(from_x, from_y);
    context.line_to(x, y);
    context.stroke();
    context.begin_path();
    if is_arrow {
        let share = (9.0 * pixel_ratio / (x - from_x).hypot(y - from_y)).min(0.45);
        let [back_x, back_y] = [(from_x - x) * share, (from_y - y) * share];
        context.move_to(x, y);
        context.line_to(x + back_x - back_y * 0.45, y + back_y + back_x * 0.45);
        context.line_to(x + back_x + back_y * 0.45, y + back_y - back_x * 0.45);
    }
}
