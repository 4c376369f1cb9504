// What one compiler or another refuses, or gets wrong, in the words in which it is written here.

struct Pair { first: u32, second: u32 }
struct Packed { scale: u32, pair: Pair, rest: array<u32, 3> }
struct Spaced { a: u32, @align(16) @size(24) b: u32, c: u32 }

@group(0) @binding(0) var<storage, read_write> out: array<u32, 32>;
@group(0) @binding(1) var<uniform> tight: Packed;
@group(0) @binding(2) var<storage> spaced: Spaced;
@group(0) @binding(3) var<storage, read_write> bytes: buffer;
@group(0) @binding(4) var<storage, read> counter: atomic<u32>;
@group(0) @binding(5) var picture: texture_2d<f32>;
@group(0) @binding(6) var nearest: sampler;
var<immediate> lift: u32;
var<workgroup> pairs: array<Pair, 2>;
var<private> calls = 10u;
override STEP = 3u;

fn bump(counted: ptr<function, u32>) { *counted += 1; }
fn both(a: ptr<function, u32>, b: ptr<function, u32>) { *a = 5; *b += 1; }
fn fill(pair: ptr<workgroup, Pair>, source: ptr<uniform, Packed>) { pair.second = source.rest[2]; }

@compute @workgroup_size(1) fn pointers() {
    var pair = Pair(1, 2);
    bump(&pair.second);
    both(&pair.first, &pair.first);
    out[0] = pair.first * 10 + pair.second;
    var at = 1u;
    let chosen = &pairs[at];
    at = 0;
    fill(chosen, &tight);
    out[1] = pairs[1].second;
}

@compute @workgroup_size(1) fn constants(@builtin(local_invocation_index) thread: u32) {
    let zero = 0u;
    let wide = 33u;
    out[2] = vec4u(vec2u(), 5, 7).y + u32(vec4f(vec3f(), 1.0).w);
    out[3] = (thread + 9) / zero + (3u << wide);
    out[4] = (vec2(8u, 6u) / vec2(thread + 2, 0u)).y;
    out[5] = u32(mix(1.0, 3.0, 0.5) * f32(STEP * 2));
    out[6] = bitcast<u32>(i32(thread) + -2147483648) >> 28;
    out[7] = bitcast<u32>(f32(thread) + 3.4028234e38) >> 20;
    const SPLIT = modf(2.5);
    var split = SPLIT;
    split = modf(split.whole * 1.75);
    out[8] = u32(split.whole * 10 + split.fract * 2);
}

fn next() -> u32 {
    calls += 1;
    return calls;
}

fn first_square_over(bound: u32) -> u32 {
    var root = 0u;
    loop {
        if root * root > bound { return root; }
        root++;
    }
}

@compute @workgroup_size(1) fn flow(@builtin(local_invocation_index) thread: u32) {
    out[9] = first_square_over(50);
    out[10] = calls * 100 + next() + calls;
    calls += next();
    out[11] = calls;
    out[12] = u32(thread > 0 && next() > 0) + calls;
    var v = vec3u(1, 2, 3);
    for (; v.x < 4; v.zx += vec2u(10, 1)) {}
    v.yx = v.xy;
    v.zyx[thread + 1] += 1;
    out[13] = v.x * 1000 + v.y * 100 + v.z;
    var round = 0u;
    loop {
        if round == 9 { continue; }
        let after = round + 1;
        continuing { round = after; break if round >= 3; }
    }
    out[14] = round & 1 | 4;
}

fn sum(words: ptr<storage, array<u32>, read_write>) -> u32 {
    var total = 0u;
    for (var at = 0u; at < arrayLength(words); at++) { total += words[at]; }
    return total;
}

fn width(texture: texture_2d<f32>) -> u32 { return textureDimensions(texture).x; }

@compute @workgroup_size(1) fn resources() {
    out[15] = tight.scale + tight.pair.second * 10 + tight.rest[1] * 100;
    out[16] = spaced.b * 10 + spaced.c;
    out[17] = lift + atomicLoad(&counter);
    let view = bufferView<array<Pair, 2>>(&bytes, 8);
    *view = array(Pair(1, 2), Pair(3, 4));
    view[1].first *= 10;
    out[18] = sum(bufferArrayView<array<u32>>(&bytes, 12, 8));
    out[19] = bufferLength(&bytes);
    let texture = picture;
    let point = nearest;
    out[20] = width(texture);
    out[21] = u32(textureSampleLevel(texture, point, vec2f(0.5 / 12, 0.5), 0, vec2(9, 0)).x);
}

@compute @workgroup_size(2) fn indices(
    @builtin(global_invocation_index) thread: u32,
    @builtin(workgroup_index) group: u32,
) {
    out[24 + thread] = group;
}
