@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> seen: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  seen[i] = atomicLoad(&count);
  workgroupBarrier();
  if i == 0u { atomicStore(&count, 0u); }
}
