@group(0) @binding(0) var<storage, read_write> sums: array<atomic<u32>, 8>;
@group(0) @binding(1) var<storage, read_write> arrivals: array<atomic<u32>, 3>;
@group(0) @binding(2) var<storage, read_write> total: u32;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  atomicStore(&sums[group.x], group.x + 1u);
  if atomicAdd(&arrivals[group.x / 4u], 1u) < 3u { return; }
  if atomicAdd(&arrivals[2], 1u) < 1u { return; }
  for (var k = 0; k < 8; k++) { total += atomicLoad(&sums[k]); }
}
