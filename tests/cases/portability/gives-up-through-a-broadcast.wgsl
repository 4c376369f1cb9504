@group(0) @binding(0) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>, 4>;
var<workgroup> own_tile: u32;
var<workgroup> before: u32;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  if i == 0u { own_tile = atomicAdd(&ticket, 1u); before = 0u; }
  let tile = workgroupUniformLoad(&own_tile);
  var tries = 0u;
  while tile > 0u && workgroupUniformLoad(&before) == 0u {
    if i == 0u { before = atomicLoad(&totals[tile - 1u]); }
    workgroupBarrier();
    if i == 40u {
      tries++;
      if tries == 300u { before = tile; }
    }
  }
  if i == 0u { atomicStore(&totals[tile], before + 1u); }
}
