requires swizzle_assignment;

@group(0) @binding(0) var<storage, read_write> out: array<vec4u, 3>;

fn mark(marked: ptr<function, vec4u>) -> vec2u {
    marked.w = 40;
    return vec2u(10, 20);
}

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) zero: u32) {
    var walker = vec4u(1, 2, 3, 4);
    walker.xy = walker.yx;
    for (; walker.x < 8; walker.zx *= 2) {}
    out[0] = walker;

    var marked = vec4u();
    marked.yx = mark(&marked);
    marked.wzy[zero + 1] = 30;
    out[1] = marked;

    out[2] = vec4u(5);
    out[2].wy += vec2u(1, 2);
}
