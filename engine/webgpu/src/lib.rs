//! The simulator as WebGPU: a back end of wgpu, whose core does WebGPU's validation above it.
//!
//! - `backend` is what wgpu calls. Its objects are plain data that any thread may hold, and it records `work`.
//! - `engine` owns a device's simulator, which is not `Send`. It turns work into the simulator's commands and runs them.
//! - A [`Watcher`] sees those commands, and chooses who observes them.
//! - `shaders` gives the engine the application's own WGSL. With [`Module`], naga never reads that.
//!
//! A submit has finished when it returns. Nothing here prints, and nothing reads a clock.

#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync, reason = "wasm has one thread"))]

mod backend;
mod engine;
mod shaders;
mod simulator;
mod watcher;
mod work;

pub use warpscope_wgsl::LANGUAGE_EXTENSIONS as LANGUAGE_FEATURES;
pub use wgpu_core as wgc;
pub use wgpu_types as wgt;

pub use crate::backend::{expect_copy, relabel_buffer};
pub use crate::shaders::{
    Message, Module, PipelineError, Stage, as_project, create_compute_pipeline, invalid_compute_pipeline,
    invalid_render_pipeline,
};
pub use crate::simulator::{Listener, Notice, NoticeKind, Options, Rules, Simulator};
pub use crate::watcher::{
    Call, EarlyRead, MakeWatcher, Origin, OriginKind, Pipeline, Runner, Step, Submit, Watcher,
};

/// What a mutex holds stays whole here, even where its holder panicked.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
