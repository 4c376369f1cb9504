//! Streams and work queues.

pub fn install() {}
