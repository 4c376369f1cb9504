enable subgroups, subgroup_size_control;

@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;

@compute @workgroup_size(16) @subgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_size) width: u32) {
    let sum = subgroupAdd(i);
    if subgroupElect() { out[i / width] = sum; }
}
