@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var result: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var<storage, read_write> out: array<f32, 16>;

@compute @workgroup_size(4, 4)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let right = textureLoad(source, (id.xy + vec2(1, 0)) % 4, 0);
    let below = textureLoad(source, (id.xy + vec2(0, 1)) % 4, 0);
    textureStore(result, id.xy, 0.6 * right.gbar + 0.4 * below);
}

@compute @workgroup_size(4, 4)
fn report(@builtin(global_invocation_id) id: vec3u) {
    out[id.y * 4 + id.x] = dot(textureLoad(source, id.xy, 0), vec4(1, 2, 3, 4));
}
