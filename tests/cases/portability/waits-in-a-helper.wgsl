@group(0) @binding(0) var<storage, read_write> totals: array<atomic<u32>, 20>;
@group(0) @binding(1) var<storage, read_write> spins: atomic<u32>;
fn total_of(tile: u32) -> u32 { return atomicLoad(&totals[tile]); }
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  var before = 0u;
  var delay = 1u;
  while group.x > 0u && before == 0u {
    before = total_of(group.x - 1u);
    atomicAdd(&spins, u32(before == 0u));
    for (var k = 0u; k < delay % 8u; k++) {}
    delay++;
  }
  atomicStore(&totals[group.x], before + 1u);
}
