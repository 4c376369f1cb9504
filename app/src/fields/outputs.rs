//! The outputs of the run on the screen, by name.

pub use warpscope_protocol::panel::Elements;
use warpscope_protocol::run::OutputInfo;

use crate::run;

/// It is tracked.
pub fn output(name: &str) -> Option<OutputInfo> {
    run::state().report()?.outputs.iter().find(|output| output.name == name).cloned()
}

/// It is tracked.
pub fn elements(name: &str) -> Option<Elements> {
    Elements::of(&output(name)?)
}
