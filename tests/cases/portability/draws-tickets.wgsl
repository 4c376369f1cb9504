@group(0) @binding(0) var<storage, read_write> next: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> squares: array<u32, 1280>;
var<workgroup> drawn: u32;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {
  loop {
    if i == 0u { drawn = atomicAdd(&next, 1u); }
    let job = workgroupUniformLoad(&drawn);
    if job >= 40u { break; }
    squares[job * 32u + i] = job * job + i;
  }
}
