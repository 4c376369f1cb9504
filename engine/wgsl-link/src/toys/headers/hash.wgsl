// `hashMN` gives M numbers from 0 to 1 for N floats. Equal inputs give equal numbers.

fn toys_stir(lanes: vec4<u32>) -> vec4<u32> {
    let folded = (lanes ^ (lanes >> vec4(16u))) * 0x9e3779b1u;
    return (folded ^ (folded >> vec4(13u))) * 0xc2b2ae3du;
}

fn toys_hash(input: vec4<f32>) -> vec4<f32> {
    // -0 must hash as 0 does.
    let bits = select(bitcast<vec4<u32>>(input), vec4(0u), input == vec4(0.0));
    let lanes = toys_stir(bits + vec4(0x1234567u, 0x89abcdeu, 0xf012345u, 0x6789abcu));
    let joined = lanes.x ^ (lanes.y * 3u) ^ (lanes.z * 5u) ^ (lanes.w * 7u);
    return vec4<f32>(toys_stir(joined * vec4(1u, 0x2545f491u, 0x6c078965u, 0x41c64e6du)) >> vec4(8u)) / 16777216.0;
}

fn hash11(input: f32) -> f32 { return hash41(input).x; }
fn hash12(input: vec2<f32>) -> f32 { return hash42(input).x; }
fn hash13(input: vec3<f32>) -> f32 { return hash43(input).x; }
fn hash21(input: f32) -> vec2<f32> { return hash41(input).xy; }
fn hash22(input: vec2<f32>) -> vec2<f32> { return hash42(input).xy; }
fn hash23(input: vec3<f32>) -> vec2<f32> { return hash43(input).xy; }
fn hash31(input: f32) -> vec3<f32> { return hash41(input).xyz; }
fn hash32(input: vec2<f32>) -> vec3<f32> { return hash42(input).xyz; }
fn hash33(input: vec3<f32>) -> vec3<f32> { return hash43(input).xyz; }
fn hash41(input: f32) -> vec4<f32> { return toys_hash(vec4(input, 0.0, 0.0, 0.0)); }
fn hash42(input: vec2<f32>) -> vec4<f32> { return toys_hash(vec4(input, 0.0, 0.0)); }
fn hash43(input: vec3<f32>) -> vec4<f32> { return toys_hash(vec4(input, 0.0)); }
fn hash44(input: vec4<f32>) -> vec4<f32> { return toys_hash(input); }
