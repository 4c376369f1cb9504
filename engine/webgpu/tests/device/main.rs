//! The back end, through wgpu's own interface. A software GPU is the oracle where there is one.

mod browser;
mod buffers;
mod dispatches;
mod faults;
mod support;
mod textures;
