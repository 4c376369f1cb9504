#define BINS 4
#calcdefine HALF SCREEN_WIDTH / 2
#storage counts array<atomic<uint>, BINS>
#storage last uint

#dispatch_once seed
#workgroup_count seed 1 1 1
@compute @workgroup_size(BINS)
fn seed(@builtin(local_invocation_index) bin: uint) {
    atomicStore(&counts[bin], 1000 * bin);
}

@compute @workgroup_size(4, 2)
fn main_image(@builtin(global_invocation_id) id: uint3) {
    atomicAdd(&counts[id.x / HALF + 2 * id.y], time.frame * uint(custom.weight));
    if custom.careless > 0.5 {
        last = id.x;
    }
    textureStore(screen, id.xy, float4(1));
}
