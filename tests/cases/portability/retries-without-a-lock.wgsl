@group(0) @binding(0) var<storage, read_write> product: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> highest: atomic<u32>;
@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
  loop {
    let old = atomicLoad(&product);
    if atomicCompareExchangeWeak(&product, old, (old + id.x) % 1009u).exchanged { break; }
  }
  let value = id.x * 37u % 101u;
  if value > atomicLoad(&highest) { atomicMax(&highest, value); }
}
