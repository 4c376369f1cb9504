//! Paints a scene's shapes with no GPU.

use super::canvas::{Canvas, Ink, bounds, ink};
use super::vector::{Vector, between, cross, difference, dot, length, normalized, scaled};
use super::{Layer, Lens, Shape, ShapeKind, volume};
use crate::color::Rgba;

/// Towards the light, as the camera sees it.
const LIGHT: Vector = [-0.42, 0.64, -0.64];
/// In CSS pixels.
const ARROW_WIDTH: f32 = 1.5;
const ARROW_HEAD: f32 = 9.0;

/// The shapes cover so many pixels that painting them would take many seconds.
#[derive(Debug)]
pub struct Overdrawn;

impl Overdrawn {
    pub const LIMIT: u64 = 250_000_000;
}

/// Row by row. The guides come last, so that they never cut a volume short.
pub fn paint(layers: &[Layer], guides: &[Shape], lens: &Lens) -> Result<Vec<Rgba>, Overdrawn> {
    let mut painter = Painter { canvas: Canvas::new(lens.size), lens };
    for shape in in_order(layers.iter().flat_map(|layer| &layer.shapes), lens) {
        painter.shape(shape)?;
    }
    for layer in layers {
        volume::paint(&mut painter.canvas, layer, lens);
        painter.check_work()?;
    }
    for guide in guides {
        painter.shape(guide)?;
    }
    Ok(painter.canvas.pixels)
}

/// Opaque faces, the other opaque shapes and then the translucent, each farthest first, so that soft edges blend with
/// what is behind them.
fn in_order<'a>(shapes: impl Iterator<Item = &'a Shape>, lens: &Lens) -> impl Iterator<Item = &'a Shape> {
    let with_key = |shape: &'a Shape| {
        let turn = match shape.kind() {
            _ if (0..3).any(|corner| shape.color(corner)[3] < u8::MAX) => 2,
            ShapeKind::Quad | ShapeKind::Triangle => 0,
            _ => 1,
        };
        let depths = shape.corners().map(|corner| lens.depth_of(corner));
        let depth = depths.sum::<f32>() / shape.corners().len() as f32;
        depth.is_finite().then_some((turn, depth, shape))
    };
    let mut keyed: Vec<_> = shapes.filter_map(with_key).collect();
    keyed.sort_by(|(turn, depth, _), (other_turn, other_depth, _)| {
        turn.cmp(other_turn).then(other_depth.total_cmp(depth))
    });
    keyed.into_iter().map(|(_, _, shape)| shape)
}

/// A corner of a face, in the camera's axes.
#[derive(Clone, Copy)]
struct Vertex {
    point: Vector,
    normal: Vector,
    ink: Ink,
}

impl Vertex {
    fn towards(self, other: Self, share: f32) -> Self {
        Self {
            point: between(self.point, other.point, share),
            normal: between(self.normal, other.normal, share),
            ink: between(self.ink, other.ink, share),
        }
    }

    /// Ambient light, and diffuse light on either side from a lamp that moves with the camera.
    fn lit(self) -> Ink {
        let light = 0.45 + 0.55 * dot(normalized(self.normal), LIGHT).abs();
        let [red, green, blue, alpha] = self.ink;
        [red * light, green * light, blue * light, alpha]
    }
}

fn faded([red, green, blue, alpha]: Ink, cover: f32) -> Ink {
    [red, green, blue, alpha * cover.clamp(0.0, 1.0)]
}

fn rectangle((left, right): (f32, f32), (top, bottom): (f32, f32)) -> [[f32; 2]; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

struct Painter<'a> {
    canvas: Canvas,
    lens: &'a Lens,
}

