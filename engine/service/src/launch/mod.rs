//! A compiled program joined with its launch, in each form.

mod assembly;
pub(crate) mod reflection;
mod script;
mod wgsl;

pub(crate) use assembly::{AssemblyLaunch, assembly};
pub(crate) use script::{ScriptLaunch, give_setting, script};
pub(crate) use wgsl::{BoundBuffer, PlannedDispatch, Step, WgslLaunch, bound_buffers, findings_of_modules};
