//! The debugger.

pub fn install() {}
