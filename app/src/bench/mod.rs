//! Benchmarks.

pub fn install() {}
