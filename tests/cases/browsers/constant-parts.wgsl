@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;

const CORNER = vec4f(vec3f(), 1);

@compute @workgroup_size(1)
fn main() {
    out[0] = vec4u(vec2u(), 5, 7).y;
    out[1] = vec4u(vec2u(), 5, 7).z;
    out[2] = vec4u(9, vec2u(), 3).w;
    out[3] = u32(CORNER.w) + u32(CORNER.x);
    out[4] = vec3(vec2u(4), 6).zx.x;
    out[5] = u32(mat2x2f(vec2f(), vec2f(2, 8))[1].y);
    out[6] = array(vec2u(), vec2u(1, 11))[1][1];
    let whole = vec4u(vec3u(), 13);
    out[7] = whole.x + whole.w;
}
