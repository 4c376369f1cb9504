//! What a program is run on. A launch file says how it starts, and each language has its own keys; a
//! [`Recording`] adds what the user then did.
//!
//! `script` and `wgsl` read a launch for a run, and refuse its mistakes with their place. [`Launch`] edits one.
//! Assembly's keys are those of its machine, which checks them itself.

pub mod capture;
pub mod case;
mod document;
mod edit;
pub mod files;
pub mod linking;
pub mod recording;
pub mod refit;
pub mod script;
pub mod wgsl;

pub use document::{Document, Node};
pub use edit::{DispatchEntry, Launch, Parameter, ResourceEntry, Section};
pub use recording::Recording;
use warpscope_base::finding::Finding;

pub const DEFAULT_SUBGROUP_SIZE: u32 = 32;
/// That a launch can ask for.
const MOST_FRAMES: u32 = 100_000;

/// Keys that make a launch file a test case. A run judges nothing by them.
const CASE_KEYS: [&str; 3] = ["about", "source", "expect"];

fn subgroup_size(root: &Node) -> Result<u32, Finding> {
    let Some(node) = root.get("subgroup_size") else { return Ok(DEFAULT_SUBGROUP_SIZE) };
    let size = node.whole(4..=128)?;
    if size.is_power_of_two() { Ok(size) } else { Err(node.expected("a power of two from 4 to 128")) }
}
