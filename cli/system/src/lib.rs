//! All that the command needs of the operating system.
//!
//! The command is built natively, and as wasm for Node, where `std` has no files, clock or processes. So the rest of it
//! asks here, and only `platform` differs between the two. Every call blocks.

#[cfg_attr(not(target_family = "wasm"), path = "native/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "node/mod.rs")]
mod platform;

pub mod children;
pub mod files;
pub mod server;
pub mod streams;

pub use platform::{
    arguments, cores, milliseconds, open_in_browser, random_bytes, site_folder, sleep, variable,
};
