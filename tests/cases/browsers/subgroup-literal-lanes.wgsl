enable subgroups;

@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;

@compute @workgroup_size(2, 4)
fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32) {
    out[i] = subgroupShuffleXor(i, 1) * 100 + subgroupBroadcast(i, 2) * 10 + lane;
}
