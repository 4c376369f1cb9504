@group(0) @binding(0) var narrow: texture_storage_2d<rg8unorm, write>; // refused
@group(0) @binding(1) var both_ways: texture_storage_2d<rgba16float, read_write>; // refused
@group(0) @binding(2) var packed: texture_storage_2d<rg11b10ufloat, write>; // refused
@group(0) @binding(3) var picture: texture_2d<f32>;
@group(0) @binding(4) var smooth_sampler: sampler;
@group(0) @binding(2000) var<uniform> gain: f32; // refused

@compute @workgroup_size(1)
fn main() {
    let colour = textureSampleLevel(picture, smooth_sampler, vec2f(), 0, vec2(0, -12)); // refused
    textureStore(narrow, vec2u(), colour * gain);
    textureStore(packed, vec2u(), colour);
    textureStore(both_ways, vec2u(), textureLoad(both_ways, vec2u()) + colour);
}
