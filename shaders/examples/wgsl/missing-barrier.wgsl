// Missing barrier
// Topic: Bugs
// Reversing an array through workgroup memory, with no barrier between the stores and
// the loads. Press Check.

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> reversed: array<f32>;

var<workgroup> tile: array<f32, 128>;

@compute @workgroup_size(128)
fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = values[i];
    // A GPU often gives the right answer without `workgroupBarrier();` here, until one
    // day it does not.
    reversed[i] = tile[127u - i];
}
