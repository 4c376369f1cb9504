// The twin of overhead.cs, written directly in WGSL.
@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;
var<workgroup> tile_a: array<f32, 256>;
var<workgroup> tile_b: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn product(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let x = local.x;
    let y = local.y;
    var sum = 0.0;
    for (var start = 0u; start < n; start += 16) {
        tile_a[y * 16 + x] = a[id.y * n + start + x];
        tile_b[y * 16 + x] = b[(start + y) * n + id.x];
        workgroupBarrier();
        for (var k = 0u; k < 16; k++) { sum += tile_a[y * 16 + k] * tile_b[k * 16 + x]; }
        workgroupBarrier();
    }
    output[id.y * n + id.x] = sum;
}
