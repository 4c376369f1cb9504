// Draws one shape an instance. A sphere is a square that faces the eye, in which each pixel casts a ray.

// The kind of an arrow's head, which is neither lit nor soft at its edge.
const HEAD = 8u;

// Towards the light, as the camera sees it.
const LIGHT = vec3f(-0.42, 0.64, -0.64);

struct Shape {
    a: vec3f,
    b: vec3f,
    kind: u32,
    size: f32,
}

@group(0) @binding(0) var<uniform> view: View;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) kind: u32,
    @location(1) color: vec4f,
    // A sphere's centre and radius; for a point or a line, `w` is half its width in pixels.
    @location(2) @interpolate(flat) ball: vec4f,
    // Pixels from a point's centre, or from a line's middle.
    @location(3) @interpolate(linear) offset: vec2f,
    // Of a face, as the camera sees it.
    @location(4) normal: vec3f,
}

fn to_camera(point: vec3f) -> vec3f {
    return vec4f(point, 1.0) * view.rows;
}

fn to_pixels(point: vec3f) -> vec2f {
    return point.xy * view.focal / point.z;
}

fn project(point: vec3f, pixels: vec2f) -> vec4f {
    return vec4f((point.xy * view.focal + pixels * point.z) * 2.0 / view.size, view.near, point.z);
}

// One end of a line, moved along it to where the camera can see it.
fn in_front(end: vec3f, other: vec3f) -> vec3f {
    let limit = view.near * 1.01;
    if end.z >= limit || other.z <= limit {
        return end;
    }
    return mix(end, other, (limit - end.z) / (other.z - end.z));
}

// A line or an arrow's shaft is a rectangle along it. Vertices 6 to 8 are an arrow's head.
fn stroke(shape: Shape, vertex: u32, corner: vec2f, out: ptr<function, Corner>) {
    let tail = in_front(to_camera(shape.a), to_camera(shape.b));
    let tip = in_front(to_camera(shape.b), tail);
    let run = to_pixels(tip) - to_pixels(tail);
    let along = run / max(length(run), 1e-6);
    let across = vec2f(-along.y, along.x);
    let head = select(0.0, min(9.0 * view.pixel_ratio, length(run) * 0.45), shape.kind == ARROW);
    if vertex >= 6u {
        let back = across * (f32(vertex) * 2.0 - 15.0) * head * 0.45 - along * head;
        (*out).position = project(tip, select(back, vec2f(), vertex == 6u));
        (*out).kind = HEAD;
        return;
    }
    let half = select(shape.size, 1.5, shape.kind == ARROW) * view.pixel_ratio / 2.0;
    (*out).ball.w = half;
    (*out).offset = vec2f(0.0, corner.y * (half + 0.5));
    let shift = across * (*out).offset.y;
    (*out).position = select(project(tail, shift), project(tip, shift - along * head * 0.9), corner.x > 0.0);
}

fn turned(direction: vec3f) -> vec3f {
    return vec4f(direction, 0.0) * view.rows;
}

// Zero stays zero.
fn normalized(vector: vec3f) -> vec3f {
    return vector / max(length(vector), 1e-30);
}

