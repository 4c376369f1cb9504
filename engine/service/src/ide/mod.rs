//! The editor's questions.

crate::service::routes!();
