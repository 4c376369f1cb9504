// Gradient noise on a grid of tetrahedra, from about -1 to 1.

// What one corner of the skewed grid adds at a point.
fn toys_corner_3d(corner: vec3<f32>, point: vec3<f32>) -> f32 {
    let offset = point - (corner - (corner.x + corner.y + corner.z) / 6.0);
    let whole = bitcast<vec3<u32>>(vec3<i32>(corner));
    var bits = whole.x * 0x9e3779b1u + whole.y * 0x2545f491u + whole.z * 0x6c078965u;
    bits = (bits ^ (bits >> 15u)) * 0xc2b2ae3du;
    let gradient = unpack4x8snorm(bits ^ (bits >> 13u)).yzw;
    let weight = max(0.6 - dot(offset, offset), 0.0);
    return weight * weight * weight * weight * dot(gradient, offset);
}

fn noise_simplex_3d(point: vec3<f32>) -> f32 {
    let skewed = point + (point.x + point.y + point.z) / 3.0;
    let first = floor(skewed);
    let within = skewed - first;
    // The way through the cell takes the axes from the one that the point is furthest along to the least.
    let axes_before = vec3(
        u32(within.y > within.x) + u32(within.z > within.x),
        u32(within.x >= within.y) + u32(within.z > within.y),
        u32(within.x >= within.z) + u32(within.y >= within.z),
    );
    var sum = 0.0;
    for (var axes_taken = 0u; axes_taken < 4u; axes_taken++) {
        sum += toys_corner_3d(first + vec3<f32>(axes_before < vec3(axes_taken)), point);
    }
    return 26.0 * sum;
}
