struct Totals {
    sum: atomic<u64>, rest: atomic<i64>, least: atomic<i64>, most: atomic<u64>,
    always: atomic<u64>, seen: atomic<u64>, parity: atomic<u64>, counted: atomic<u64>, swapped: atomic<u64>, taken: atomic<u64>,
}
@group(0) @binding(0) var<storage, read_write> totals: Totals;
var<workgroup> of_group: atomic<u64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
    let hash = u64(id.x) * 0x9e3779b97f4a7c15lu;
    atomicAdd(&of_group, hash);
    workgroupBarrier();
    if i == 0 {
        atomicAdd(&totals.sum, atomicLoad(&of_group));
    }
    atomicSub(&totals.rest, 0x7fffffffli);
    atomicMin(&totals.least, i64(hash));
    atomicMax(&totals.most, hash);
    atomicAnd(&totals.always, hash | 0xf00000001lu);
    atomicOr(&totals.seen, 1lu << (i / 2 * 2));
    atomicXor(&totals.parity, hash);

    if id.x == 77 {
        // The first differs from what is there in its high word alone.
        let missed = atomicCompareExchangeWeak(&totals.counted, 5, 1);
        while !atomicCompareExchangeWeak(&totals.counted, missed.old_value, hash).exchanged {}
        atomicStore(&totals.taken, atomicExchange(&totals.swapped, hash) + u64(missed.exchanged));
    }
}
