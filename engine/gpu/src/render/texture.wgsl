// Shows one layer of one level of a texture of floats, opaque.

struct Settings {
    level: u32,
    layer: u32,
    // It loads as linear light, which a screen wants on sRGB's curve.
    is_linear: u32,
    is_grey: u32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var texels: texture_2d_array<f32>;

// One triangle that covers the whole picture.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var color = saturate(textureLoad(texels, vec2u(pixel.xy), settings.layer, settings.level).rgb);
    if settings.is_grey != 0u {
        color = color.rrr;
    }
    if settings.is_linear != 0u {
        color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
    }
    return vec4f(color, 1.0);
}
