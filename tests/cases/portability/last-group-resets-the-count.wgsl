@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> finished: atomic<u32>;
@compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
  atomicAdd(&total, i);
  workgroupBarrier();
  if i == 0u && atomicAdd(&finished, 1u) == 7u { atomicStore(&finished, 0u); }
}
