// Draws a layer's volume, if it has one: each pixel marches a ray through the voxels, as far as the nearest shape.

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(2) var depths: texture_depth_2d;

// One triangle that covers the picture.
@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    let sides = layer.shapes[0][2].xyz;
    let is_whole = sides.x * sides.y * sides.z <= (arrayLength(&layer.shapes) - 1u) * 16u;
    if layer.count == 0u || layer.shapes[0][0].w != VOLUME || !is_whole || any(corner_of(0u, 1u) <= corner_of(0u, 0u)) {
        return NOWHERE;
    }
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// Its colour multiplied by its density, and that density.
fn voxel(index: u32) -> vec4f {
    let color = unpack4x8unorm(layer.shapes[1u + index / 16u][index / 4u % 4u][index % 4u]);
    return vec4f(color.rgb * color.a, color.a);
}

fn along_z(first: u32, share: f32) -> vec4f {
    return mix(voxel(first), voxel(first + 1u), share);
}

fn blended(point: vec3f, sides: vec3u) -> vec4f {
    let cell = min(vec3u(max(point, vec3f())), sides - 2u);
    let share = point - vec3f(cell);
    let low = (cell.x * sides.y + cell.y) * sides.z + cell.z;
    let high = low + sides.y * sides.z;
    let low_face = mix(along_z(low, share.z), along_z(low + sides.z, share.z), share.y);
    let high_face = mix(along_z(high, share.z), along_z(high + sides.z, share.z), share.y);
    return mix(low_face, high_face, share.x);
}

@fragment
fn march(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let sides = layer.shapes[0][2].xyz;
    let last = vec3f(sides - 1u);
    let size = corner_of(0u, 1u) - corner_of(0u, 0u);
    let to_world = mat3x3f(view.rows[0].xyz, view.rows[1].xyz, view.rows[2].xyz);
    // A unit along it is a unit of depth.
    let in_world = to_world * vec3f((pixel.xy - view.size / 2.0) * vec2f(1.0, -1.0) / view.focal, 1.0);

    // From here on, in voxels from the lowest corner.
    let eye = (to_world * -vec3f(view.rows[0].w, view.rows[1].w, view.rows[2].w) - corner_of(0u, 0u)) * last / size;
    let ray = in_world * last / size;
    let divisor = select(ray, vec3f(1e-20), abs(ray) < vec3f(1e-20));
    let entries = min(-eye / divisor, (last - eye) / divisor);
    let exits = max(-eye / divisor, (last - eye) / divisor);
    let shape_depth = view.near / max(textureLoad(depths, vec2u(pixel.xy), 0), 1e-12);
    let enters = max(max(entries.x, entries.y), max(entries.z, view.near));
    let leaves = min(min(exits.x, exits.y), min(exits.z, shape_depth));
    if enters >= leaves {
        discard;
    }

    let steps = clamp(ceil((leaves - enters) * length(ray)), 8.0, 1024.0);
    let stride = (leaves - enters) / steps;
    let opacity = max(bitcast<f32>(layer.shapes[0][1].w), 0.0);
    let thickness = stride * length(in_world) * opacity / max(max(size.x, size.y), size.z);
    var light = vec4f();
    for (var index = 0.5; index < steps && light.a <= 0.99; index += 1.0) {
        let here = blended(eye + ray * (enters + index * stride), sides);
        if here.a > 0.0 {
            light += here / here.a * (1.0 - light.a) * (1.0 - exp(-here.a * thickness));
        }
    }
    return vec4f(light.rgb / max(light.a, 1e-6), light.a);
}
