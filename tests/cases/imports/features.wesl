import package::maths::clamps::min as at_least_one;

struct Pair {
    @if(tagged) tag: u32,
    low: u32,
    high: u32,
}
@group(0) @binding(0) var<storage, read_write> out: Pair;

@compute @workgroup_size(1)
fn main() {
    @if(tagged) out.tag = 9u;
    out.low = min(0u, 5u);
    out.high = at_least_one(0u);
}
