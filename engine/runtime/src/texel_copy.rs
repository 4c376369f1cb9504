//! Copies a box of texels in the simulator's memory.

use std::borrow::Cow;

use warpscope_base::machine::Region;
use warpscope_base::memory::Memory;
use warpscope_base::observer::{Copied, Observer};
use warpscope_base::texel_copy::{RowLayout, TexelCopy, TexelSource, Texels};

/// Bytes that lie together on both sides.
struct Run {
    from: usize,
    to: usize,
    length: usize,
}

/// `None` where it does not fit both its sides, and is dropped.
pub(crate) fn apply(
    copy: &TexelCopy,
    memory: &mut Memory,
    position: u64,
    observer: &mut dyn Observer,
) -> Option<()> {
    let runs = runs(copy, memory)?;
    // Gathered first, since a texture may be copied to another of its own levels or layers.
    let packed = match &copy.from {
        TexelSource::Bytes(bytes) => Cow::Borrowed(&**bytes),
        TexelSource::Place(place) => {
            let source: &[u8] = bytemuck::cast_slice(&memory.buffers.get(&place.buffer())?.words);
            Cow::Owned(runs.iter().map(|run| &source[run.from..][..run.length]).collect::<Vec<_>>().concat())
        }
    };

    let target = &mut memory.buffers.get_mut(&copy.to.buffer())?.words;
    let mut done = 0;
    for run in &runs {
        let words = target.range_mut(run.to / 4..(run.to + run.length).div_ceil(4));
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
        bytes[run.to % 4..][..run.length].copy_from_slice(&packed[done..][..run.length]);
        done += run.length;
        announce(copy, run, position, observer);
    }
    Some(())
}

fn announce(copy: &TexelCopy, run: &Run, position: u64, observer: &mut dyn Observer) {
    let to = Region::Buffer(copy.to.buffer());
    let bytes = run.to as u32..(run.to + run.length) as u32;
    match (copy.source(), copy.cause) {
        (None, cause) => observer.uploaded(position, to, bytes, cause),
        (Some(source), Some(cause)) => {
            let from = Some((Region::Buffer(source.buffer()), run.from as u32));
            observer.copied(&Copied { position, cause, from, to, bytes });
        }
        (Some(_), None) => {}
    }
}

/// Each lies within both sides.
fn runs(copy: &TexelCopy, memory: &Memory) -> Option<Vec<Run>> {
    let info = |place: Texels| Some(&memory.buffers.get(&place.buffer())?.info);
    let texture =
        [Some(copy.to), copy.source()].into_iter().flatten().find_map(|place| info(place)?.texture)?;
    let texel_bytes = texture.format.bytes();
    let within =
        |layout: RowLayout, bytes: u64| (layout.end(copy.size, texel_bytes) <= bytes).then_some(layout);
    let layout = |place: Texels| {
        let info = info(place)?;
        within(place.layout(info.texture.as_ref(), copy.size)?, info.bytes.into())
    };
    let from = match &copy.from {
        TexelSource::Bytes(bytes) => within(RowLayout::packed(copy.size, texel_bytes), bytes.len() as u64)?,
        TexelSource::Place(place) => layout(*place)?,
    };
    let to = layout(copy.to)?;

    let mut runs: Vec<Run> = Vec::new();
    if copy.texel_count() == 0 {
        return Some(runs);
    }
    let length = (copy.size[0] * texel_bytes) as usize;
    for (from, to) in from.row_starts(copy.size).zip(to.row_starts(copy.size)) {
        let row = Run { from: from as usize, to: to as usize, length };
        match runs.last_mut() {
            Some(last) if last.from + last.length == row.from && last.to + last.length == row.to => {
                last.length += length;
            }
            _ => runs.push(row),
        }
    }
    Some(runs)
}
