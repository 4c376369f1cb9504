//! From text to a checked naga module.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::shader::Shader;

/// Overrides are not applied. Spans are bytes of [`Shader::text`]: give them to [`Shader::source_span`].
pub struct Parsed {
    pub module: naga::Module,
    pub info: ModuleInfo,
}

pub fn parse(shader: &Shader) -> Result<Parsed, Vec<Finding>> {
    let refuse = |message: String| vec![Finding::new(Kind::CompileError, None, message)];
    let module =
        naga::front::wgsl::parse_str(&crate::native_text(shader)?).map_err(|it| refuse(it.to_string()))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(&module).map_err(|it| refuse(it.to_string()))?;
    Ok(Parsed { module, info })
}
