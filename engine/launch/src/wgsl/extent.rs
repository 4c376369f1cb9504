//! Guesses the size of the problem that a dispatch works on, from which its workgroups and missing buffers follow.

use warpscope_base::layout::Type;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::Dimension;

use super::Named;
use super::dispatches::{Request, Size};

/// Threads in a launch of one, two and three dimensions, where nothing says how many.
const EXTENTS: [[u32; 3]; 3] = [[256, 1, 1], [64, 64, 1], [16, 16, 16]];

/// Along x, y and z. It is that of the dispatch's data, where some is given.
pub(super) fn problem_extent(request: &Request, names: &[Named]) -> [u32; 3] {
    let bound: Vec<&Named> = names.iter().filter(|named| request.bound_to(&named.name).is_some()).collect();
    if let Some(size) = texture_extent(request, &bound) {
        return size;
    }

    let group = request.entry.group_size;
    let threads = match request.size {
        Size::Groups(groups) => {
            Some(std::array::from_fn(|axis| groups[axis].saturating_mul(group[axis]).max(1)))
        }
        _ => None,
    };
    let axes = axis_count(&bound, group);
    match (longest_array(&bound), threads) {
        (Some(length), Some([_, 1, 1])) => [length, 1, 1],
        (_, Some(threads)) => threads,
        (Some(length), None) => spread(length, axes),
        (None, None) => {
            std::array::from_fn(|axis| EXTENTS[axes - 1][axis].next_multiple_of(group[axis].clamp(1, 4096)))
        }
    }
}

/// That of the largest texture given. One that is written goes before all that are only read.
fn texture_extent(request: &Request, bound: &[&Named]) -> Option<[u32; 3]> {
    let ranked = bound.iter().filter_map(|named| {
        let level = request.bound_to(&named.name)?.level;
        Some((named.kind().is_writable(), named.info()?.texture?.level_size(level)))
    });
    ranked.max().map(|(_is_written, size)| size)
}

/// How many dimensions the problem has, by its textures and the shape of its workgroup.
fn axis_count(bound: &[&Named], group: [u32; 3]) -> usize {
    let of_textures = bound.iter().map(|named| match named.kind() {
        SlotKind::StorageTexture { dimension: Dimension::D3, .. } => 3,
        SlotKind::StorageTexture { dimension: Dimension::D1, .. }
        | SlotKind::Texture { dimension: Dimension::D1, .. } => 1,
        SlotKind::StorageTexture { .. } | SlotKind::Texture { .. } => 2,
        _ => 1,
    });
    let of_group = group.iter().rposition(|&side| side > 1).map_or(1, |last| last + 1);
    of_textures.fold(of_group, usize::max)
}

/// In elements.
fn longest_array(bound: &[&Named]) -> Option<u32> {
    let given = |named: &&Named| {
        let info = named.info()?;
        let (start, _, stride) = info.ty.runtime_array()?;
        Some((info.bytes - start) / stride)
    };
    // An array of fixed size that the kernel writes says as much as a buffer that was given.
    let fixed = |named: &&Named| match named.ty()? {
        Type::Array { count, .. } if named.kind().is_writable() => *count,
        _ => None,
    };
    bound.iter().filter_map(given).max().or(bound.iter().filter_map(fixed).max())
}

/// The largest row, square or cube that so many elements fill.
fn spread(length: u32, axes: usize) -> [u32; 3] {
    let mut side = length;
    if axes > 1 {
        side = 0;
        while u64::from(side + 1).pow(axes as u32) <= length.into() {
            side += 1;
        }
    }
    std::array::from_fn(|axis| if axis < axes { side } else { 1 })
}
