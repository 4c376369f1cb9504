@group(0) @binding(0) var<storage, read_write> cells: array<atomic<f32>, 5>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&cells[id.x % 2], f32(id.x) / 4);
    atomicSub(&cells[2], 0.125);
    if id.x == 9 {
        let before = atomicExchange(&cells[3], -2.5);
        atomicStore(&cells[4], before + atomicLoad(&cells[3]));
    }
}
