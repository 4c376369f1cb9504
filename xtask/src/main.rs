//! Chores: installs tools, builds, serves and tests.

fn main() {}
