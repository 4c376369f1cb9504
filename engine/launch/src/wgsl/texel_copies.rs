//! The copies that move a box of texels, held to WebGPU's rules.

use std::rc::Rc;

use warpscope_base::command::Command;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::source::Span;
use warpscope_base::texel_copy::{TexelCopy, TexelSource, Texels};
use warpscope_base::texture::TextureInfo;
use warpscope_base::words::{count, joined};

use super::Node;
use super::places::Place;
use super::plan::Resources;

const SIDE_KEYS: [&str; 5] = ["level", "origin", "offset", "bytesPerRow", "rowsPerImage"];
const ROW_ALIGNMENT: u32 = 256;

pub(super) struct TexelTransfer {
    pub from: Side,
    pub to: Side,
    extent: [u32; 3],
    span: Span,
}

pub(super) struct Side {
    pub place: Place,
    bytes_per_row: Option<u32>,
    rows_per_image: Option<u32>,
}

/// `copy` has an `extent`.
pub(super) fn read(copy: &Node, extent: &Node, span: Span) -> Result<TexelTransfer, Finding> {
    copy.only(&["from", "to", "extent"])?;
    let side = |key| {
        let node =
            copy.get(key).ok_or_else(|| copy.error(format!("a copy needs `{key}`, with a buffer's name")))?;
        let number = |key| node.get(key).map(|given| given.whole(0..=u32::MAX)).transpose();
        Ok::<_, Finding>(Side {
            place: Place::read(&node, &SIDE_KEYS)?,
            bytes_per_row: number("bytesPerRow")?,
            rows_per_image: number("rowsPerImage")?,
        })
    };
    Ok(TexelTransfer { from: side("from")?, to: side("to")?, extent: extent.extent(0)?, span })
}

/// Refuses a box that does not lie within a texture.
pub(super) fn check_box(place: &Place, texture: &TextureInfo, extent: [u32; 3]) -> Result<(), Finding> {
    let Place { name, origin, .. } = place;
    let level = place.view.level;
    if place.is_part() {
        return Err(place.error(format!("`{name}` is a texture, so it takes an `origin` and no `offset`")));
    }
    if level >= texture.levels {
        return Err(place.error(format!("`{name}` has no level {level}: it has {}", texture.levels)));
    }
    if texture.holds_box(level, *origin, extent) {
        return Ok(());
    }
    let [extent, sides] = [extent, texture.level_size(level)].map(|size| joined(&size, " × "));
    let origin = joined(origin, ", ");
    Err(place
        .error(format!("{extent} texels from ({origin}) leave level {level} of `{name}`, which is {sides}")))
}

impl TexelTransfer {
    pub fn command(&self, resources: &Resources) -> Result<Command, Finding> {
        let [from, to] = [&self.from, &self.to].map(|side| resources.buffer(&side.place));
        let texture = match (from?.1.texture, to?.1.texture) {
            (Some(from), Some(to)) => {
                self.check_textures(&from, &to)?;
                from
            }
            (Some(texture), None) | (None, Some(texture)) => texture,
            (None, None) => {
                return Err(self.error("this copy has an `extent`, and neither side is a texture".into()));
            }
        };
        let texel_bytes = texture.format.bytes();
        Ok(Command::CopyTexels(Rc::new(TexelCopy {
            from: TexelSource::Place(self.texels(&self.from, texel_bytes, resources)?),
            to: self.texels(&self.to, texel_bytes, resources)?,
            size: self.extent,
            cause: Some(self.span),
        })))
    }

    fn error(&self, message: String) -> Finding {
        Finding::new(Kind::LaunchError, self.span, message)
    }

    fn check_textures(&self, from: &TextureInfo, to: &TextureInfo) -> Result<(), Finding> {
        if from.format != to.format && from.format.srgb_twin() != Some(to.format) {
            let (from, to) = (from.format.name(), to.format.name());
            return Err(self.error(format!("texels of `{from}` are copied to a texture of `{to}`")));
        }
        let (from, to) = (&self.from.place, &self.to.place);
        let shares_layers = from.origin[2].abs_diff(to.origin[2]) < self.extent[2];
        if from.name == to.name && from.view.level == to.view.level && shares_layers {
            let message = format!("a layer of `{}` is copied to itself, and WebGPU forbids that", from.name);
            return Err(self.error(message).with_help("copy through another texture"));
        }
        Ok(())
    }

    fn texels(&self, side: &Side, texel_bytes: u32, resources: &Resources) -> Result<Texels, Finding> {
        let place = &side.place;
        let (buffer, info) = resources.buffer(place)?;
        if let Some(texture) = &info.texture {
            check_box(place, texture, self.extent)?;
            return Ok(Texels::Texture { buffer, level: place.view.level, origin: place.origin });
        }

        let [bytes_per_row, rows_per_image] = side.strides(self.extent, texel_bytes)?;
        let rows = Texels::Rows { buffer, offset: place.offset, bytes_per_row, rows_per_image };
        let layout = rows.layout(None, self.extent).ok_or_else(|| Finding::internal("a buffer has rows"))?;
        let end = layout.end(self.extent, texel_bytes);
        if end > info.bytes.into() {
            return Err(
                place.error(format!("the rows end at byte {end}, and `{}` has {}", place.name, info.bytes))
            );
        }
        Ok(rows)
    }
}

impl Side {
    /// A buffer's bytes per row and rows per image. One row or one image may leave its own out.
    fn strides(&self, [width, height, depth]: [u32; 3], texel_bytes: u32) -> Result<[u32; 2], Finding> {
        let place = &self.place;
        if place.is_of_texture() {
            return Err(
                place.error(format!("`{}` is no texture, so it takes no `level` or `origin`", place.name))
            );
        }
        if !place.offset.is_multiple_of(texel_bytes) {
            return Err(
                place.error(format!("the offset is {}, and a texel has {texel_bytes} bytes", place.offset))
            );
        }

        let row = u64::from(width) * u64::from(texel_bytes);
        let least = row.next_multiple_of(ROW_ALIGNMENT.into());
        let is_one_row = height <= 1 && depth <= 1;
        let bytes_per_row = match self.bytes_per_row {
            Some(given) if given.is_multiple_of(ROW_ALIGNMENT) && u64::from(given) >= row => given,
            None if is_one_row && least <= u32::MAX.into() => least as u32,
            _ => {
                let message =
                    format!("`bytesPerRow` needs a multiple of {ROW_ALIGNMENT} that is {least} or more");
                return Err(place.error(message));
            }
        };
        match self.rows_per_image {
            Some(given) if given >= height => Ok([bytes_per_row, given]),
            None if depth <= 1 => Ok([bytes_per_row, height]),
            _ => Err(place.error(format!("`rowsPerImage` needs {} or more", count(height.into(), "row")))),
        }
    }
}
