// Turns the four counts into the place where each digit's keys start.
@group(0) @binding(0) var<storage, read_write> buckets: vec4u;

@compute @workgroup_size(1)
fn main() {
  let counts = buckets;
  buckets = vec4(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z);
}
