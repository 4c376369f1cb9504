@group(0) @binding(0) var scene: texture_multisampled_2d<u32>;
@group(0) @binding(1) var depths: texture_depth_multisampled_2d;
@group(0) @binding(2) var video: texture_external;
@group(0) @binding(3) var blend: sampler;
@group(0) @binding(4) var<storage, read_write> out: array<u32, 6>;

fn resolved(samples: texture_multisampled_2d<u32>, x: u32) -> u32 {
    var sum = 0u;
    for (var sample = 0u; sample < textureNumSamples(samples); sample++) {
        sum += textureLoad(samples, vec2(x, 0), sample).r;
    }
    return sum;
}

@compute @workgroup_size(1)
fn main() {
    out[0] = resolved(scene, 0);
    out[1] = resolved(scene, 1);
    out[2] = textureDimensions(scene).x;
    out[3] = u32(textureLoad(depths, vec2(0, 0), 1));
    out[4] = u32(textureLoad(video, vec2(1, 0)).r);
    out[5] = u32(textureSampleBaseClampToEdge(video, blend, vec2(0.5)).r);
}
