//! Completion, hover and navigation.

pub fn install() {}
