// Lava lamp
// Topic: Pictures
// Plain WGSL that plays: the launch gives it the time and the mouse. Move the sliders, or click a
// pixel to debug it.

struct Lamp {
    time: f32,
    pointer: vec2f,
    blobs: u32,
    size: f32,
}

@group(0) @binding(0) var<uniform> lamp: Lamp;
@group(0) @binding(1) var screen: texture_storage_2d<rgba8unorm, write>;

// Each blob drifts at a pace of its own.
fn blob_centre(index: u32) -> vec2f {
    let phase = f32(index) * 2.4;
    let pace = 0.3 + 0.07 * f32(index);
    return vec2f(0.7 * sin(lamp.time * pace * 0.6 + phase), 0.36 * cos(lamp.time * pace + phase * 1.7));
}

fn heat_from(centre: vec2f, place: vec2f) -> f32 {
    let away = place - centre;
    return lamp.size * lamp.size / (dot(away, away) + 0.0004);
}

@compute @workgroup_size(8, 8)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(screen)) {
        return;
    }
    let sides = vec2f(textureDimensions(screen));
    let place = (vec2f(id.xy) - sides / 2) / sides.y;

    var heat = heat_from((lamp.pointer - sides / 2) / sides.y, place);
    for (var index = 0u; index < lamp.blobs; index++) {
        heat += heat_from(blob_centre(index), place);
    }

    let glow = mix(vec3f(0.05, 0.03, 0.16), vec3f(0.45, 0.08, 0.35), saturate(heat));
    let wax = mix(vec3f(0.95, 0.3, 0.15), vec3f(1, 0.88, 0.45), smoothstep(1, 5, heat));
    textureStore(screen, id.xy, vec4f(mix(glow, wax, smoothstep(0.94, 1.06, heat)), 1));
}
