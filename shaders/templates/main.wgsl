@group(0) @binding(0) var<storage, read_write> squares: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&squares) {
        squares[id.x] = f32(id.x * id.x);
    }
}
