//! Reads WGSL with naga and lowers it to lane bytecode.

pub mod ide;
pub mod parse;
mod tokens;
mod uniformity;

use std::rc::Rc;

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::reflection::Reflection;
use warpscope_base::shader::Shader;
use warpscope_simt::Kernel;

pub use crate::tokens::{Token, TokenKind, tokens};
pub use crate::uniformity::uniformity;

/// Checks a shader and says what it asks of a launch. Overrides may still be missing.
pub fn reflect(shader: &Shader) -> Result<Reflection, Vec<Finding>> {
    parse::parse(shader).map(|_| Reflection::default())
}

/// One compute entry point, for the simulator.
pub fn compile(_shader: &Shader, entry: &str) -> Result<Rc<Kernel>, Vec<Finding>> {
    Err(Finding::new(Kind::CompileError, None, format!("the simulator cannot compile `{entry}` yet")).into())
}

/// The same program in the WGSL that native wgpu accepts.
pub fn native_text(shader: &Shader) -> Result<String, Vec<Finding>> {
    Ok(shader.text.replace("enable subgroups;", "                 "))
}
