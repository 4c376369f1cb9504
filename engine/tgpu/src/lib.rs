//! TinyGPU assembly: the assembler, its machine and its translation to WGSL.