fn triangle(index: u32, vertex: u32, out: ptr<function, Corner>) {
    let a = corner_of(index, 0u);
    let own = cross(corner_of(index, 1u) - a, corner_of(index, 2u) - a);
    let packed = layer.shapes[index][3][vertex];
    (*out).normal = turned(normalized(select(unpack4x8snorm(packed).xyz, own, packed == 0u)));
    (*out).color = unpack4x8unorm(layer.shapes[index][vertex + 1u].w);
    (*out).position = project(to_camera(corner_of(index, vertex)), vec2f());
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Corner {
    var out: Corner;
    out.position = NOWHERE;
    let words = layer.shapes[index];
    let shape = Shape(corner_of(index, 0u), corner_of(index, 1u), words[0].w, bitcast<f32>(words[1].w));
    let vertices = select(select(6u, 3u, shape.kind == TRIANGLE), 9u, shape.kind == ARROW);
    if index >= arrayLength(&layer.shapes) || vertex >= vertices || shape.kind >= TEXT {
        return out;
    }
    let colors = select(vec3u(words[2].w), vec3u(words[1].w, words[2].w, words[3].w), shape.kind == TRIANGLE);
    if shape.kind >= QUAD && all(vec3f(colors >> vec3u(24u)) / 255.0 > vec3f(view.alphas.y)) {
        return out;
    }
    // Two triangles: the bits say which vertices are at the right, and which at the top.
    let is_far = ((vec2u(0x16u, 0x34u) >> vec2u(vertex)) & vec2u(1u)) == vec2u(1u);
    let corner = select(vec2f(-1.0), vec2f(1.0), is_far);
    let centre = to_camera(shape.a);
    out.kind = shape.kind;
    out.color = unpack4x8unorm(words[2].w);
    if shape.kind == LINE || shape.kind == ARROW {
        stroke(shape, vertex, corner, &out);
    } else if shape.kind == TRIANGLE {
        triangle(index, vertex, &out);
    } else if shape.kind == QUAD {
        let c = corner_of(index, 2u);
        let d = corner_of(index, 3u);
        out.normal = turned(normalized(cross(c - shape.a, d - shape.b)));
        let point = select(select(shape.a, shape.b, is_far.x), select(d, c, is_far.x), is_far.y);
        out.position = project(to_camera(point), vec2f());
    } else if shape.kind == POINT || shape.size * view.focal < 1.5 * centre.z {
        // A sphere of a pixel or two would flicker, so it is drawn as a point.
        let half = max(shape.size * view.focal / centre.z, 0.75);
        out.ball.w = select(half, shape.size * view.pixel_ratio / 2.0, shape.kind == POINT);
        out.kind = POINT;
        out.offset = corner * (out.ball.w + 0.5);
        out.position = project(centre, out.offset);
    } else if length(centre) > shape.size * 1.01 {
        let distance = length(centre);
        let right = normalize(vec3f(centre.z, 0.0, -centre.x));
        let up = cross(centre / distance, right);
        let reach = shape.size * distance / sqrt(distance * distance - shape.size * shape.size);
        out.ball = vec4f(centre, shape.size);
        out.position = project(centre + (right * corner.x + up * corner.y) * (reach + distance / view.focal), vec2f());
    }
    return out;
}

struct Pixel {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn shade(corner: Corner) -> Pixel {
    var out = Pixel(corner.color, corner.position.z);
    if corner.kind == SPHERE {
        let ray = normalize(vec3f((corner.position.xy - view.size / 2.0) * vec2f(1.0, -1.0), view.focal));
        let centre = corner.ball.xyz;
        let radius = corner.ball.w;
        let nearest = ray * dot(ray, centre);
        let miss = distance(nearest, centre);
        let hit = nearest - ray * sqrt(max(radius * radius - miss * miss, 0.0));
        let normal = normalize(hit - centre);
        let diffuse = 0.28 + 0.72 * saturate(dot(normal, LIGHT) * 0.8 + 0.2);
        let gloss = 0.35 * pow(max(dot(normal, normalize(LIGHT - ray)), 1e-4), 48.0);
        let cover = saturate((radius - miss) * view.focal / centre.z + 0.5);
        out = Pixel(vec4f(corner.color.rgb * diffuse + gloss, corner.color.a * cover), saturate(view.near / hit.z));
    } else if corner.kind == QUAD || corner.kind == TRIANGLE {
        out.color = vec4f(out.color.rgb * (0.45 + 0.55 * abs(dot(normalized(corner.normal), LIGHT))), out.color.a);
    } else if corner.kind != HEAD {
        out.color.a *= saturate(corner.ball.w + 0.5 - length(corner.offset));
    }
    if out.color.a <= view.alphas.x || out.color.a > view.alphas.y {
        discard;
    }
    return out;
}
