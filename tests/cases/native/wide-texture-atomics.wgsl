@group(0) @binding(0) var nearest: texture_storage_2d<r64uint, atomic>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let key = (u64(id.x * 37 % 101) << 40) | u64(id.x);
    textureAtomicMax(nearest, vec2(id.x % 2, 0), key);
    textureAtomicMin(nearest, vec2(2, 0), key + (1lu << 63));
    if id.x == 0 {
        textureStore(nearest, vec2(3, 0), textureLoad(nearest, vec2(3, 0)) + 1);
    }
}
