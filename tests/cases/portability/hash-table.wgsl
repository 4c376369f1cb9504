@group(0) @binding(0) var<storage, read_write> keys: array<atomic<u32>, 64>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, 64>;
@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
  let key = id.x * 7u % 45u + 1u;
  var slot = key * key % 64u;
  loop {
    var found = atomicLoad(&keys[slot]);
    if found == 0u {
      let claim = atomicCompareExchangeWeak(&keys[slot], 0u, key);
      found = select(claim.old_value, key, claim.exchanged);
    }
    if found == key { break; }
    if found != 0u { slot = (slot + 1u) % 64u; }
  }
  atomicAdd(&counts[slot], 1u);
}
