//! Reads WGSL with naga and lowers it to lane bytecode.
//!
//! naga's module has no scopes, loses statements that fold away, and refuses some of what browsers take. So
//! the text is first outlined and edited (`text`), and every place that naga gives is mapped back.

#[allow(dead_code)]
mod checked;
mod ide;
mod language;
mod lower;
mod message;
mod module;
pub mod parse;
mod places;
pub mod printing;
mod reflect;
mod symbols;
mod text;
mod uniformity;
mod validate;

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::shader::Shader;
use warpscope_simt::Kernel;

pub use crate::language::WgslLanguage;
pub use crate::message::{UNREADABLE, is_unreadable};
pub use crate::module::UserModule;
pub use crate::reflect::reflect;
pub use crate::symbols::ShaderSymbols;
pub use crate::text::tokens::{Token, TokenKind, tokens};
pub use crate::uniformity::uniformity;

/// One compute entry point, for the simulator.
pub fn compile(shader: &Shader, entry: &str) -> Result<Rc<Kernel>, Vec<Finding>> {
    let parsed = parse::parse(shader)?;
    let lowered = lower::lower(shader, &parsed, entry)?;
    Ok(Rc::new(Kernel::new(lowered)))
}

/// The same program in the WGSL that native wgpu accepts.
pub fn native_text(shader: &Shader) -> Result<String, Vec<Finding>> {
    let parsed = parse::parse(shader)?;
    // naga takes no pointer to storage, uniform or workgroup memory as a parameter.
    let parameters = validate::shared_pointer_parameters(&parsed.module);
    if parameters.is_empty() {
        return Ok(parsed.text.text);
    }
    Ok(text::specialize::specialize(&parsed.text.text, &parameters))
}
