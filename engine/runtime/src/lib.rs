//! Devices and runs.

mod kernels;

pub use kernels::Kernels;
