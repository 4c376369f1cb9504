//! What a run left.

pub fn install() {}
