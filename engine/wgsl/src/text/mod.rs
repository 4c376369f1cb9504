//! All that is done to WGSL as text, before naga sees it. Nothing here fails or panics on wrong WGSL.

pub mod bounds;
pub mod dialect;
pub mod edit;
pub mod outline;
pub mod skeleton;
pub use warpscope_wgsl_syntax::tokens;
