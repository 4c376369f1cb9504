@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> arrivals: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> mean: u32;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  atomicAdd(&total, id.x);
  storageBarrier();
  if id.x % 64u == 0u && atomicAdd(&arrivals, 1u) == 7u { mean = atomicLoad(&total) / 512u; }
}
