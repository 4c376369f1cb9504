requires buffer_view;

@group(0) @binding(0) var<storage, read_write> out: array<u32, 3>;
@group(0) @binding(1) var<storage, read_write> heap: buffer;

struct Record { tag: u32, items: array<u32> }

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) zero: u32) {
    out[0] = bufferView<vec2u>(&heap, zero + 16).x;
    out[1] = bufferArrayView<Record>(&heap, 0, zero + 4).tag;
    let first_two = bufferArrayView<array<u32>>(&heap, 0, 8);
    first_two[zero + 2] = 99;
    out[2] = *bufferView<u32>(&heap, 16);
}
