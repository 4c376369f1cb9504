//! Warpscope's engine, as the command and the page's workers see it: a [`Service`] that answers the protocol.
//!
//! Each group of modules below uses only those before it.

// What the host lends, and the GPU.
mod gpu;
mod platform;
mod world;

// From a project to an executable.
mod languages;
mod launch;
mod program;
mod reach;
mod wgsl;

// Running one, and running its recording again.
mod plan;
mod replay;
mod session;
mod sorted_array;

// The state between questions.
mod service;

// The answers, a module for each feature.
mod analysis;
mod bench;
mod capture;
mod check;
mod debug;
mod folder;
mod ide;
mod lessons;
mod panel;
mod passwords;
mod queues;
mod results;
mod run;
mod testing;

// The ways in.
#[cfg(not(target_family = "wasm"))]
mod native;
mod router;

pub use folder::{is_program, source_of, usual_launches};
pub use platform::Platform;
pub use program::{linked_siblings, shader_roots};
pub use service::{Answer, Service};
