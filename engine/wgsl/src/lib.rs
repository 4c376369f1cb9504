//! Reads WGSL with naga and lowers it to lane bytecode.
