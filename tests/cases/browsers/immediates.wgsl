requires immediate_address_space;

struct Line { slope: u32, start: u32 }

var<immediate> line: Line;
@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
@group(0) @binding(2) var<uniform> lift: u32;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = line.slope * i + line.start + lift;
}
