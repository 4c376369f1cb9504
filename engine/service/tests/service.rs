//! The service's tests, a module for each feature. They are one program, since each would link the whole engine.

mod assembly;
mod backends;
mod bench;
mod capture;
mod check;
mod debug;
mod folder;
mod language;
mod launch;
mod native;
mod panel;
mod queues;
mod support;
