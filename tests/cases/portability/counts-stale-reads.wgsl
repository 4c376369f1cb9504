@group(0) @binding(0) var<storage, read_write> data: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> failures: u32;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  if group.x == 0u {
    atomicStore(&data, 1u);
    atomicStore(&flag, 1u);
  } else if atomicLoad(&flag) == 1u {
    if atomicLoad(&data) == 0u { failures++; }
  }
}
