//! All that Warpscope does with checked WGSL: reflects it, lowers it to lane bytecode, writes it plainly for GPUs,
//! analyses its uniformity, and serves the editor.

mod checked;
mod default_device;
pub mod flow;
mod gaps;
mod ide;
mod inventory;
mod language;
mod layout;
mod lower;
mod module;
pub mod outline;
mod places;
mod plain;
pub mod printing;
mod reflect;
mod returns;
mod symbols;
mod uniformity;

use std::rc::Rc;

use warpscope_base::finding::Finding;
use warpscope_base::shader::Shader;
use warpscope_simt::Kernel;
pub use warpscope_wgsl_syntax::tokens::{Token, TokenKind, tokens};
pub use warpscope_wgsl_typed::LANGUAGE_EXTENSIONS;

pub use crate::checked::warnings;
pub use crate::default_device::storage_use;
pub use crate::gaps::gaps;
pub use crate::inventory::add_to_inventory;
pub use crate::language::WgslLanguage;
pub use crate::module::UserModule;
pub use crate::plain::{DeviceCode, DeviceResource, Need, Platform, code_for_device, device_code};
pub use crate::reflect::reflect;
pub use crate::symbols::ShaderSymbols;
pub use crate::uniformity::uniformity;

/// One compute entry point, for the simulator.
pub fn compile(shader: &Shader, entry: &str) -> Result<Rc<Kernel>, Vec<Finding>> {
    let checked = checked::valid(shader)?;
    let pipeline = checked::Pipeline::new(shader, &checked.module, entry)?;
    lower::check_shared_memory(shader, &checked.module, &pipeline)?;
    Ok(Rc::new(Kernel::new(lower::lower(shader, &checked, &pipeline)?)))
}