impl Painter<'_> {
    fn check_work(&self) -> Result<(), Overdrawn> {
        if self.canvas.work > Overdrawn::LIMIT { Err(Overdrawn) } else { Ok(()) }
    }

    fn shape(&mut self, shape: &Shape) -> Result<(), Overdrawn> {
        let lens = self.lens;
        let seen = |corner| lens.seen(shape.corner(corner));
        let color = ink(shape.color(0));
        match shape.kind() {
            ShapeKind::Point => self.dot(seen(0), shape.size() * lens.pixel_ratio / 2.0, color),
            ShapeKind::Sphere => self.sphere(seen(0), shape.size(), color),
            ShapeKind::Line => self.stroke(seen(0), seen(1), shape.size(), 0.0, color),
            ShapeKind::Arrow => self.stroke(seen(0), seen(1), ARROW_WIDTH, ARROW_HEAD, color),
            ShapeKind::Quad => {
                // The diagonals, whose cross product is a normal even where two corners are one.
                let normal = cross(difference(seen(2), seen(0)), difference(seen(3), seen(1)));
                let [a, b, c, d] =
                    [0, 1, 2, 3].map(|corner| Vertex { point: seen(corner), normal, ink: color });
                self.face([a, b, d]);
                self.face([d, c, b]);
            }
            ShapeKind::Triangle => {
                let flat = normalized(cross(difference(seen(1), seen(0)), difference(seen(2), seen(0))));
                self.face([0, 1, 2].map(|corner| {
                    let given = shape.normal(corner);
                    let normal = if given == [0.0; 3] { flat } else { lens.turned(normalized(given)) };
                    Vertex { point: seen(corner), normal, ink: ink(shape.color(corner)) }
                }));
            }
            ShapeKind::Text | ShapeKind::Volume => {}
        }
        self.check_work()
    }

    /// `radius` is in pixels.
    fn dot(&mut self, centre: Vector, radius: f32, color: Ink) {
        if centre[2] < self.lens.near {
            return;
        }
        let [centre_x, centre_y] = self.lens.pixel(centre);
        let reach = radius + 0.5;
        let square = rectangle((centre_x - reach, centre_x + reach), (centre_y - reach, centre_y + reach));
        self.canvas.cover(&square, |canvas, pixel, [x, y]| {
            let from_centre = length([x - centre_x, y - centre_y, 0.0]);
            canvas.put(pixel, 1.0 / centre[2], faded(color, reach - from_centre));
        });
    }

    /// Each pixel casts a ray.
    fn sphere(&mut self, centre: Vector, radius: f32, color: Ink) {
        let lens = self.lens;
        let [right, up, depth] = centre;
        // A sphere of a pixel or two would flicker, so it is drawn as a point.
        if radius * lens.focal < 1.5 * depth {
            return self.dot(centre, (radius * lens.focal / depth).max(0.75), color);
        }
        if depth < lens.near || length(centre) <= radius * 1.01 {
            return;
        }

        let [front, back] = [(depth - radius).max(lens.near), depth + radius];
        let corners = [(-radius, front), (radius, front), (-radius, back), (radius, back)]
            .map(|(aside, depth)| lens.pixel([right + aside, up + aside, depth]));
        let [across, down] = [0, 1].map(|axis| {
            let (low, high) = bounds(corners.iter().map(|corner| corner[axis]));
            (low - 1.0, high + 1.0)
        });
        self.canvas.cover(&rectangle(across, down), |canvas, pixel, at| {
            let ray = normalized(lens.ray(at));
            let along = dot(ray, centre);
            let miss = length(difference(scaled(ray, along), centre));
            let cover = (radius - miss) * lens.focal / depth + 0.5;
            if cover <= 0.0 {
                return;
            }
            let hit = scaled(ray, along - (radius * radius - miss * miss).max(0.0).sqrt());
            let normal = normalized(difference(hit, centre));
            let diffuse = 0.28 + 0.72 * (dot(normal, LIGHT) * 0.8 + 0.2).clamp(0.0, 1.0);
            let gloss = 0.35 * 255.0 * dot(normal, normalized(difference(LIGHT, ray))).max(0.5).powi(48);
            let [red, green, blue, alpha] = color;
            let [red, green, blue] = [red, green, blue].map(|channel| (channel * diffuse + gloss).min(255.0));
            canvas.put(pixel, 1.0 / hit[2], faded([red, green, blue, alpha], cover));
        });
    }

    /// A line, with an arrow's head of up to `head` CSS pixels.
    fn stroke(&mut self, tail: Vector, tip: Vector, width: f32, head: f32, color: Ink) {
        let lens = self.lens;
        if tail[2].max(tip[2]) <= lens.near {
            return;
        }
        let in_front = |end: Vector, other: Vector| match end[2] < lens.near {
            true => between(end, other, (lens.near - end[2]) / (other[2] - end[2])),
            false => end,
        };
        let (tail, tip) = (in_front(tail, tip), in_front(tip, tail));
        let [tail_x, tail_y] = lens.pixel(tail);
        let [tip_x, tip_y] = lens.pixel(tip);
        let run = length([tip_x - tail_x, tip_y - tail_y, 0.0]).max(1e-6);
        let [along_x, along_y] = [(tip_x - tail_x) / run, (tip_y - tail_y) / run];
        let place = |along: f32, aside: f32| {
            [tail_x + along_x * along - along_y * aside, tail_y + along_y * along + along_x * aside]
        };

        let head = (head * lens.pixel_ratio).min(run * 0.45);
        let shaft = run - head * 0.9;
        let reach = width * lens.pixel_ratio / 2.0 + 0.5;
        let corners = [place(0.0, -reach), place(shaft, -reach), place(shaft, reach), place(0.0, reach)];
        self.canvas.cover(&corners, |canvas, pixel, [x, y]| {
            let along = (x - tail_x) * along_x + (y - tail_y) * along_y;
            let aside = (y - tail_y) * along_x - (x - tail_x) * along_y;
            let [nearness] = between([1.0 / tail[2]], [1.0 / tip[2]], along / run);
            canvas.put(pixel, nearness, faded(color, reach - aside.abs()));
        });
        if head > 0.0 {
            let corners = [place(run, 0.0), place(run - head, head * 0.45), place(run - head, -head * 0.45)];
            self.canvas.cover(&corners, |canvas, pixel, _| canvas.put(pixel, 1.0 / tip[2], color));
        }
    }

    /// Cuts off what is too near, which leaves up to two triangles.
    fn face(&mut self, vertices: [Vertex; 3]) {
        let near = self.lens.near;
        let mut kept = [vertices[0]; 4];
        let mut count = 0;
        for (index, &vertex) in vertices.iter().enumerate() {
            let next = vertices[(index + 1) % 3];
            let [depth, next_depth] = [vertex.point[2], next.point[2]];
            if depth >= near {
                kept[count] = vertex;
                count += 1;
            }
            if (depth >= near) != (next_depth >= near) {
                kept[count] = vertex.towards(next, (near - depth) / (next_depth - depth));
                count += 1;
            }
        }
        for last in 2..count {
            self.triangle([kept[0], kept[last - 1], kept[last]]);
        }
    }

    fn triangle(&mut self, vertices @ [a, b, c]: [Vertex; 3]) {
        let corners @ [[a_x, a_y], [b_x, b_y], [c_x, c_y]] =
            vertices.map(|vertex| self.lens.pixel(vertex.point));
        let area = (b_x - a_x) * (c_y - a_y) - (c_x - a_x) * (b_y - a_y);
        let [a_nearness, b_nearness, c_nearness] = vertices.map(|vertex| 1.0 / vertex.point[2]);
        let is_even = [b, c].iter().all(|other| other.normal == a.normal && other.ink == a.ink);
        let even_ink = is_even.then(|| a.lit());

        self.canvas.cover(&corners, |canvas, pixel, [x, y]| {
            let b_share = ((x - a_x) * (c_y - a_y) - (c_x - a_x) * (y - a_y)) / area;
            let c_share = ((b_x - a_x) * (y - a_y) - (x - a_x) * (b_y - a_y)) / area;
            // Weighted by nearness, the shares on the screen become those on the triangle.
            let [a_weight, b_weight, c_weight] =
                [(1.0 - b_share - c_share) * a_nearness, b_share * b_nearness, c_share * c_nearness];
            let nearness = a_weight + b_weight + c_weight;
            if canvas.is_in_front(pixel, nearness) {
                let blended = || {
                    let on_edge = a.towards(b, b_weight / (a_weight + b_weight).max(1e-30));
                    on_edge.towards(c, c_weight / nearness).lit()
                };
                canvas.put(pixel, nearness, even_ink.unwrap_or_else(blended));
            }
        });
    }
}
