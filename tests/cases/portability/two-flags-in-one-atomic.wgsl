@group(0) @binding(0) var<storage, read_write> flags: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> has_met: atomic<u32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  if atomicOr(&flags, 1u << group.x) != 0u { atomicStore(&has_met, 1u); }
}
