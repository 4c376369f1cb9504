//! What a script can see outside itself.

use warpscope_base::file_bytes::FileBytes;

pub trait World {
    /// `path` is relative, and has neither `.` nor `..` among its parts.
    fn read_file(&self, path: &str) -> Option<FileBytes>;

    /// From any start. Without a clock, time is counted in steps, so that a run can be repeated exactly.
    fn milliseconds(&self) -> Option<f64>;
}

/// A path as [`World::read_file`] takes it. `None` if it leads out of the project's folder, or names no file.
pub fn path_within_project(written: &str) -> Option<String> {
    if written.starts_with(['/', '\\']) || written.contains([':', '\0']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            name => parts.push(name),
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}
