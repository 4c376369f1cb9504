//! A [`wgpu::Instance`] on Warpscope's simulator. It needs no GPU and no driver, and checks every dispatch.
//!
//! Call [`instance`] where a test would call `wgpu::Instance::default`. A data race, an access out of bounds or any other
//! error then makes its `Queue::submit` panic, which fails the test. Warnings go to standard error. A [`Simulator`] has
//! options, and gives the findings as values.
//!
//! With the variable `WARPSCOPE_CAPTURE=DIR`, a submit that has a new error or warning is saved there as a project, to
//! debug in Warpscope.

#![warn(missing_docs)]

mod caller;
mod finding;
mod reporter;
mod simulator;

pub use crate::finding::Finding;
pub use crate::simulator::Simulator;

/// The instance of a [`Simulator`] with the default options.
pub fn instance() -> wgpu::Instance {
    Simulator::new().instance()
}

/// What a mutex holds stays whole here, even where its holder panicked.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
