@group(0) @binding(0) var<storage, read_write> mark: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> seen: array<u32, 128>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  atomicMax(&mark, 1u);
  workgroupBarrier();
  seen[id.x] = atomicLoad(&mark);
}
