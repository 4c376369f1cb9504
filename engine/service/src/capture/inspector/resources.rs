//! An Inspector capture's buffers and textures, and what is known of their contents at each point.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value as Json;
use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_base::limits::MEMORY_BYTES;
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::texel_copy::{RowLayout, Texels};
use warpscope_base::texture::TextureInfo;
use warpscope_launch::capture::CaptureBuilder;
use warpscope_launch::wgsl::{Area, Patch};

use super::container::{Call, Container, Object};
use super::descriptors::{self, number, number_or};
use crate::capture::range_map::RangeMap;

/// Of the rows of a texture's snapshot.
const ROW_ALIGNMENT: u64 = 256;

/// What the GPU had in a range of a buffer, and the imported capture has too.
#[derive(Clone, Copy)]
enum Known<'a> {
    Zeros,
    /// `start` is the byte of the buffer at which the first of them lies, or would.
    Bytes {
        bytes: &'a [u8],
        start: i64,
    },
}

struct Held<'a> {
    object: &'a Object,
    info: BufferInfo,
    known: RangeMap<Known<'a>>,
}

pub(super) struct Resources<'a> {
    container: &'a Container<'a>,
    pub builder: CaptureBuilder,
    ids: BTreeMap<&'a str, BufferId>,
    /// By their ids here.
    held: Vec<Held<'a>>,
    /// Those that a step uses. The others stay out of the capture.
    created: BTreeSet<BufferId>,
}

impl<'a> Resources<'a> {
    pub fn new(container: &'a Container<'a>) -> Self {
        let builder = CaptureBuilder::default();
        Self { container, builder, ids: BTreeMap::new(), held: Vec::new(), created: BTreeSet::new() }
    }

    pub fn info(&self, buffer: BufferId) -> &BufferInfo {
        &self.held[buffer.0 as usize].info
    }

