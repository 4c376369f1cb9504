//! The crate, as a wgpu project's tests use it.

mod failing;
mod manual;
mod options;
mod sample;
mod support;
