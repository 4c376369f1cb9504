// Prefix sum
// Topic: Algorithms
// One workgroup turns 128 numbers into their running totals in seven rounds, with two
// barriers in each.

const SIZE = 128u;

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> totals: array<f32>;

var<workgroup> tile: array<f32, SIZE>;

@compute @workgroup_size(SIZE)
fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = values[i];
    for (var distance = 1u; distance < SIZE; distance *= 2u) {
        workgroupBarrier(); // the last round's stores are done
        var left = 0.0;
        if i >= distance {
            left = tile[i - distance];
        }
        workgroupBarrier(); // everyone has read before anyone stores
        tile[i] += left;
    }
    totals[i] = tile[i];
}
