//! The lints and the tests.

use anyhow::Result;

use crate::process::{Run, announce, command, together};
use crate::site;
use crate::tools::{self, SystemPackages, WasmToolchain, npm};
use crate::wasm::{self, Build};

pub fn lint(system: SystemPackages) -> Result<()> {
    tools::npm_packages(system)?;
    announce("rustfmt");
    command("cargo", "fmt --all --check").run()?;

    announce("oxlint and tsc");
    npm("oxlint", "--deny-warnings static tests playwright.config.ts").run()?;
    npm("tsc", "").run()?;

    announce("clippy, native");
    let native_packages = "--workspace --exclude warpscope-app --exclude warpscope-worker";
    command("cargo", &format!("clippy {native_packages} --all-targets -- -D warnings")).run()?;

    announce("clippy, wasm");
    // In the release's profile, so that the two share their procedural macros.
    let profile = Build::Release.profile();
    let words = format!("clippy {} --profile {profile} -- -D warnings", wasm::cargo_selection());
    WasmToolchain::find_or_install()?.cargo(&words)?.run()
}

/// Linking the site and driving a browser each leave a core idle, so the native tests go on beside them.
pub fn test(system: SystemPackages) -> Result<()> {
    together(|| native_tests(system), || browser_tests(system))
}

fn native_tests(system: SystemPackages) -> Result<()> {
    tools::browsers_and_driver(system)?;
    announce("Native tests");
    // At a low priority, since the browser tests take longest and have timeouts. `--tests` leaves out the benchmarks
    // under examples/, which the lints compile.
    command("nice", "cargo test --tests").run()
}

fn browser_tests(system: SystemPackages) -> Result<()> {
    site::release(system)?;
    tools::browsers_and_driver(system)?;
    announce("Browser tests");
    npm("playwright", "test").run()
}
