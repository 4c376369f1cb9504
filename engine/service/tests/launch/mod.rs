//! WGSL launches, on both devices.

mod forms;
mod guesses;
mod pipelines;
mod playing;
mod printing;
mod refusals;
mod textures;
mod toys;
mod uploads;

use warpscope_base::source::Project;

fn wgsl(text: &str, launch: serde_json::Value) -> Project {
    Project::single("a.wgsl", text).with_launch(&format!("{launch:#}"))
}
