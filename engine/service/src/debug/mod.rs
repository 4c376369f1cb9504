//! The debugger.

crate::service::routes!();
