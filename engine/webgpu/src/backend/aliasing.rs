//! WebGPU refuses a dispatch that could write the same memory through two bindings. wgpu does not look for that.

use std::ops::Range;
use std::sync::Arc;

use warpscope_base::texture::TextureView;

use crate::locked;
use crate::work::{Binding, Bound, Storage};

/// Why a dispatch with these writable bindings is refused. wgpu refuses a writable one beside one that only reads.
pub fn refusal(writable: &[Binding]) -> Option<String> {
    for (index, second) in writable.iter().enumerate() {
        for first in &writable[..index] {
            let Some(storage) = shared_storage(&first.resource, &second.resource) else { continue };
            let noun = if storage.texture.is_some() { "texture" } else { "buffer" };
            return Some(format!(
                "a dispatch has two writable bindings that alias: @group({}) @binding({}) and @group({}) @binding({}) \
                 overlap in the {noun} '{}'",
                first.group,
                first.binding,
                second.group,
                second.binding,
                locked(&storage.label),
            ));
        }
    }
    None
}

fn shared_storage<'a>(first: &'a Bound, second: &Bound) -> Option<&'a Storage> {
    let (storage, other, overlaps) = match (first, second) {
        (
            Bound::Buffer { storage, offset, bytes },
            Bound::Buffer { storage: other, offset: other_offset, bytes: other_bytes },
        ) => (storage, other, overlap(*offset..offset + bytes, *other_offset..other_offset + other_bytes)),
        // A storage texture's view has one mip level.
        (Bound::Texture { storage, view }, Bound::Texture { storage: other, view: other_view }) => {
            (storage, other, view.level == other_view.level && overlap(layers(view), layers(other_view)))
        }
        _ => return None,
    };
    if overlaps && Arc::ptr_eq(storage, other) { Some(&**storage) } else { None }
}

fn layers(view: &TextureView) -> Range<u32> {
    view.layer..view.layers.map_or(u32::MAX, |count| view.layer + count)
}

fn overlap(first: Range<u32>, second: Range<u32>) -> bool {
    first.start < second.end && second.start < first.end
}
