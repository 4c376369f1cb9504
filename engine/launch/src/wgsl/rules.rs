//! What WebGPU asks of a buffer's size and of a texture. The simulator holds a launch to the same rules as a GPU would.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::layout::Type;
use warpscope_base::limits::DeviceLimits;
use warpscope_base::reflection::{ResourceVariable, SlotKind};
use warpscope_base::texture::{Dimension, TextureInfo};

use super::limits::{Limits, Need};

/// With one element in a runtime-sized array.
pub(super) fn least_bytes(ty: &Type) -> u32 {
    ty.runtime_array().map_or(ty.size(), |(start, _, stride)| start.saturating_add(stride))
}

/// Refuses to bind a variable to so many bytes, if WebGPU would. `subject` is what has them, in words.
pub(super) fn binding_size(
    subject: &str,
    variable: &ResourceVariable,
    bytes: u64,
    limits: &mut Limits,
) -> Result<(), Finding> {
    let Some(ty) = &variable.ty else { return Ok(()) };
    let has = format!("{subject} has {bytes} bytes");
    let refuse = |message| Finding::new(Kind::LaunchError, None, message).with_other(variable.span);

    let needed = least_bytes(ty);
    if bytes < needed.into() {
        let least = if ty.runtime_array().is_some() { "at least " } else { "" };
        let member = member_at_fault(variable, ty, bytes as u32);
        let help =
            "give it as typed JSON under `value`, which adds the padding; the Layout view shows each offset";
        return Err(refuse(format!("{has}, but `{ty}` needs {least}{needed}{member}")).with_help(help));
    }
    if let Some(message) = whole_words(&has, bytes) {
        return Err(refuse(message));
    }

    let is_uniform = variable.slot.kind == SlotKind::Uniform;
    let limit = if is_uniform { "maxUniformBufferBindingSize" } else { "maxStorageBufferBindingSize" };
    let need = |amount| Need { limit, amount, span: variable.span };
    let needed = u64::from(needed).next_multiple_of(4);
    limits.raise_for(&need(needed), &format!("`{}` takes {needed} bytes", variable.name))?;
    limits.require(&need(bytes), &has)
}

/// Why so many bytes are no buffer's size, if they are not. `has` starts the sentence.
pub(super) fn whole_words(has: &str, bytes: u64) -> Option<String> {
    let next = bytes.checked_next_multiple_of(4).unwrap_or(4);
    (next != bytes).then(|| format!("{has}, and WebGPU needs a multiple of 4, such as {next}"))
}

/// A remark on a size that is legal and looks wrong, to follow the buffer's name.
pub(super) fn spare_bytes(ty: &Type, bytes: u64) -> Option<String> {
    let (spare, layout) = match ty.runtime_array() {
        Some((start, _, stride)) => {
            (bytes.checked_sub(start.into())? % u64::from(stride), format!("has a stride of {stride}"))
        }
        None => (bytes.checked_sub(ty.size().into())?, format!("takes {}", ty.size())),
    };
    (spare >= 4).then(|| format!("has {bytes} bytes, and `{ty}` {layout}: the last {spare} are not used"))
}

/// The first part of a variable that does not fit in so many bytes, as the end of a sentence.
fn member_at_fault(variable: &ResourceVariable, ty: &Type, bytes: u32) -> String {
    let mut path = variable.name.clone();
    let mut start = 0;
    let mut ty = ty.sized(ty.size());
    while matches!(ty, Type::Struct(_) | Type::Array { .. }) {
        // An array may be long, so the elements that fit are skipped.
        let first =
            if let Type::Array { stride, .. } = ty { bytes.saturating_sub(start) / stride } else { 0 };
        let mut parts = (first..ty.part_count()).filter_map(|index| Some((index, ty.part(index)?)));
        let Some((index, (at, part))) = parts.find(|(_, (at, part))| start + at + part.size() > bytes) else {
            return format!(": `{path}` ends in padding up to byte {}", start + ty.size());
        };
        path += &ty.part_name(index);
        start += at;
        ty = part;
    }
    if path == variable.name {
        return String::new();
    }
    format!(
        ": `{path}` (`{ty}`, aligned to {}) lies at bytes {start} to {}",
        ty.align(),
        start + ty.size() - 1
    )
}

pub(super) fn texture(
    name: &str,
    info: &TextureInfo,
    variables: &[&ResourceVariable],
    limits: &DeviceLimits,
) -> Result<(), String> {
    let [width, height, depth] = info.size;
    let flat = limits.max_texture_dimension_2d;
    let layers = limits.max_texture_array_layers;
    let most = match info.dimension {
        Dimension::D1 => [limits.max_texture_dimension_1d, 1, 1],
        Dimension::D2 => [flat, flat, 1],
        Dimension::D2Array | Dimension::CubeArray => [flat, flat, layers],
        Dimension::Cube => [flat, flat, 6],
        Dimension::D3 => [limits.max_texture_dimension_3d; 3],
    };
    let is = format!("the texture `{name}` is {width} × {height} × {depth}");
    if info.size.iter().zip(most).any(|(&side, most)| u64::from(side) > most) {
        return Err(format!(
            "{is}, and WebGPU allows its kind at most {} × {} × {}",
            most[0], most[1], most[2]
        ));
    }
    if matches!(info.dimension, Dimension::Cube | Dimension::CubeArray) && (width != height || depth % 6 != 0)
    {
        return Err(format!("{is}, but a cube has six square layers"));
    }

    variables.iter().try_for_each(|variable| texture_fits(name, info, variable))
}

/// Refuses to bind a variable to a texture of that format or dimension.
pub(super) fn texture_fits(
    name: &str,
    info: &TextureInfo,
    variable: &ResourceVariable,
) -> Result<(), String> {
    let (dimension, format) = super::textures::natural(variable.slot.kind);
    let fits = match variable.slot.kind {
        SlotKind::Texture { depth: false, .. } => format.scalar() == info.format.scalar(),
        SlotKind::Texture { depth: true, .. } => info.format.name().starts_with("depth"),
        _ => format == info.format,
    };
    if !fits {
        let (has, needs) = (info.format.name(), format.name());
        return Err(format!(
            "the texture `{name}` is `{has}`, but `{}` needs a format like `{needs}`",
            variable.name
        ));
    }
    if axes(dimension) != axes(info.dimension) {
        return Err(format!("the texture `{name}` is bound to variables of different dimensions"));
    }
    Ok(())
}

/// Arrays and cubes are views of a texture of two.
fn axes(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D1 => 1,
        Dimension::D2 | Dimension::D2Array | Dimension::Cube | Dimension::CubeArray => 2,
        Dimension::D3 => 3,
    }
}
