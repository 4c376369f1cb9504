//! Writes a script's kernels as WGSL.
