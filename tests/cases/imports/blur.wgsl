#import toolkit::{tile, tile::neighbour as next}

@group(0) @binding(0) var<storage, read_write> out: array<u32, #{WIDTH}>;

@compute @workgroup_size(#{WIDTH})
fn main(@builtin(local_invocation_index) i: u32) {
    tile::cells[i] = 10u * i;
#if SYNC == true
    workgroupBarrier();
#endif
    let cells = tile::cells[i];
    out[i] = cells + next(i);
}