    fn known(&mut self, buffer: BufferId) -> &mut RangeMap<Known<'a>> {
        &mut self.held[buffer.0 as usize].known
    }

    fn buffer(&mut self, reference: &Json) -> Option<BufferId> {
        let (id, object) = self.container.object(reference, "Buffer")?;
        let bytes = number(&object.descriptor["size"]).filter(|&bytes| u64::from(bytes) <= MEMORY_BYTES)?;
        let ty = Type::array(Type::U32, None);
        let info =
            BufferInfo { name: object.label().into(), ty, bytes: bytes.next_multiple_of(4), texture: None };
        Some(self.hold(id, object, info))
    }

    pub fn texture(&mut self, reference: &Json) -> Option<(BufferId, TextureInfo)> {
        let (id, object) = self.container.object(reference, "Texture")?;
        let texture = descriptors::texture(&object.descriptor)?;
        Some((self.hold(id, object, BufferInfo::of_texture(object.label().into(), texture)), texture))
    }

    fn hold(&mut self, id: &'a str, object: &'a Object, info: BufferInfo) -> BufferId {
        *self.ids.entry(id).or_insert_with(|| {
            self.held.push(Held { object, info, known: RangeMap::default() });
            BufferId(self.held.len() as u64 - 1)
        })
    }

    /// Whole words of a buffer. Without a `size`, all the rest.
    pub fn part(&mut self, reference: &Json, offset: u32, size: &Json) -> Option<(BufferId, Range<u32>)> {
        let buffer = self.buffer(reference)?;
        let rest = self.info(buffer).bytes.checked_sub(offset)?;
        let size = number_or(size, rest)?;
        let is_sound = offset.is_multiple_of(4) && size <= rest;
        if is_sound { Some((buffer, offset..offset + size.next_multiple_of(4))) } else { None }
    }

    /// One side of a copy of texels.
    pub fn texels(&mut self, side: &Json, size: [u32; 3]) -> Option<Texels> {
        if side["buffer"].is_null() {
            let (buffer, _) = self.texture(&side["texture"])?;
            let level = number_or(&side["mipLevel"], 0)?;
            return Some(Texels::Texture { buffer, level, origin: descriptors::origin(&side["origin"])? });
        }
        // One row needs no stride, so any that holds it will do.
        let widest_row = size[0].checked_mul(16)?.checked_next_multiple_of(ROW_ALIGNMENT as u32)?;
        Some(Texels::Rows {
            buffer: self.buffer(&side["buffer"])?,
            offset: number_or(&side["offset"], 0)?,
            bytes_per_row: number_or(&side["bytesPerRow"], widest_row)?,
            rows_per_image: number_or(&side["rowsPerImage"], size[1])?,
        })
    }

    /// A buffer that is made within the capture starts as zeros.
    pub fn note_creation(&mut self, call: &Call) {
        if let Some(buffer) = self.buffer(&call.result) {
            self.known(buffer).set(0..u32::MAX, Some(Known::Zeros));
        }
    }

    /// The file does not say what was written, nor always how much.
    pub fn note_upload(&mut self, call: &Call) {
        if let Some(buffer) = self.buffer(&call.args[0]) {
            self.known(buffer).set(number(&call.args[1]).unwrap_or(0)..u32::MAX, None);
        }
    }

    pub fn note_mapping(&mut self, call: &Call) {
        if let Some(buffer) = self.buffer(&call.object) {
            self.known(buffer).set(0..u32::MAX, None);
        }
    }

    /// Gives it its entry in the capture, the first time. A texture that `is_read` starts as its snapshot.
    pub fn create(&mut self, buffer: BufferId, is_read: bool) -> Result<(), Finding> {
        if !self.created.insert(buffer) {
            return Ok(());
        }
        let Held { object, info, .. } = &self.held[buffer.0 as usize];
        self.builder.push(&Command::Create { buffer, info: info.clone().into() })?;
        let Some(texture) = info.texture else { return Ok(()) };
        for snapshot in &object.mip_data {
            let level = snapshot.mip_level;
            if is_read
                && level < texture.levels
                && let Some(bytes) =
                    self.container.bytes(snapshot).and_then(|rows| unpadded(rows, &texture, level))
            {
                let area = Area::Texels { level, origin: [0; 3], size: texture.level_size(level) };
                self.builder.write(&Patch { buffer, area, bytes: bytes.into() })?;
            }
        }
        Ok(())
    }

    pub fn transfer(&mut self, command: &Command) -> Result<(), Finding> {
        match *command {
            Command::Copy { from, from_offset, to, to_offset, length, .. } => {
                self.create(from, true)?;
                let shift = (i64::from(to_offset) - i64::from(from_offset)) * 4;
                let moved = |byte: u32| (i64::from(byte) + shift) as u32;
                for (part, known) in self.known(from).pieces(from_offset * 4..(from_offset + length) * 4) {
                    let known = known.map(|known| match known {
                        Known::Bytes { bytes, start } => Known::Bytes { bytes, start: start + shift },
                        Known::Zeros => known,
                    });
                    self.known(to).set(moved(part.start)..moved(part.end), known);
                }
            }
            Command::Clear { buffer, offset, length, .. } => {
                self.known(buffer).set(offset * 4..(offset + length) * 4, Some(Known::Zeros));
            }
            Command::CopyTexels(ref copy) => {
                if let Some(source) = copy.source() {
                    self.create(source.buffer(), true)?;
                }
                self.known(copy.to.buffer()).set(0..u32::MAX, None);
            }
            _ => return Err(Finding::internal("a transfer is a copy or a clear")),
        }
        for target in command.written_buffers() {
            self.create(target, true)?;
        }
        self.builder.push(command)
    }

    /// The parts of a range that nothing is known of.
    pub fn unknown(&mut self, buffer: BufferId, bytes: Range<u32>) -> Vec<Range<u32>> {
        let pieces = self.known(buffer).pieces(bytes).into_iter();
        pieces.filter(|(_, known)| known.is_none()).map(|(part, _)| part).collect()
    }

    /// Whether a buffer is known to hold these bytes from an offset on.
    pub fn holds(&mut self, buffer: BufferId, offset: u32, expected: &[u8]) -> bool {
        self.known(buffer).pieces(offset..offset + expected.len() as u32).into_iter().all(|(part, known)| {
            let expected = &expected[(part.start - offset) as usize..][..part.len()];
            match known {
                Some(Known::Bytes { bytes, start }) => {
                    bytes[(i64::from(part.start) - start) as usize..].starts_with(expected)
                }
                Some(Known::Zeros) => expected.iter().all(|&byte| byte == 0),
                None => false,
            }
        })
    }

    pub fn learn(&mut self, buffer: BufferId, offset: u32, bytes: &'a [u8]) {
        self.known(buffer)
            .set(offset..offset + bytes.len() as u32, Some(Known::Bytes { bytes, start: offset.into() }));
    }

    pub fn forget(&mut self, buffer: BufferId, bytes: Range<u32>) {
        self.known(buffer).set(bytes, None);
    }

    /// Makes the capture hold these bytes, with an upload unless it does already.
    pub fn upload(&mut self, buffer: BufferId, offset: u32, bytes: &'a [u8]) -> Result<(), Finding> {
        if !self.holds(buffer, offset, bytes) {
            self.builder.write(&Patch { buffer, area: Area::Bytes { offset }, bytes: bytes.into() })?;
            self.learn(buffer, offset, bytes);
        }
        Ok(())
    }
}

/// A level's texels. `None` where the snapshot does not have them all.
fn unpadded(rows: &[u8], texture: &TextureInfo, level: u32) -> Option<Vec<u8>> {
    let size = texture.level_size(level);
    let packed = RowLayout::packed(size, texture.format.bytes());
    let padded = RowLayout { bytes_per_row: packed.bytes_per_row.next_multiple_of(ROW_ALIGNMENT), ..packed };
    let mut bytes = Vec::new();
    for start in padded.row_starts(size) {
        bytes.extend(rows.get(usize::try_from(start).ok()?..)?.get(..packed.bytes_per_row as usize)?);
    }
    Some(bytes)
}
