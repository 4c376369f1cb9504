//! The machine that runs a script's CPU code, and launches the kernels that `warpscope_codegen` has written.
//!
//! [`Compiled`] holds a script's bytecode and its kernels, for one kind of device; a [`Host`] is one run. Neither knows
//! which device answers.

mod array;
mod code;
mod compiled;
mod format;
mod heap;
mod input;
mod kernel_log;
mod layout;
mod machine;
mod small;
mod symbols;
mod world;

pub use compiled::Compiled;
pub use machine::{Detail, DeviceWords, FieldJson, Host};
pub use world::World;
