//! Guesses the size of the problem that a dispatch works on, from which its workgroups and missing buffers follow.

use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_base::reflection::SlotKind;
use warpscope_base::texture::Dimension;

use crate::wgsl::names::{Named, Names};
use crate::wgsl::steps::{Bound, Request, Size};

/// Threads in a launch of one, two and three dimensions, where nothing says how many.
const EXTENTS: [[u32; 3]; 3] = [[256, 1, 1], [64, 64, 1], [16, 16, 16]];
/// For what no dispatch binds.
pub(super) const PLAIN_EXTENT: [u32; 3] = EXTENTS[0];

/// A variable of the dispatch, and what is bound to it.
type Pair<'r, 'a> = (&'r Bound<'r>, &'r Named<'a>);

/// Along x, y and z. It is that of the dispatch's data, where some is given.
pub(super) fn problem_extent(request: &Request, names: &Names) -> Result<[u32; 3], Finding> {
    let mut bound = Vec::new();
    for variable in &request.bound {
        bound.push((variable, names.get(&variable.place.name)?));
    }
    if let Some(size) = texture_extent(&bound) {
        return Ok(size);
    }

    let group = request.entry.group_size;
    let threads = match request.size {
        Size::Groups(groups) => {
            Some(std::array::from_fn(|axis| groups[axis].saturating_mul(group[axis]).max(1)))
        }
        _ => None,
    };
    let axes = axis_count(&bound, group);
    Ok(match (longest_array(&bound), threads) {
        (Some(length), Some([_, 1, 1])) => [length, 1, 1],
        (_, Some(threads)) => threads,
        (Some(length), None) => spread(length, axes),
        (None, None) => {
            std::array::from_fn(|axis| EXTENTS[axes - 1][axis].next_multiple_of(group[axis].clamp(1, 4096)))
        }
    })
}

/// That of the largest texture given. One that is written goes before all that are only read.
fn texture_extent(bound: &[Pair]) -> Option<[u32; 3]> {
    let ranked = bound.iter().filter_map(|(bound, named)| {
        let texture = named.info()?.texture.filter(|texture| bound.place.view.level < texture.levels)?;
        Some((named.kind().is_writable(), texture.level_size(bound.place.view.level)))
    });
    ranked.max().map(|(_is_written, size)| size)
}

/// How many dimensions the problem has, by its textures and the shape of its workgroup.
fn axis_count(bound: &[Pair], group: [u32; 3]) -> usize {
    let of_textures = bound.iter().map(|(_, named)| match named.kind() {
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
fn longest_array(bound: &[Pair]) -> Option<u32> {
    let given = |(bound, named): &Pair| {
        let (start, _, stride) = bound.variable.ty.as_ref()?.runtime_array()?;
        let bytes = bound.place.size.or(named.info().map(|info| bound.place.bytes_of(info.bytes)))?;
        Some(bytes.saturating_sub(start) / stride)
    };
    // An array of fixed size that the kernel writes says as much as a buffer that was given.
    let fixed = |(bound, named): &Pair| match bound.variable.ty.as_ref()? {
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
