//! Runs a checked script: its kernels as WGSL, the rest on the host machine.
