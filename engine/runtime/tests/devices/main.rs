//! The runtime, through its public interface alone.

mod agreement;
mod commands;
mod generated;
mod mixed;
mod simulated;
mod wide;
