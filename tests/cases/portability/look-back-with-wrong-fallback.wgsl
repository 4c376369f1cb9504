// A prefix sum in one dispatch, by decoupled look-back. A tile's word holds its flag and its sum.
const TILE = 32u;
const SUM_READY = 1u;
const PREFIX_READY = 2u;
const MOST_TRIES = 100u;

@group(0) @binding(0) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> tiles: array<atomic<u32>, 12>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32, 384>;

var<workgroup> values: array<u32, TILE>;
var<workgroup> own_tile: u32;
var<workgroup> polled: u32;

fn input(at: u32) -> u32 { return at % 7u + 1u; }

fn sum_of_first(count: u32) -> u32 {
  var sum = 0u;
  for (var k = 0u; k < count; k++) { sum += values[k]; }
  return sum;
}

@compute @workgroup_size(TILE) fn main(@builtin(local_invocation_index) i: u32) {
  if i == 0u { own_tile = atomicAdd(&ticket, 1u); }
  let tile = workgroupUniformLoad(&own_tile);
  values[i] = input(tile * TILE + i);
  workgroupBarrier();
  let in_tile = sum_of_first(i + 1u);
  let total = sum_of_first(TILE);
  if i == 0u { atomicStore(&tiles[tile], (total << 2u) | SUM_READY); }

  var before = 0u;
  for (var back = tile; back > 0u; back--) {
    if i == 0u {
      var word = 0u;
      for (var tries = 0u; word == 0u && tries < MOST_TRIES; tries++) { word = atomicLoad(&tiles[back - 1u]); }
      polled = word;
    }
    let word = workgroupUniformLoad(&polled);
    if word == 0u {
      // That tile is stalled, so add it up here.
      values[i] = input((back - 1u) * TILE + i);
      workgroupBarrier();
      before += sum_of_first(TILE - 1u);
      workgroupBarrier();
    }
    before += word >> 2u;
    if (word & 3u) == PREFIX_READY { break; }
  }

  if i == 0u { atomicStore(&tiles[tile], ((before + total) << 2u) | PREFIX_READY); }
  sums[tile * TILE + i] = before + in_tile;
}
