//! What Node throws, as the error that the native command would have met.

use std::io::{self, ErrorKind};

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type NodeError;

    #[wasm_bindgen(method, getter)]
    fn message(this: &NodeError) -> String;
    /// Such as `ENOENT`.
    #[wasm_bindgen(method, getter)]
    fn code(this: &NodeError) -> Option<String>;
    /// The system's number, negated.
    #[wasm_bindgen(method, getter)]
    fn errno(this: &NodeError) -> Option<i32>;
}

pub fn io_error(thrown: JsValue) -> io::Error {
    let error: NodeError = thrown.unchecked_into();
    match (error.code().as_deref().and_then(known), error.errno()) {
        (Some((kind, words)), Some(number)) => {
            io::Error::new(kind, format!("{words} (os error {})", number.unsigned_abs()))
        }
        _ => io::Error::other(error.message()),
    }
}

/// With the C library's words, since Node's own repeat the path and name the system call.
fn known(code: &str) -> Option<(ErrorKind, &'static str)> {
    Some(match code {
        "EACCES" => (ErrorKind::PermissionDenied, "Permission denied"),
        "EADDRINUSE" => (ErrorKind::AddrInUse, "Address already in use"),
        "EEXIST" => (ErrorKind::AlreadyExists, "File exists"),
        "EISDIR" => (ErrorKind::IsADirectory, "Is a directory"),
        "ENAMETOOLONG" => (ErrorKind::InvalidFilename, "File name too long"),
        "ENOENT" => (ErrorKind::NotFound, "No such file or directory"),
        "ENOSPC" => (ErrorKind::StorageFull, "No space left on device"),
        "ENOTDIR" => (ErrorKind::NotADirectory, "Not a directory"),
        "EPERM" => (ErrorKind::PermissionDenied, "Operation not permitted"),
        "EPIPE" => (ErrorKind::BrokenPipe, "Broken pipe"),
        "EROFS" => (ErrorKind::ReadOnlyFilesystem, "Read-only file system"),
        _ => return None,
    })
}
