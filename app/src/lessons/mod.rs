//! The course.

pub fn install() {}
