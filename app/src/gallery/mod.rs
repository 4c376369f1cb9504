//! The gallery of examples.

pub fn install() {}
