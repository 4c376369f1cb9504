//! The standard library is compiled in, so a new file of it must cause a new build.

#![allow(clippy::disallowed_macros, reason = "a build script is native")]

fn main() {
    println!("cargo::rerun-if-changed=../../shaders/std");
}
