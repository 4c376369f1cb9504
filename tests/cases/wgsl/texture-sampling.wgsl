@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var cube: texture_cube<f32>;
@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var repeated: sampler;
@group(0) @binding(4) var mirrored: sampler;
@group(0) @binding(5) var<storage, read_write> out: array<f32, 64>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let uv = vec2(f32(i) * 0.3125 - 0.5625, 1.1875 - f32(i) * 0.21875);
    out[i] = textureSampleLevel(picture, clamped, uv, 0).r;
    out[8 + i] = textureSampleLevel(picture, repeated, uv, 0).g;
    out[16 + i] = textureSampleLevel(picture, mirrored, uv + 0.01, 0).b;
    out[24 + i] = textureSampleLevel(picture, repeated, uv, f32(i) * 0.25).a;
    out[32 + i] = textureSampleLevel(picture, clamped, uv, 0, vec2(1, -1)).r;
    out[40 + i] = dot(textureGather(1, picture, repeated, uv + 0.01), vec4(0.1, 0.2, 0.3, 0.4));
    out[48 + i] = textureSampleGrad(picture, clamped, uv, vec2(0.5, 0), vec2(0, 0.5)).g;
    var direction = vec3(0.3, -0.2, 0.1);
    direction[i % 3] = select(1.0, -1.0, i >= 3);
    out[56 + i] = textureSampleLevel(cube, mirrored, direction, 0).r;
}
