// Shows a buffer as rows of pixels: an image's colours, or a heatmap's numbers.

const IMAGE = 0u;
const FLOATS = 1u;
const SIGNED = 2u;

struct Settings {
    mode: u32,
    low: f32,
    high: f32,
    width: u32,
    // The ramp, the colour of what is not finite, and a word that keeps the array from being empty.
    colors: array<u32>,
}

@group(0) @binding(0) var<storage> settings: Settings;
@group(0) @binding(1) var<storage> cells: array<u32>;

// One triangle that covers the whole picture.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let index = u32(pixel.y) * settings.width + u32(pixel.x);
    if settings.mode == IMAGE {
        let first = index * 4u;
        return vec4f(bitcast<vec3f>(vec3u(cells[first], cells[first + 1u], cells[first + 2u])), 1.0);
    }
    let steps = arrayLength(&settings.colors) - 2u;
    let bits = cells[index];
    let is_not_finite = settings.mode == FLOATS && (bits & 0x7f800000u) == 0x7f800000u;
    if is_not_finite || index >= arrayLength(&cells) {
        return unpack4x8unorm(settings.colors[steps]);
    }
    var number = f32(bits);
    if settings.mode == FLOATS {
        number = bitcast<f32>(bits);
    } else if settings.mode == SIGNED {
        number = f32(bitcast<i32>(bits));
    }
    let share = saturate((number - settings.low) / max(settings.high - settings.low, 1e-30));
    return unpack4x8unorm(settings.colors[u32(share * f32(steps - 1u) + 0.5)]);
}
