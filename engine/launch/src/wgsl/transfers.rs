//! The steps that copy and clear buffers and textures.

use warpscope_base::command::Command;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::source::Span;
use warpscope_base::words::{count, joined};

use super::Node;
use super::places::Place;
use super::steps::{Job, SHARED_KEYS};
use super::texel_copies;

pub(super) const KEYS: [&str; 2] = ["copy", "clear"];
const PART_KEYS: [&str; 2] = ["offset", "size"];

pub(super) struct Transfer {
    /// `None` for a clear. Its size is the copy's, where the launch gives one.
    pub from: Option<Place>,
    pub to: Place,
    pub span: Span,
}

pub(super) fn is_transfer(step: &Node) -> bool {
    KEYS.iter().any(|key| step.get(key).is_some())
}

pub(super) fn read<'a>(step: &Node) -> Result<Job<'a>, Finding> {
    let span = step.span();
    if let Some(clear) = step.get("clear") {
        step.only(&[&["clear"][..], &SHARED_KEYS].concat())?;
        return Ok(Job::Transfer(Transfer { from: None, to: Place::read(&clear, &PART_KEYS)?, span }));
    }
    step.only(&[&["copy"][..], &SHARED_KEYS].concat())?;
    let copy = step.get("copy").ok_or_else(|| Finding::internal("a transfer is a copy or a clear"))?;
    if let Some(extent) = copy.get("extent") {
        return texel_copies::read(&copy, &extent, span).map(Job::Texels);
    }
    copy.only(&["from", "to", "size", "extent"])?;
    let side = |key| match copy.get(key) {
        Some(side) => Place::read(&side, &PART_KEYS),
        None => Err(copy.error(format!("a copy needs `{key}`, with a buffer's name"))),
    };
    let (mut from, mut to) = (side("from")?, side("to")?);

    let own_size = copy.get("size").map(|size| size.whole(0..=u32::MAX)).transpose()?;
    let mut sizes = [own_size, from.size, to.size].into_iter().flatten();
    let size = sizes.next();
    if sizes.any(|other| Some(other) != size) {
        return Err(copy.error("this copy has sizes that differ: keep one"));
    }
    if from.name == to.name {
        let message = format!("`{}` is copied to itself, and WebGPU forbids that", from.name);
        return Err(copy.error(message).with_help("copy through another buffer"));
    }
    (from.size, to.size) = (size, size);
    Ok(Job::Transfer(Transfer { from: Some(from), to, span }))
}

/// A buffer or a texture of the launch.
pub(super) type Found<'a> = (BufferId, &'a BufferInfo);

impl Transfer {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.from.iter().chain([&self.to])
    }

    /// Refuses what WebGPU would.
    pub fn command<'a>(
        &self,
        find: impl Fn(&Place) -> Result<Found<'a>, Finding>,
    ) -> Result<Command, Finding> {
        let cause = Some(self.span);
        let (to, target) = find(&self.to)?;
        let Some(source_place) = &self.from else {
            check_part(&self.to, target)?;
            let length = self.to.bytes_of(target.bytes) / 4;
            return Ok(Command::Clear { buffer: to, offset: self.to.offset / 4, length, cause });
        };

        let (from, source) = find(source_place)?;
        if source.texture != target.texture {
            let message = format!("{} is copied to {}", describe(source), describe(target));
            return Err(Finding::new(Kind::LaunchError, self.span, message)
                .with_help("a texture is copied to another of the same size, format and levels, unless the copy has an `extent`"));
        }
        check_part(source_place, source)?;
        check_part(&self.to, target)?;
        let bytes = source_place.bytes_of(source.bytes);
        let room = target.bytes - self.to.offset;
        if bytes > room {
            let message = format!(
                "the copy takes {bytes} bytes of `{}`, and `{}` has room for {room}",
                source.name, target.name
            );
            return Err(self
                .to
                .error(message)
                .with_help("give the copy a `size`, or make its target larger"));
        }
        let (from_offset, to_offset) = (source_place.offset / 4, self.to.offset / 4);
        Ok(Command::Copy { from, from_offset, to, to_offset, length: bytes / 4, cause })
    }
}

fn check_part(place: &Place, buffer: &BufferInfo) -> Result<(), Finding> {
    if buffer.texture.is_some() && place.is_part() {
        return Err(place.error(format!("`{}` is a texture, which is copied or cleared whole", place.name)));
    }
    place.check_words()?;
    place.check_within(buffer.bytes)
}

fn describe(info: &BufferInfo) -> String {
    let Some(texture) = info.texture else { return format!("the buffer `{}`", info.name) };
    let (sides, levels) = (joined(&texture.size, " × "), count(texture.levels.into(), "level"));
    format!("the texture `{}` ({sides}, `{}`, {levels})", info.name, texture.format.name())
}
