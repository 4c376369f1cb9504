//! Captures: projects whose launch is a record of an application's compute work. [`CaptureBuilder`] writes one, and
//! `wgsl::read` reads it as any other launch.

mod builder;
mod steps;

use serde::Deserialize;
use serde::de::IgnoredAny;
use warpscope_base::source::Project;

pub use self::builder::{CaptureBuilder, CapturedDispatch, CapturedModule};

/// False also where its launch is not valid JSON.
pub fn is_capture(project: &Project) -> bool {
    #[derive(Deserialize)]
    struct Keys {
        capture: Option<IgnoredAny>,
    }
    let text = &project.launch.text;
    text.trim_start().starts_with('{')
        && serde_json::from_str::<Keys>(text).is_ok_and(|keys| keys.capture.is_some())
}

/// 32-bit FNV-1a, written out because stored captures hold these very numbers. An editor may change line endings, so
/// carriage returns do not count.
pub fn text_hash(text: &str) -> u32 {
    let bytes = text.trim_start_matches('\u{feff}').bytes().filter(|&byte| byte != b'\r');
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_fnv_1a_whatever_the_line_endings() {
        assert_eq!(text_hash(""), 2_166_136_261);
        assert_eq!(text_hash("foobar"), 0xbf9c_f968);
        assert_eq!(text_hash("a\r\nb"), text_hash("a\nb"));
    }
}
