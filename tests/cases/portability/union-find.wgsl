// Each holds its parent plus one, or zero for a root.
@group(0) @binding(0) var<storage, read_write> parents: array<atomic<u32>, 64>;
@group(0) @binding(1) var<storage, read_write> unions: atomic<u32>;
fn root_of(start: u32) -> u32 {
  var node = start;
  loop {
    let parent = atomicLoad(&parents[node]);
    if parent == 0u { break; }
    let grandparent = atomicLoad(&parents[parent - 1u]);
    if grandparent != 0u { atomicMin(&parents[node], grandparent); }
    node = parent - 1u;
  }
  return node;
}
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
  loop {
    let a = root_of(id.x * 5u % 64u);
    let b = root_of(id.x * id.x % 61u);
    if a == b { break; }
    if atomicCompareExchangeWeak(&parents[max(a, b)], 0u, min(a, b) + 1u).exchanged {
      atomicAdd(&unions, 1u);
      break;
    }
  }
}
