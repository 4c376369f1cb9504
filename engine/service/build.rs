//! The standard library is compiled in, so a new file of it must cause a new build.

fn main() {
    println!("cargo::rerun-if-changed=../../shaders/std");
}
