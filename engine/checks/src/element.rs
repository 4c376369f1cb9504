//! Names a piece of memory as the source would, and says how finely a region can be shared.

use warpscope_base::layout::{HANDLE_MEMBER, Scalar, Type};
use warpscope_base::machine::RegionInfo;

/// `tile[3].x`, or `picture[4, 2]` for a texel.
pub fn name(region: &RegionInfo, address: u32, size: u32) -> String {
    let Some(texture) = region.texture else {
        // A script's fields share a region that has no name of its own.
        let path = region.ty.part_at(address, size).path;
        let path = path.trim_end_matches(HANDLE_MEMBER).trim_end_matches('.');
        return format!("{}{path}", region.name).trim_start_matches('.').into();
    };
    let (level, [x, y, z]) = texture.texel_at(address);
    let depth = if texture.size[2] > 1 { format!(", {z}") } else { String::new() };
    let level = if level > 0 { format!(", level {level}") } else { String::new() };
    format!("{}[{x}, {y}{depth}{level}]", region.name)
}

/// The variable that holds a byte.
pub fn variable(region: &RegionInfo, address: u32) -> String {
    if !region.name.is_empty() {
        return region.name.clone();
    }
    let mut field = name(region, address, 1);
    field.truncate(field.find(['.', '[']).unwrap_or(field.len()));
    field
}

/// The bits of the scalar at an address, as a number.
pub fn value(region: &RegionInfo, address: u32, bits: u64) -> String {
    region.ty.part_at(address, 1).ty.as_scalar().map_or(bits.to_string(), |scalar| scalar.text(bits))
}

pub fn is_float(region: &RegionInfo, address: u32) -> bool {
    region.ty.part_at(address, 1).ty.as_scalar().is_some_and(Scalar::is_float)
}

/// The base-2 logarithm of the bytes in the smallest thing that a thread can access by itself.
pub fn cell_shift(region: &RegionInfo) -> u32 {
    /// In bytes, and at most a word.
    fn smallest(ty: &Type) -> u32 {
        match ty {
            Type::Scalar(scalar) | Type::Vector { scalar, .. } | Type::Matrix { scalar, .. } => {
                scalar.size().min(4)
            }
            Type::Array { element, .. } => smallest(element),
            Type::Struct(structure) => {
                structure.members.iter().map(|member| smallest(&member.ty)).fold(4, u32::min)
            }
            Type::Atomic(_) | Type::Enum(_) => 4,
        }
    }
    match region.texture {
        Some(texture) => texture.format.bytes().trailing_zeros(),
        None => smallest(&region.ty).trailing_zeros(),
    }
}
