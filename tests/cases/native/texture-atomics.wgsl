@group(0) @binding(0) var counts: texture_storage_2d_array<r32uint, atomic>;
@group(0) @binding(1) var ends: texture_storage_3d<r32sint, atomic>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    textureAtomicAdd(counts, vec2(id.x % 2, 0), 0, id.x);
    textureAtomicOr(counts, vec2(2, 0), 0, 1u << (id.x % 5));
    textureAtomicXor(counts, vec2(0, 0), 1, id.x * id.x);
    textureAtomicAnd(counts, vec2(1, 0), 1, id.x | 1);
    textureAtomicMax(counts, vec2(2, 0), 1, id.x << 25);
    textureAtomicMin(ends, vec3(0, 0, 0), 40 - i32(id.x));
    textureAtomicMax(ends, vec3(0, 0, 1), 40 - i32(id.x));
}
