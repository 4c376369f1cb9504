enable subgroups;
@group(0) @binding(0) var<storage, read_write> marks: array<u32, 50>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  marks[i] = i;
  let part = subgroupAdd(i);
  if i % 32u == 0u { atomicAdd(&total, part); }
}
