//! Writes a script's kernels as WGSL that both naga and Tint accept.
//!
//! [`Kernels`] is the way in. It gives a module for each kernel, with what a launch must bind and put in its uniform.
//! It knows a device only by its limits, and nothing of the machine that runs the script's CPU code.

mod emit;
mod input;
mod interface;
mod kernels;
mod limits;
pub mod log;
mod module;
mod names;
mod text;
mod uniform;
mod usage;
mod value;

pub use input::Input;
pub use interface::{
    Bound, KernelModule, Origin, PARAMETERS_SLOT, Pack, Parameter, SHAPE_WORDS, SHAPES_HEADER_WORDS, Variant,
    group_size,
};
pub use kernels::Kernels;
pub use usage::{Access, Memory, Source, Usage};
