// Numbers the elements of whatever part it is given, from that part's own start.
struct Row { first: u32, step: u32 }
@group(0) @binding(0) var<uniform> row: Row;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
  cells[i] = row.first + i * row.step + 1000 * arrayLength(&cells);
}
