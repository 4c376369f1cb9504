@group(1) @binding(0) var tap0: sampler;
@group(1) @binding(1) var tap1: sampler;
@group(1) @binding(2) var tap2: sampler;
@group(1) @binding(3) var tap3: sampler;
@group(1) @binding(4) var tap4: sampler;
@group(1) @binding(5) var tap5: sampler;
@group(1) @binding(6) var tap6: sampler;
@group(1) @binding(7) var tap7: sampler;
@group(1) @binding(8) var tap8: sampler;
@group(1) @binding(9) var tap9: sampler;
@group(1) @binding(10) var tap10: sampler;
@group(1) @binding(11) var tap11: sampler;
@group(1) @binding(12) var tap12: sampler;
@group(1) @binding(13) var tap13: sampler;
@group(1) @binding(14) var tap14: sampler;
@group(1) @binding(15) var tap15: sampler;
@group(1) @binding(16) var tap16: sampler;
@group(1) @binding(17) var tap17: sampler;

@compute @workgroup_size(1)
fn main() { // refused
    _ = tap0; _ = tap1; _ = tap2; _ = tap3; _ = tap4; _ = tap5;
    _ = tap6; _ = tap7; _ = tap8; _ = tap9; _ = tap10; _ = tap11;
    _ = tap12; _ = tap13; _ = tap14; _ = tap15; _ = tap16; _ = tap17;
}
