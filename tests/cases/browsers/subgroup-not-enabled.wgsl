@group(0) @binding(0) var<storage, read_write> out: array<u32, 1>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let most = subgroupMax(i); // refused
    if i == 0 { out[0] = most; }
}
