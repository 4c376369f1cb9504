// Transpose without bank conflicts
// Topic: Memory
// A tile in workgroup memory lets both the loads and the stores run along rows. Set
// `PAD` to 0 and press Check.

const N = 64u;
const TILE = 32u;
const ROWS = 8u;
// A column of the tile would lie in one bank. One spare cell a row spreads it over all
// 32.
const PAD = 1u;

@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> transposed: array<f32>;

var<workgroup> tile: array<array<f32, TILE + PAD>, TILE>;

@compute @workgroup_size(TILE, ROWS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let corner = group.xy * TILE;
    for (var row = local.y; row < TILE; row += ROWS) {
        tile[row][local.x] = source[(corner.y + row) * N + corner.x + local.x];
    }
    workgroupBarrier();
    for (var row = local.y; row < TILE; row += ROWS) {
        transposed[(corner.x + row) * N + corner.y + local.x] = tile[local.x][row];
    }
}
