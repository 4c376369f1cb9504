//! TinyGPU assembly: the assembler, a machine with TinyGPU's exact cycle, and a translation to WGSL.
//!
//! Every instruction is one entry of [`instructions`]; the assembler, both devices and the editor read it there.

mod assembler;
mod assembly;
mod config;
mod gaps;
mod gpu;
pub mod ide;
pub mod instructions;
mod inventory;
mod language;
mod machine;
mod scanner;
mod scheduler;
mod stops;
mod thread;
mod translate;

pub use assembler::assemble;
pub use assembly::Assembly;
pub use config::{Config, Refusal};
pub use gpu::GpuDriver;
pub use language::TgpuLanguage;
pub use machine::TinyGpu;
pub use translate::wgsl;
