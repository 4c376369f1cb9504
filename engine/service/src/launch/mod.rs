//! Launch files: what to run a program on. Each language has its own keys.

mod assembly;
mod node;
mod script;
mod wgsl;

pub(crate) use assembly::{AssemblyLaunch, assembly};
pub(crate) use node::{Document, Node};
pub(crate) use script::{ScriptLaunch, Step, script};
pub(crate) use wgsl::{Planned, WgslLaunch, wgsl};

pub(crate) const DEFAULT_SUBGROUP_SIZE: u32 = 32;

/// Keys that make a launch file a test case. A run ignores them.
const CASE_KEYS: [&str; 3] = ["about", "source", "expect"];

fn subgroup_size(root: &Node) -> Result<u32, warpscope_base::finding::Finding> {
    let Some(node) = root.get("subgroup_size") else { return Ok(DEFAULT_SUBGROUP_SIZE) };
    let size = node.whole(4..=128)?;
    if size.is_power_of_two() { Ok(size) } else { Err(node.expected("a power of two from 4 to 128")) }
}
