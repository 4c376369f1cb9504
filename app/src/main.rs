//! The Warpscope page.

fn main() {}
