//! What a path such as `bodies[3].at` stands for, one index or member at a time.
//!
//! Memory stays unread until the whole path is known, so that `huge[1000000]` costs nothing.

use warpscope_base::layout::{Scalar, Type};
use warpscope_base::machine::RegionInfo;
use warpscope_base::texture::TextureInfo;
use warpscope_base::value::Value;
use warpscope_base::words;

use crate::cell;

/// Of an array, and of a list.
const LENGTHS: [&str; 2] = ["Length", "Count"];

/// A part of a buffer.
#[derive(Clone)]
pub struct Memory<'a> {
    pub region: &'a RegionInfo,
    pub offset: u32,
    pub ty: Type,
}

/// The memory that a name stands for: a region, or a member of one that has no name.
pub fn find_memory<'a>(regions: &'a [RegionInfo], name: &str) -> Option<Memory<'a>> {
    if let Some(region) = regions.iter().find(|region| region.name == name) {
        return Some(Memory { region, offset: 0, ty: region.ty.clone() });
    }
    for region in regions.iter().filter(|region| region.name.is_empty()) {
        if let Type::Struct(layout) = &region.ty
            && let Some(member) = layout.members.iter().find(|member| member.name == name)
        {
            return Some(Memory { region, offset: member.offset, ty: member.ty.clone() });
        }
    }
    None
}

impl Memory<'_> {
    fn part(&self, index: u32) -> Option<Self> {
        let (offset, ty) = self.ty.part(index)?;
        Some(Self { region: self.region, offset: self.offset + offset, ty })
    }
}

/// A texture with its first coordinates: `image[x][y]` is a texel.
#[derive(Clone)]
pub(super) struct Texels<'a> {
    pub region: &'a RegionInfo,
    texture: TextureInfo,
    coordinates: Vec<u32>,
}

impl Texels<'_> {
    /// The length of the axis that the next coordinate picks along. `None` once they name one texel.
    pub fn next_axis(&self) -> Option<u32> {
        let [_, _, depth] = self.texture.size;
        let axes = if depth > 1 { 3 } else { 2 };
        self.texture.size[..axes].get(self.coordinates.len()).copied()
    }

    /// "64 × 32 × 1 rgba8unorm", or after a first coordinate "32 × 1 rgba8unorm".
    pub fn summary(&self) -> String {
        let sides = &self.texture.size[self.coordinates.len()..];
        format!("{} {}", words::joined(sides, " × "), self.texture.format.name())
    }

    /// Coordinates that are left out are zero, but there must be one.
    pub fn offset(&self) -> Result<u32, String> {
        let [width, height, depth] = self.texture.size;
        let format = self.texture.format.name();
        let usage =
            || format!("{width} × {height} × {depth} {format}; a texel is `{}[x][y]`", self.region.name);
        if self.coordinates.is_empty() {
            return Err(usage());
        }
        let texel = std::array::from_fn(|axis| self.coordinates.get(axis).copied().unwrap_or(0));
        self.texture.texel_offset(0, texel).ok_or_else(usage)
    }
}

#[derive(Clone)]
pub(super) enum Operand<'a> {
    Value(Value),
    Memory(Memory<'a>),
    Texels(Texels<'a>),
}

impl<'a> Operand<'a> {
    pub fn of(memory: Memory<'a>) -> Self {
        match memory.region.texture {
            Some(texture) => Self::Texels(Texels { region: memory.region, texture, coordinates: Vec::new() }),
            None => Self::Memory(memory),
        }
    }

    pub fn element(self, index: f64) -> Result<Self, String> {
        let outside = |length: u32| match length {
            0 => "that has no elements".to_owned(),
            _ => format!("index {index} is outside 0 to {}", length - 1),
        };
        // `None` for a fraction, a negative number or a NaN.
        let whole = Some(index as u32).filter(|&whole| f64::from(whole) == index);

        match self {
            Self::Texels(mut texels) => match whole {
                Some(coordinate) if texels.coordinates.len() < 3 => {
                    texels.coordinates.push(coordinate);
                    Ok(Self::Texels(texels))
                }
                _ => Err("a texel has up to three whole coordinates".into()),
            },
            Self::Memory(memory) => {
                let part = whole.and_then(|whole| memory.part(whole));
                part.map(Self::Memory).ok_or_else(|| outside(memory.ty.part_count()))
            }
            Self::Value(Value::Composite { mut parts, total, .. }) => match whole {
                Some(whole) if (whole as usize) < parts.len() => {
                    let (_, part) = parts.swap_remove(whole as usize);
                    Ok(Self::Value(part))
                }
                Some(whole) if whole < total => {
                    Err(format!("only the first {} elements of this array can be shown", parts.len()))
                }
                _ => Err(outside(total)),
            },
            Self::Value(_) => Err(outside(0)),
        }
    }

    /// A member that the type alone tells. Any other needs the value, and [`member_of_value`].
    pub fn member_unread(&self, member: &str) -> Option<Self> {
        let Self::Memory(memory) = self else { return None };
        if matches!(memory.ty, Type::Array { .. }) {
            let length = Self::Value(Value::Scalar(Scalar::I32, memory.ty.part_count().into()));
            return if LENGTHS.contains(&member) { Some(length) } else { None };
        }
        let wanted = format!(".{member}");
        let index = (0..memory.ty.part_count()).find(|&index| memory.ty.part_name(index) == wanted)?;
        memory.part(index).map(Self::Memory)
    }
}

/// A member, a swizzle or a length, in that order.
pub(super) fn member_of_value(value: &Value, member: &str) -> Option<Value> {
    let Value::Composite { parts, total, .. } = value else { return None };
    let part_named = |wanted: &str| {
        let (_, part) = parts.iter().find(|(name, _)| name.strip_prefix('.') == Some(wanted))?;
        Some(part.clone())
    };
    let component = |letter: char| {
        let axis = "xyzw".find(letter).or("rgba".find(letter))?;
        part_named(&"xyzw"[axis..=axis])
    };

    if let Some(part) = part_named(member) {
        return Some(part);
    }
    if member.len() <= 4
        && let Some(components) = member.chars().map(component).collect()
    {
        return Some(cell::vector(components));
    }
    if LENGTHS.contains(&member) { Some(Value::Scalar(Scalar::I32, (*total).into())) } else { None }
}
