enable f16;
@group(0) @binding(0) var<storage> wide: array<f32, 6>;
@group(0) @binding(1) var<storage, read_write> narrow: array<f16, 8>;

@compute @workgroup_size(6)
fn main(@builtin(local_invocation_index) i: u32) {
    narrow[i] = f16(wide[i]);
    if i == 0 {
        // Each operation rounds: 2048 + 1 is 2048 again.
        narrow[6] = f16(wide[5]) + 1h + 1h;
        narrow[7] = 1h / f16(wide[5] - 2045);
    }
}
