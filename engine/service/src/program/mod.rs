//! From a project in any language to an executable.

mod compiler;
mod executable;
mod project;

pub(crate) use self::compiler::Compiler;
pub(crate) use self::executable::{Code, Executable};
pub(crate) use self::project::{language, library, shader_alone};
pub use self::project::{linked_siblings, shader_roots};
