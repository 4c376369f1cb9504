@group(0) @binding(0) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> tiles: array<atomic<u32>, 6>;
const SUM_READY = 1u;
const PREFIX_READY = 2u;
fn sum_of(tile: u32) -> u32 { return tile + 1u; }

@compute @workgroup_size(1) fn main() {
  let tile = atomicAdd(&ticket, 1u);
  atomicStore(&tiles[tile], (sum_of(tile) << 2u) | SUM_READY);
  var prefix = sum_of(tile);
  for (var back = tile; back > 0u; back--) {
    var word = 0u;
    for (var tries = 0; word == 0u && tries < 4; tries++) { word = atomicLoad(&tiles[back - 1u]); }
    if word == 0u {
      word = atomicMax(&tiles[back - 1u], (sum_of(back - 1u) << 2u) | PREFIX_READY);
      if word == 0u { word = sum_of(back - 1u) << 2u; }
    }
    prefix += word >> 2u;
    if (word & 3u) == PREFIX_READY { break; }
  }
  atomicStore(&tiles[tile], (prefix << 2u) | PREFIX_READY);
}
