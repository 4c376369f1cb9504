//! The engine on this machine: what the command line and the editors' servers share.

pub mod disk;
mod engine;
pub mod framing;
pub mod input;
pub mod pool;
pub mod programs;
mod progress;
pub mod uri;
pub mod watch;

pub use self::engine::Engine;
pub use self::progress::StatusLine;
