//! The operating system itself.

pub mod children;
pub mod files;
pub mod server;
pub mod streams;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// With the command's own name first.
pub fn arguments() -> Vec<OsString> {
    std::env::args_os().collect()
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Since any fixed moment.
pub fn milliseconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}

pub fn sleep(time: Duration) {
    std::thread::sleep(time);
}

/// Fit for a secret.
pub fn random_bytes() -> io::Result<[u8; 16]> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

pub fn open_in_browser(address: &str) -> io::Result<()> {
    open::that_detached(address)
}

/// The built page: `WARPSCOPE_SITE`, else `site` beside the program, else `dist` in the clone that built it.
pub fn site_folder() -> Option<PathBuf> {
    if let Some(folder) = std::env::var_os("WARPSCOPE_SITE") {
        return Some(folder.into());
    }
    let beside = std::env::current_exe().ok().map(|program| program.with_file_name("site"));
    let in_clone = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../dist");
    beside.into_iter().chain([in_clone]).find(|folder| folder.join("index.html").is_file())
}

/// Hands on each piece of a stream as it comes, until it ends or `take` wants no more.
fn read_chunks(mut stream: impl Read, mut take: impl FnMut(Vec<u8>) -> bool) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match stream.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(count @ 1..) if take(buffer[..count].to_vec()) => {}
            _ => return,
        }
    }
}
