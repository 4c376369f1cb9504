(layer: i32, place: vec2<f32>, level: f32) -> vec4<f32> {
    // By hand, since a texture of 32-bit floats cannot be filtered everywhere.
    let size = vec2<i32>(textureDimensions(pass_in));
    let between = fract(place) * vec2<f32>(size) - 0.5;
    let first = (vec2<i32>(floor(between)) + size) % size;
    let second = (first + 1) % size;
    let share = fract(between);
    let upper = mix(textureLoad(pass_in, first, layer, 0), textureLoad(pass_in, vec2(second.x, first.y), layer, 0), share.x);
    let lower = mix(textureLoad(pass_in, vec2(first.x, second.y), layer, 0), textureLoad(pass_in, second, layer, 0), share.x);
    return mix(upper, lower, share.y);
}
