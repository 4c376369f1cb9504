//! The line of the user's Rust that called wgpu, from the stack.

use std::path::Path;

use backtrace::{Backtrace, BacktraceFrame};

/// A folder and the one in it. Functions' names would not serve, since line tables alone hold them without their crate.
const FOREIGN_FOLDERS: [[&str; 2]; 7] = [
    // Where Cargo and rustup keep the sources of others.
    ["registry", "src"],
    ["git", "checkouts"],
    ["rustlib", "src"],
    // The crates between the user and here, which may also be vendored or given by a path.
    ["wgpu", "src"],
    ["wgpu-core", "src"],
    ["wgpu-hal", "src"],
    ["webgpu", "src"],
];

/// The innermost `file:line` that is not a dependency's. `None` in a build with no debug information.
pub fn place() -> Option<String> {
    let stack = Backtrace::new();
    let calls = stack.frames().iter().flat_map(BacktraceFrame::symbols);
    let mut places = calls.filter_map(|call| call.filename().zip(call.lineno()));
    let (file, line) = places.find(|(file, _)| !is_foreign(file))?;

    let folder = std::env::current_dir().unwrap_or_default();
    Some(format!("{}:{line}", file.strip_prefix(folder).unwrap_or(file).display()))
}

fn is_foreign(file: &Path) -> bool {
    // The standard library is built under `/rustc`, and a thread starts in C.
    if file.starts_with("/rustc") || file.extension().is_none_or(|ending| ending != "rs") {
        return true;
    }
    let folders: Vec<_> = file.iter().collect();
    folders.windows(2).any(|pair| FOREIGN_FOLDERS.iter().any(|foreign| pair == foreign))
}
