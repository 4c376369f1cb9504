//! Draws a scene with no GPU: the shapes that the simulator made, farthest first, on a 2D canvas.

use std::f64::consts::TAU;

use warpscope_protocol::panel::{Camera, Projected, SCENE_BACKGROUND, Shape, ShapeKind};
use web_sys::CanvasRenderingContext2d;

use crate::widgets::css;

pub fn paint(
    context: &CanvasRenderingContext2d,
    words: &[u32],
    guides: Vec<Shape>,
    camera: &Camera,
    size: [u32; 2],
    pixel_ratio: f32,
) {
    context.set_fill_style_str(&css(SCENE_BACKGROUND));
    context.fill_rect(0.0, 0.0, size[0].into(), size[1].into());
    for projected in camera.project(guides.into_iter().chain(Shape::read_all(words)), size) {
        paint_shape(context, &projected, camera, pixel_ratio);
    }
}

fn paint_shape(context: &CanvasRenderingContext2d, projected: &Projected, camera: &Camera, pixel_ratio: f32) {
    let trace = |corners: &[[f64; 2]]| corners.iter().for_each(|&[x, y]| context.line_to(x, y));
    context.begin_path();
    context.set_fill_style_str(&css(projected.color_in(projected.light(camera))));
    match projected.shape.kind {
        ShapeKind::Point | ShapeKind::Sphere => disc(context, projected, projected.radius(pixel_ratio)),
        ShapeKind::Quad => trace(&projected.corners),
        ShapeKind::Line | ShapeKind::Arrow => {
            context.set_stroke_style_str(&css(projected.shape.color));
            context.set_line_width(projected.width(pixel_ratio));
            trace(&projected.corners);
            context.stroke();
            context.begin_path();
            if let Some(head) = projected.arrow_head(pixel_ratio) {
                trace(&head);
            }
        }
    }
    context.fill();
}

/// Leaves a disc as the path to fill, with a highlight if it is a sphere large enough to show one.
fn disc(context: &CanvasRenderingContext2d, projected: &Projected, radius: f64) {
    let [x, y] = projected.corners[0];
    let [right, down] = Projected::HIGHLIGHT.map(|share| share * radius);
    if projected.shape.kind == ShapeKind::Sphere
        && radius > 2.0
        && let Ok(gradient) = context.create_radial_gradient(x + right, y + down, 0.0, x, y, radius)
    {
        for (at, light) in Projected::SPHERE_LIGHT {
            _ = gradient.add_color_stop(at, &css(projected.color_in(light)));
        }
        context.set_fill_style_canvas_gradient(&gradient);
    }
    _ = context.arc(x, y, radius, 0.0, TAU);
}
