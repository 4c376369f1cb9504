requires linear_indexing;

@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;

struct Where { @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_index) group: u32 }

@compute @workgroup_size(2)
fn main(@builtin(global_invocation_index) thread: u32, at: Where) {
    out[thread] = at.group * 100 + at.id.y * 10 + at.id.x;
}
