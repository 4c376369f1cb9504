//! What the page and the command ask of the engine, and what it replies. Plain data: it needs no compiler and
//! no machine, so the page carries neither.

pub mod bench;
pub mod capture;
pub mod check;
pub mod debug;
pub mod folder;
pub mod ide;
pub mod lessons;
pub mod link;
pub mod panel;
pub mod queues;
pub mod results;
pub mod run;
pub mod testing;
pub mod transport;
pub mod wire;

pub use wire::{Ask, Failure, Progress};
