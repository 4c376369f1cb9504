//! The native command.

use std::process::ExitCode;
use std::thread::JoinHandle;

/// The compilers' limits on nesting assume a stack of at least 8 MiB, and a main thread may have 1.
const STACK_BYTES: usize = 64 << 20;
/// The status with which a Rust program ends when it panics.
const PANIC_STATUS: u8 = 101;

fn main() -> ExitCode {
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(warpscope::run);
    match worker.map(JoinHandle::join) {
        Ok(Ok(status)) => ExitCode::from(status),
        _ => ExitCode::from(PANIC_STATUS),
    }
}
