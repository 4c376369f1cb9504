@group(0) @binding(0) var<storage, read_write> highest: array<atomic<u32>, 16>;
@group(0) @binding(1) var<storage, read_write> finished: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> result: atomic<u32>;
var<workgroup> is_last: bool;
@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  atomicMax(&highest[group.x], (group.x * 16u + i) * 37u % 251u);
  storageBarrier();
  if i == 0u { is_last = atomicAdd(&finished, 1u) == 15u; }
  if workgroupUniformLoad(&is_last) {
    atomicMax(&result, atomicOr(&highest[i], 0u));
  }
}
