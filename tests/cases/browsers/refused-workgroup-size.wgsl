@group(0) @binding(0) var<storage, read_write> last: atomic<u32>;

@compute @workgroup_size(512)
fn main(@builtin(local_invocation_index) i: u32) { // refused
    atomicMax(&last, i);
}
