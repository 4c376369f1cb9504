//! What native wgpu adds to WGSL: scalars of 64 bits, and atomics on floats and textures.

mod arithmetic;
mod tools;
