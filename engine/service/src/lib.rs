//! Warpscope's engine, as the command and the page's workers see it: a [`Service`] that answers the protocol.

mod bench;
mod check;
mod debug;
mod ide;
mod lessons;
mod panel;
mod queues;
mod service;

pub use service::{Answer, Platform, Service};
