@group(0) @binding(0) var<storage, read_write> highest: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> holder: atomic<u32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  let score = group.x * 5u % 8u + 1u;
  if atomicMax(&highest, score) < score { atomicStore(&holder, group.x); }
}
