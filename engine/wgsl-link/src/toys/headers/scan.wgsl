// The inclusive prefix sum of one value for each thread of a workgroup. Every thread must call it.

var<workgroup> toys_partial_sums: array<SCAN_TYPE, SCAN_WORKGROUP_SIZE>;

fn scan_pass(thread: u32, value: SCAN_TYPE) -> SCAN_TYPE {
    var sum = value;
    for (var reach = 1u; reach < u32(SCAN_WORKGROUP_SIZE); reach *= 2u) {
        toys_partial_sums[thread] = sum;
        workgroupBarrier();
        if thread >= reach {
            sum += toys_partial_sums[thread - reach];
        }
        workgroupBarrier();
    }
    return sum;
}
