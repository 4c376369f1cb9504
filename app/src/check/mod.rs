//! Findings and the profile.

pub fn install() {}
