enable subgroups;
struct Results { sum: u64, before: u64, least: i64, product: f64, neighbour: vec2<u64> }
@group(0) @binding(0) var<storage, read_write> results: array<Results, 4>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let own = u64(i + 1) * 0xffffffff;
    results[i] = Results(
        subgroupAdd(own),
        subgroupExclusiveAdd(own),
        subgroupMin(-i64(own)),
        subgroupExclusiveMul(f64(own)),
        subgroupShuffleXor(vec2(own, subgroupBroadcastFirst(own)), 1u),
    );
}
