@group(0) @binding(0) var<storage, read_write> marks: array<atomic<u32>, 40>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  if group.x >= 20u {
    while atomicLoad(&marks[group.x - 20u]) == 0u {}
  }
  atomicStore(&marks[group.x], 1u);
}
