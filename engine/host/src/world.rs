//! What a script can see outside itself.

use warpscope_base::file_bytes::FileBytes;

pub trait World {
    /// `path` is relative, and has neither `.` nor `..` among its parts.
    fn read_file(&self, path: &str) -> Option<FileBytes>;

    /// From any start. Without a clock, time is counted in steps, so that a run can be repeated exactly.
    fn milliseconds(&self) -> Option<f64>;
}
