@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;

struct Tally { skipped: u32, counted: u32, columns: mat2x2f }

var<private> own: Tally;
var<workgroup> shared_tally: Tally;

fn raise(count: ptr<function, u32>) { *count += 2; }
fn raise_own(column: ptr<private, vec2f>) { column.y += 3; }
fn raise_shared(count: ptr<workgroup, u32>) { *count += 4; }
fn raise_stored(count: ptr<storage, u32, read_write>) { *count += 5; }

@compute @workgroup_size(1)
fn main() {
    var local = Tally(1, 10, mat2x2f());
    raise(&local.counted);
    raise_own(&own.columns[1]);
    raise_shared(&shared_tally.counted);
    out[0] = local.counted;
    out[1] = u32(own.columns[1].y);
    out[2] = shared_tally.counted;
    raise_stored(&out[local.skipped + 2]);
}
