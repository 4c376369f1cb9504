@group(0) @binding(0) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> flags: array<atomic<u32>, 6>;
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>, 6>;
@compute @workgroup_size(1) fn main() {
  let tile = atomicAdd(&ticket, 1u);
  var before = 0u;
  if tile > 0u {
    while atomicLoad(&flags[tile - 1u]) == 0u {}
    before = atomicLoad(&sums[tile - 1u]);
  }
  atomicStore(&sums[tile], before + tile + 1u);
  atomicStore(&flags[tile], 1u);
}
