//! Controls, pictures and data.

crate::service::routes!();
