@group(0) @binding(0) var<storage, read_write> flags: array<atomic<u32>, 2>;
@group(0) @binding(1) var<storage, read_write> has_met: atomic<u32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  atomicStore(&flags[group.x], 1u);
  if atomicLoad(&flags[1u - group.x]) == 1u { atomicStore(&has_met, 1u); }
}
