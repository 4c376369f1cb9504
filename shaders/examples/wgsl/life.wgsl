// Life, by ping-pong
// Topic: Simulation
// Each generation reads one buffer and writes the other. The launch swaps them between
// dispatches.

const SIDE = 64;

@group(0) @binding(0) var<storage, read> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

fn index(at: vec2<i32>) -> i32 {
    let wrapped = (at + SIDE) % SIDE;
    return wrapped.y * SIDE + wrapped.x;
}

@compute @workgroup_size(8, 8)
fn seed(@builtin(global_invocation_id) id: vec3<u32>) {
    var hash = (id.y * 64u + id.x) * 2654435761u;
    hash = (hash ^ (hash >> 15u)) * 2246822519u;
    next[index(vec2<i32>(id.xy))] = u32((hash >> 20u) % 3u == 0u);
}

@compute @workgroup_size(8, 8)
fn generation(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = vec2<i32>(id.xy);
    var living = 0u;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            living += cells[index(at + vec2(x, y))];
        }
    }
    // `living` counts the cell itself.
    next[index(at)] = u32(living == 3u || (living == 4u && cells[index(at)] == 1u));
}
