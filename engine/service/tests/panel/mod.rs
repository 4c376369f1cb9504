//! A script's panel, its live run, and its pictures, on both devices.

mod controls;
mod files;
mod keyboard;
mod objects;
mod pictures;
mod refit;
mod results;
mod scenes;

use warpscope_base::source::Project;

use crate::support::act;

fn script(members: &str) -> Project {
    Project::single("a.cs", &format!("public class A : Script {{ {members} }}"))
}
