//! Tools for TinyGPU assembly.

pub fn install() {}
