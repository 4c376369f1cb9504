@group(0) @binding(0) var<storage, read_write> words: array<atomic<u32>, 8>;
fn fetch(at: u32) -> u32 { return atomicLoad(&words[at]); }
fn publish(at: u32, value: u32) { atomicStore(&words[at], value); }
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {
  var before = 0u;
  if group.x > 0u {
    while fetch(group.x - 1u) == 0u {}
    before = fetch(group.x + 3u);
  }
  publish(group.x + 4u, before + 1u);
  publish(group.x, 1u);
}
