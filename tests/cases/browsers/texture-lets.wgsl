requires texture_and_sampler_let, texture_formats_tier1;

@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;

fn width(of_what: texture_2d<f32>) -> u32 {
    let same = of_what;
    return textureDimensions(same).x;
}

@compute @workgroup_size(1)
fn main() {
    let source = picture;
    let through = nearest;
    out[0] = width(source);
    out[1] = u32(round(255 * textureSampleLevel(source, through, vec2f(0.75, 0.5), 0).r));
}
