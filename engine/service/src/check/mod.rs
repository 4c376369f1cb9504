//! Checking a program.

crate::service::routes!();
