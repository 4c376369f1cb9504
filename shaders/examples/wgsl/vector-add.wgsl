// Vector add
// Topic: Basics
// The smallest useful shader: a thread for each element, and a guard for the threads
// past the end.

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> sum: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // Two workgroups make 128 threads, for 100 elements.
    if id.x >= arrayLength(&sum) {
        return;
    }
    sum[id.x] = a[id.x] + 30.0 * b[id.x];
}
