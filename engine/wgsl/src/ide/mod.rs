//! What an editor asks about WGSL.
