alias Word = u32;
const LENGTH = bitcast<u32>(6i);
const QUARTER = mix(8.0, 24.0, 0.25);
const PICKED = select(select(vec2u(1, 2), vec2u(3, 4), vec2(true, false)), vec2u(9), false);

@group(0) @binding(0) var<storage, read_write> out: array<Word, LENGTH>;
var<private> red = unpack4x8unorm(0xffu);

@compute @workgroup_size(1)
fn main() {
    out[0] = u32(QUARTER);
    out[1] = u32(mix(10, 20, 0.5));
    out[2] = PICKED.x * 10 + PICKED.y;
    out[3] = bitcast<u32>(-2);
    out[4] = array<Word, 2>(21, 22)[out[0] % 2];
    out[5] = u32(red.r * 7);
}
