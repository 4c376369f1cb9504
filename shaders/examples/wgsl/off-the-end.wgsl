// Off the end
// Topic: Bugs
// A blur whose first and last threads read outside the array. A GPU says nothing; the
// simulator names the thread.

@group(0) @binding(0) var<storage, read> signal: array<f32>;
@group(0) @binding(1) var<storage, read_write> blurred: array<f32>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = id.x;
    // To mend it, read at `max(i, 1u) - 1u` and `min(i + 1u, arrayLength(&signal) -
    // 1u)`.
    blurred[i] = (signal[i - 1u] + signal[i] + signal[i + 1u]) / 3.0;
}
