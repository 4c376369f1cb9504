//! Asks naga, the compiler of native wgpu and of Firefox.

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Why it makes no SPIR-V of a text, with the line.
pub fn refusal(text: &str) -> Option<String> {
    let module = match naga::front::wgsl::parse_str(text) {
        Ok(module) => module,
        Err(error) => return Some(error.emit_to_string(text)),
    };
    let info = match Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        Ok(info) => info,
        Err(error) => return Some(error.emit_to_string(text)),
    };
    naga::back::spv::write_vec(&module, &info, &Default::default(), None).err().map(|error| error.to_string())
}
