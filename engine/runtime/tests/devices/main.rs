//! The runtime, through its public interface alone.

mod commands;
mod mixed;
mod simulated;
