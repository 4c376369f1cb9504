// Gradient noise on a grid of triangles, from about -1 to 1.

// What one corner of the skewed grid adds at a point.
fn toys_corner_2d(corner: vec2<f32>, point: vec2<f32>) -> f32 {
    let offset = point - (corner - (corner.x + corner.y) * (3.0 - sqrt(3.0)) / 6.0);
    let whole = bitcast<vec2<u32>>(vec2<i32>(corner));
    var bits = whole.x * 0x9e3779b1u + whole.y * 0x2545f491u;
    bits = (bits ^ (bits >> 15u)) * 0xc2b2ae3du;
    let gradient = unpack4x8snorm(bits ^ (bits >> 13u)).zw;
    let weight = max(0.5 - dot(offset, offset), 0.0);
    return weight * weight * weight * weight * dot(gradient, offset);
}

fn noise_simplex_2d(point: vec2<f32>) -> f32 {
    let skewed = point + (point.x + point.y) * (sqrt(3.0) - 1.0) / 2.0;
    let first = floor(skewed);
    let within = skewed - first;
    let second = first + select(vec2(0.0, 1.0), vec2(1.0, 0.0), within.x > within.y);
    return 70.0 * (toys_corner_2d(first, point) + toys_corner_2d(second, point) + toys_corner_2d(first + 1.0, point));
}
