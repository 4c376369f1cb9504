//! Benchmarks.

crate::service::routes!();
