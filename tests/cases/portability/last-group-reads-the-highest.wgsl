@group(0) @binding(0) var<storage, read_write> highest: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> arrivals: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> result: u32;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  atomicMax(&highest, group.x + 1u);
  if atomicAdd(&arrivals, 1u) == 7u { result = atomicLoad(&highest); }
}
