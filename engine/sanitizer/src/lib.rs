//! Checks an application's work as the simulator runs it.
//!
//! A [`Sanitizer`] gives each device a watcher, and gathers what those find.
//!
//! - Every dispatch runs in place, under the observers of Check's first run (`listening`).
//! - Where Check would go on to reruns or barrier trials, the dispatch becomes a project (`projects`) and Check itself
//!   is asked (`whole_check`), once for each shader and size.
//! - `uploads` finds the queue's writes that did not do what the order of the calls suggests, and `misuse` has the
//!   API's simpler faults.
//!
//! Nothing here prints, writes a file or reads a clock.

// A finding, and all of them.
mod log;
mod reported;

// The checks.
mod listening;
mod misuse;
mod projects;
mod shaders;
mod uploads;
mod whole_check;

// The ways in.
mod capture;
mod sanitizer;
mod watcher;

pub use warpscope_checks::policy::Policy;

pub use crate::capture::CapturedProject;
pub use crate::reported::{Bound, Reported, Scene};
pub use crate::sanitizer::{News, Sanitizer, Settings};
