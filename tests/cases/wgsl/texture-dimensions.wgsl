@group(0) @binding(0) var row: texture_1d<u32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var volume: texture_3d<f32>;
@group(0) @binding(3) var blend: sampler;
@group(0) @binding(4) var counts: texture_storage_3d<r32sint, read_write>;
@group(0) @binding(5) var<storage, read_write> out: array<f32, 24>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = f32(textureLoad(row, i, 0).y);
    out[4 + i] = textureLoad(layers, vec2(i % 2, 0), i % 3, i / 2).r;
    out[8 + i] = textureSampleLevel(layers, blend, vec2(0.375, 0.5), i, 0).g;
    out[12 + i] = textureSampleLevel(volume, blend, vec3(0.5, 0.625, f32(i) * 0.3125), 0).r;
    let cell = vec3(i % 2, 0, i / 2);
    textureStore(counts, cell, textureLoad(counts, cell) * -3);
    out[16 + i] = f32(textureLoad(counts, cell).x);
    let facts = array(textureDimensions(layers, 1).x, textureNumLayers(layers), textureNumLevels(layers), textureDimensions(volume).z);
    out[20 + i] = f32(facts[i]);
}
