// What the shaders of a scene share. `warpscope_charts::scene` says what each word of a shape is.

const POINT = 0u;
const SPHERE = 1u;
const LINE = 2u;
const ARROW = 3u;
const QUAD = 4u;
const TRIANGLE = 5u;
const TEXT = 6u;
const VOLUME = 7u;

struct View {
    rows: mat3x4f,
    size: vec2f,
    // Pixels to a unit, at a depth of one.
    focal: f32,
    near: f32,
    pixel_ratio: f32,
    // The pass draws the pixels whose alpha is above the one, and at most the other.
    alphas: vec2f,
}

struct Layer {
    count: u32,
    shapes: array<array<vec4u, 4>>,
}

@group(0) @binding(1) var<storage> layer: Layer;

fn corner_of(shape: u32, corner: u32) -> vec3f {
    return bitcast<vec3f>(layer.shapes[shape][corner].xyz);
}

// Outside the clip volume: a vertex that stays there draws nothing.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);
