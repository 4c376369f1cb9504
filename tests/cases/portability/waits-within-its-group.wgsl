@group(0) @binding(0) var<storage, read_write> turns: array<atomic<u32>, 3>;
@compute @workgroup_size(256) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  if i % 128u != 0u { return; }
  for (var round = 0u; round < 20u; round++) {
    while atomicLoad(&turns[group.x]) != i / 128u {}
    atomicStore(&turns[group.x], 1u - i / 128u);
  }
}
