@group(0) @binding(0) var<storage, read_write> locks: array<atomic<u32>, 16>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>, 16>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  let tile = group.x % 16u;
  while atomicExchange(&locks[tile], 1u) == 1u {}
  atomicAdd(&totals[tile], group.x);
  atomicStore(&locks[tile], 0u);
}
