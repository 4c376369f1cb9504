//! Reads WebGPU's descriptors, as WebGPU Inspector keeps them. `None` is for what is wrong, or what Warpscope lacks.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use warpscope_base::limits::MEMORY_BYTES;
use warpscope_base::texture::{Dimension, Format, Lod, Sampler, TextureInfo, TextureView};

/// WebGPU's largest, on any device.
const LONGEST_SIDE: u32 = 1 << 16;

pub(super) fn number(json: &Json) -> Option<u32> {
    u32::try_from(json.as_u64()?).ok()
}

/// For a number that may be left out.
pub(super) fn number_or(json: &Json, default: u32) -> Option<u32> {
    if json.is_null() { Some(default) } else { number(json) }
}

fn parsed_or<T: DeserializeOwned>(json: &Json, default: T) -> Option<T> {
    if json.is_null() { Some(default) } else { T::deserialize(json).ok() }
}

pub(super) fn extent(json: &Json) -> Option<[u32; 3]> {
    triple(json, ["width", "height", "depthOrArrayLayers"], 1)
}

pub(super) fn origin(json: &Json) -> Option<[u32; 3]> {
    triple(json, ["x", "y", "z"], 0)
}

/// A list, or an object with these keys.
fn triple(json: &Json, keys: [&str; 3], default: u32) -> Option<[u32; 3]> {
    let part =
        |axis: usize| number_or(if json.is_array() { &json[axis] } else { &json[keys[axis]] }, default);
    Some([part(0)?, part(1)?, part(2)?])
}

pub(super) fn texture(descriptor: &Json) -> Option<TextureInfo> {
    // The Inspector reads any depth as 32-bit floats.
    let name = descriptor["format"].as_str()?;
    let format = Format::named(if name.starts_with("depth") { "depth32float" } else { name })?;
    let size = extent(&descriptor["size"])?;
    let levels = number_or(&descriptor["mipLevelCount"], 1)?;
    let info =
        TextureInfo { dimension: parsed_or(&descriptor["dimension"], Dimension::D2)?, format, size, levels };
    let is_sound = size.iter().all(|side| (1..=LONGEST_SIDE).contains(side))
        && (1..=LONGEST_SIDE.ilog2() + 1).contains(&levels)
        && number_or(&descriptor["sampleCount"], 1)? == 1;
    if is_sound && info.bytes() <= MEMORY_BYTES { Some(info) } else { None }
}

pub(super) fn view(descriptor: &Json, texture: &TextureInfo) -> Option<TextureView> {
    let twin = texture.format.srgb_twin();
    Some(TextureView {
        level: number_or(&descriptor["baseMipLevel"], 0)?,
        levels: number(&descriptor["mipLevelCount"]),
        layer: number_or(&descriptor["baseArrayLayer"], 0)?,
        layers: number(&descriptor["arrayLayerCount"]),
        format: twin.filter(|twin| descriptor["format"] == twin.name()),
    })
}

pub(super) fn sampler(descriptor: &Json) -> Option<Sampler> {
    let default = Sampler::default();
    let address = |key: &str| parsed_or(&descriptor[key], default.address[0]);
    let lod = |key: &str, default: Lod| parsed_or(&descriptor[key], default.get()).map(Lod::new);
    Some(Sampler {
        mag_filter: parsed_or(&descriptor["magFilter"], default.mag_filter)?,
        min_filter: parsed_or(&descriptor["minFilter"], default.min_filter)?,
        mipmap_filter: parsed_or(&descriptor["mipmapFilter"], default.mipmap_filter)?,
        address: [address("addressModeU")?, address("addressModeV")?, address("addressModeW")?],
        compare: parsed_or(&descriptor["compare"], None)?,
        lod: [lod("lodMinClamp", default.lod[0])?, lod("lodMaxClamp", default.lod[1])?],
        max_anisotropy: parsed_or(&descriptor["maxAnisotropy"], default.max_anisotropy)?,
    })
}
