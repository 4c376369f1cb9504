//! What a launch says that changes a toy's text: the screen's size, and the precision of the pass textures.

use serde_json::Value as Json;
use warpscope_base::link::{Define, LinkOptions};
use warpscope_base::source::{FileId, Sources};

pub const SCREEN_DEFINES: [&str; 2] = ["SCREEN_WIDTH", "SCREEN_HEIGHT"];

/// The site's proportions, small enough for the simulator, and covered exactly by workgroups of 16 by 16.
pub const DEFAULT_SCREEN: [u32; 2] = [256, 144];

pub struct Settings {
    pub screen: [u32; 2],
    pub pass_format: &'static str,
}

impl Settings {
    /// What is ill-formed is left out: reading the launch as a whole reports it.
    pub fn of(sources: &Sources, options: &LinkOptions) -> Self {
        let launch: Json = serde_json::from_str(&sources.file(FileId::LAUNCH).text).unwrap_or_default();
        let buffers = &launch["buffers"];
        let side = |axis: usize| {
            let of_texture = buffers["screen"]["texture"]["size"][axis].as_u64();
            let defined = match options.defines.get(SCREEN_DEFINES[axis]) {
                Some(Define::Text(text)) => text.parse().ok(),
                _ => None,
            };
            let side = of_texture.or(defined).and_then(|side| u32::try_from(side).ok());
            side.filter(|side| *side > 0).unwrap_or(DEFAULT_SCREEN[axis])
        };
        let is_single = |name: &&str| buffers[*name]["texture"]["format"] == "rgba32float";
        let has_single_passes = ["pass_in", "pass_out"].iter().any(is_single);
        Self {
            screen: [side(0), side(1)],
            pass_format: if has_single_passes { "rgba32float" } else { "rgba16float" },
        }
    }
}
