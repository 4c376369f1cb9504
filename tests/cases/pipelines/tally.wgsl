// Counts how often each two-bit digit occurs among the keys.
override SHIFT: u32;
@group(0) @binding(0) var<storage> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> buckets: array<atomic<u32>, 4>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&keys) {
    atomicAdd(&buckets[(keys[id.x] >> SHIFT) & 3], 1);
  }
}
