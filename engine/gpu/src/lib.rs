//! The real device, through wgpu: WebGPU in a browser, and Vulkan, Metal or Direct3D natively.
//!
//! A [`Gpu`] lives as long as the engine and keeps the compiled pipelines. A [`Context`] holds one run's
//! buffers and turns batches of commands into submits.

mod bindings;
mod context;
mod device;
mod encode;
mod features;
mod pipeline;
mod readback;
pub mod render;
mod saved;
mod subgroups;
mod texel_copy;
mod texture;
mod waiting;

pub use context::Context;
pub use device::{Gpu, Unavailable, device_limits};
pub use pipeline::{ShaderCode, Translate};
pub use saved::SavedBuffers;
pub use texture::format as wgpu_format;
pub use wgpu;
