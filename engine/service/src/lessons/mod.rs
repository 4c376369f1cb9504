//! Exercises and their grading.

crate::service::routes!();
