#ifdef WIDE
#define ITEM vec2<u32>
#else
#define ITEM u32
#endif
#include "parts/combine.tmpl"

@group(0) @binding(0) var<storage, read_write> items: array<ITEM>;

@compute @workgroup_size(GROUP)
fn main(@builtin(local_invocation_index) i: u32) {
    items[i] = COMBINE(items[i], ITEM(i));
}
