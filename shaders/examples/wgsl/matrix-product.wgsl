// Tiled matrix product
// Topic: Algorithms
// Each workgroup loads tiles of both matrices into workgroup memory, so a value is
// fetched once and used eight times.

const N = 32u;
const TILE = 8u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    var sum = 0.0;
    for (var start = 0u; start < N; start += TILE) {
        tile_a[local.y][local.x] = a[id.y * N + start + local.x];
        tile_b[local.y][local.x] = b[(start + local.y) * N + id.x];
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) {
            sum += tile_a[local.y][k] * tile_b[k][local.x];
        }
        workgroupBarrier();
    }
    product[id.y * N + id.x] = sum;
}
