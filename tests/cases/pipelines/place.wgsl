// Moves each key behind the earlier keys that have its digit.
override SHIFT: u32;
@group(0) @binding(0) var<storage> keys: array<u32>;
@group(0) @binding(1) var<storage> buckets: array<u32>;
@group(0) @binding(2) var<storage, read_write> placed: array<u32>;

fn digit(index: u32) -> u32 {
  return (keys[index] >> SHIFT) & 3;
}

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&keys) {
    return;
  }
  var at = buckets[digit(id.x)];
  for (var earlier = 0u; earlier < id.x; earlier++) {
    at += u32(digit(earlier) == digit(id.x));
  }
  placed[at] = keys[id.x];
}
