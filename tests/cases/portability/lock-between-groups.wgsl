@group(0) @binding(0) var<storage, read_write> lock: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {
  if i == 0u {
    while !atomicCompareExchangeWeak(&lock, 0u, 1u).exchanged {}
    atomicStore(&total, atomicLoad(&total) + 1u);
    atomicStore(&lock, 0u);
  }
}
