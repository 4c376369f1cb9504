// Copies a layer's labels to a short list, so that the rest of its shapes need not be read back.

struct Labels {
    count: atomic<u32>,
    shapes: array<array<vec4u, 4>>,
}

@group(0) @binding(0) var<storage, read_write> labels: Labels;

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var index = id.x; index < min(layer.count, arrayLength(&layer.shapes)); index += groups.x * 64u) {
        if layer.shapes[index][0].w == TEXT {
            let place = atomicAdd(&labels.count, 1u);
            if place < arrayLength(&labels.shapes) {
                labels.shapes[place] = layer.shapes[index];
            }
        }
    }
}
