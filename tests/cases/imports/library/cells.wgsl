#define_import_path toolkit::tile

const WIDTH = #{WIDTH}u;
var<workgroup> cells: array<u32, WIDTH>;

fn neighbour(i: u32) -> u32 {
    return cells[(i + 1u) % WIDTH];
}
