@group(0) @binding(0) var<storage, read_write> arrived: atomic<u32>;
var<workgroup> seen: u32;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  if i == 0u { atomicAdd(&arrived, 1u); }
  loop {
    if i == 0u { seen = atomicLoad(&arrived); }
    if workgroupUniformLoad(&seen) == 12u { break; }
  }
}
