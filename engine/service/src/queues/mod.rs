//! The work-queue model.

crate::service::routes!();
