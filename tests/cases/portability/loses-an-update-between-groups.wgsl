@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
@compute @workgroup_size(1) fn main() {
  atomicStore(&total, atomicLoad(&total) + 1u);
}
