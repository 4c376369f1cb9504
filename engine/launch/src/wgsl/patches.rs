//! Bytes for a part of a buffer or a texture: what a `write` step uploads, and what a GPU left after a step.

use std::ops::Range;
use std::rc::Rc;

use warpscope_base::command::Command;
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::Finding;
use warpscope_base::memory::BufferId;
use warpscope_base::source::Span;
use warpscope_base::texel_copy::{RowLayout, TexelCopy, TexelSource, Texels};
use warpscope_base::texture::TextureInfo;
use warpscope_base::words::joined;

use super::places::Place;
use super::plan::Resources;
use super::{Node, Reader, buffers, texel_copies};

const FORMS: [&str; 4] = ["file", "u32", "i32", "f32"];
const PLACE_KEYS: [&str; 4] = ["offset", "level", "origin", "extent"];

/// It fits its buffer. The bytes stay their file's own until a run needs them.
#[derive(Clone)]
pub struct Patch {
    pub buffer: BufferId,
    pub area: Area,
    pub bytes: FileBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// Of a buffer.
    Bytes { offset: u32 },
    /// Of a texture, with no padding between rows.
    Texels { level: u32, origin: [u32; 3], size: [u32; 3] },
}

impl Patch {
    pub fn command(&self, cause: Option<Span>) -> Command {
        let buffer = self.buffer;
        match self.area {
            Area::Bytes { offset } => {
                let words = self.bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
                Command::Write { buffer, runs: vec![(offset / 4, words.collect())], cause }
            }
            Area::Texels { level, origin, size } => Command::CopyTexels(Rc::new(TexelCopy {
                from: TexelSource::Bytes(self.bytes[..].into()),
                to: Texels::Texture { buffer, level, origin },
                size,
                cause,
            })),
        }
    }

    /// The ranges of its buffer that its bytes fill, in order. `texture` is what that buffer holds.
    pub(super) fn ranges(&self, texture: Option<&TextureInfo>) -> Vec<Range<u32>> {
        let (level, origin, size) = match self.area {
            Area::Bytes { offset } => {
                return Vec::from([Range { start: offset, end: offset + self.bytes.len() as u32 }]);
            }
            Area::Texels { level, origin, size } => (level, origin, size),
        };
        if size.contains(&0) {
            return Vec::new();
        }
        let row_bytes = size[0] * texture.map_or(0, |texture| texture.format.bytes());
        let layout = Texels::Texture { buffer: self.buffer, level, origin }.layout(texture, size);
        let starts = layout.into_iter().flat_map(|layout| layout.row_starts(size));
        starts.map(|start| start as u32..start as u32 + row_bytes).collect()
    }
}

/// As the launch gives it, before its buffer is known.
pub(super) struct GivenPatch {
    pub place: Place,
    extent: Option<[u32; 3]>,
    pub bytes: FileBytes,
}

pub(super) fn read(reader: &Reader, node: &Node) -> Result<GivenPatch, Finding> {
    node.members()?;
    let place = Place::read(node, &[&PLACE_KEYS[..], &FORMS].concat())?;
    let bytes = match buffers::form(node)? {
        Some(form) if form.key() == "file" => reader.file(&form)?.bytes.clone(),
        Some(list) => bytemuck::cast_slice::<u32, u8>(&buffers::raw_words(&list)?).into(),
        None => {
            return Err(node.error("this needs its bytes: a `file`, or a list under `u32`, `i32` or `f32`"));
        }
    };
    Ok(GivenPatch { place, extent: node.get("extent").map(|extent| extent.extent(0)).transpose()?, bytes })
}

impl GivenPatch {
    pub fn fit(&self, resources: &Resources) -> Result<Patch, Finding> {
        let (buffer, info) = resources.buffer(&self.place)?;
        let area = match &info.texture {
            Some(texture) => self.texels(texture)?,
            None => self.part(info.bytes)?,
        };
        Ok(Patch { buffer, area, bytes: self.bytes.clone() })
    }

    fn part(&self, buffer_bytes: u32) -> Result<Area, Finding> {
        let place = &self.place;
        if place.is_of_texture() || self.extent.is_some() {
            let message =
                format!("`{}` is no texture, so it takes no `level`, `origin` or `extent`", place.name);
            return Err(place.error(message));
        }
        let size = u32::try_from(self.bytes.len()).unwrap_or(u32::MAX);
        let part = Place { size: Some(size), ..place.clone() };
        part.check_within(buffer_bytes)?;
        part.check_words()?;
        Ok(Area::Bytes { offset: place.offset })
    }

    fn texels(&self, texture: &TextureInfo) -> Result<Area, Finding> {
        let Place { origin, view, .. } = self.place;
        let sides = texture.level_size(view.level);
        let size =
            self.extent.unwrap_or(std::array::from_fn(|axis| sides[axis].saturating_sub(origin[axis])));
        texel_copies::check_box(&self.place, texture, size)?;

        let texel_bytes = texture.format.bytes();
        let needed = RowLayout::packed(size, texel_bytes).end(size, texel_bytes);
        let given = self.bytes.len() as u64;
        // A list of words may end in padding.
        if given != needed && given != needed.next_multiple_of(4) {
            let (size, format) = (joined(&size, " × "), texture.format.name());
            return Err(self
                .place
                .error(format!("this has {given} bytes, but {size} texels of `{format}` need {needed}")));
        }
        Ok(Area::Texels { level: view.level, origin, size })
    }
}
