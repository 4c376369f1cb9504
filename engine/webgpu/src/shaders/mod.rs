//! The way of an application's shaders to the simulator.
//!
//! wgpu validates a pipeline against naga's reading of a module. A Rust application's text is read by naga first, as on
//! its real device. A browser's [`Module`] is read by our front end alone, and naga gets an outline of its interface.

mod module;
mod program;
mod stage;

use warpscope_base::source::Project;

pub use self::module::{Message, Module};
pub use self::program::Program;
pub use self::stage::{
    PipelineError, Stage, create_compute_pipeline, invalid_compute_pipeline, invalid_render_pipeline,
};

/// A module's text, as the file that findings point into.
pub fn as_project(label: &str, text: &str) -> Project {
    Project::single(if label.is_empty() { "shader" } else { label }, text)
}
