//! Applications on wgpu's own API, and what they are told.

mod capture;
mod findings;
mod support;
mod uploads;
