@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  atomicStore(&counts[i], 0u);
  workgroupBarrier();
  atomicAdd(&counts[i * i % 64u], 1u);
}
