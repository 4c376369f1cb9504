requires buffer_view;

struct Record { tag: u32, items: array<vec2u> }

@group(0) @binding(0) var<storage, read_write> out: array<u32, 10>;
@group(0) @binding(1) var<storage, read_write> heap: buffer;
var<workgroup> scratch: buffer<32>;

fn half_length(bytes: ptr<workgroup, buffer<16>>) -> u32 {
    return bufferLength(bytes);
}

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    // The offsets 6 and 14 are rounded down to 0 and 8.
    let pair = *bufferView<vec2u>(&heap, i * 8 + 6);
    *bufferView<f32>(&scratch, i * 4) = f32(pair.y);
    workgroupBarrier();
    out[i] = bufferView<array<u32, 2>>(&scratch, 0)[1 - i];

    let record = bufferView<Record>(&heap, i * 8);
    out[2 + i] = arrayLength(&record.items) * 100 + record.tag;
    let part = bufferArrayView<array<u32>>(&heap, 16, 8 + i * 4);
    out[4 + i] = arrayLength(part) * 100 + part[1 + i];
    out[6 + i] = record.items[i].y;
    out[8 + i] = select(bufferLength(&heap), half_length(&scratch), i == 1);
}
