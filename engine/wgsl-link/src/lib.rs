//! Joins a project's shader files into one WGSL text, with a map back to what the user wrote.

pub mod toys;
