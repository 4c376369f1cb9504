// The OpenCL twin of `multiply` in tests/cases/speed/matmul-tiled.wgsl.
kernel void multiply(global float *a, global float *b, global float *c) {
  local float tile_a[64];
  local float tile_b[64];
  uint gx = get_global_id(0), gy = get_global_id(1);
  uint lx = get_local_id(0), ly = get_local_id(1), li = ly * 8 + lx;
  uint n = get_num_groups(0) * 8;
  float acc = 0.0f;
  for (uint base = 0; base < n; base += 8) {
    tile_a[li] = a[gy * n + base + lx];
    tile_b[li] = b[(base + ly) * n + gx];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 8; k++) {
      acc += tile_a[ly * 8 + k] * tile_b[k * 8 + lx];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[gy * n + gx] = acc;
}
