//! The engine on this machine: what the command line and the editors' servers share.

pub mod disk;
mod engine;
pub mod input;
pub mod pool;
mod progress;

pub use self::engine::Engine;
pub use self::progress::StatusLine;
