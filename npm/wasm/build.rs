#![allow(clippy::disallowed_macros, clippy::disallowed_methods, reason = "a build script is native")]

fn main() {
    // The compilers recurse as deep as their stated nesting limits, which wasm's default of 1 MiB cannot hold.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
