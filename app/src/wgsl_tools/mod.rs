//! Tools for WGSL programs.

pub fn install() {}
