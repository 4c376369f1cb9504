//! Controls and pictures.

pub fn install() {}
