// Julia set
// Topic: Pictures
// A thread for each pixel of a storage texture. Neighbours leave the loop at different
// times: Check shows the divergence.

struct View {
    c: vec2<f32>,
    width: f32,
    turns: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = vec2<f32>(textureDimensions(picture));
    var z = (vec2<f32>(id.xy) + 0.5 - size / 2.0) * view.width / size.x;
    var turn = 0u;
    while turn < view.turns && dot(z, z) < 4.0 {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + view.c;
        turn++;
    }
    let t = f32(turn) / f32(view.turns);
    textureStore(picture, id.xy, vec4(smoothstep(0.1, 0.8, t), t, 0.15 + 2.4 * t * (1.0 - t), 1.0));
}
