//! The lints and the tests.

use anyhow::Result;

use crate::package;
use crate::process::{Run, announce, command, together};
use crate::site;
use crate::tint;
use crate::tools::{self, SystemPackages, WasmToolchain, npm};
use crate::wasm::{self, Build};

pub fn lint(system: SystemPackages) -> Result<()> {
    tools::npm_packages(system)?;
    announce("rustfmt");
    command("cargo", "fmt --all --check").run()?;

    announce("oxlint and tsc");
    npm("oxlint", "--deny-warnings static npm tests playwright.config.ts").run()?;
    npm("tsc", "").run()?;

    announce("clippy, native");
    let native_packages = format!("--workspace --exclude {}", wasm::ALL.join(" --exclude "));
    command("cargo", &format!("clippy {native_packages} --all-targets -- -D warnings")).run()?;

    announce("clippy, wasm");
    // In the release's profile, so that the two share their procedural macros.
    let profile = Build::Release.profile();
    let words = format!("clippy {} --profile {profile} -- -D warnings", wasm::cargo_selection(&wasm::ALL));
    WasmToolchain::find_or_install()?.cargo(&words)?.run()
}

pub fn test(system: SystemPackages) -> Result<()> {
    tools::browsers_and_driver(system)?;
    announce("Native tests, and the release builds of the site and the npm package");
    // `--tests` leaves out the benchmarks under examples/, which the lints compile. The site is built beside the
    // tests because linking it keeps only one core busy.
    let mut tests = command("cargo", "test --tests -- --include-ignored");
    tests.envs(tint::variables(0, tint::SHORT_RUN, system)?);
    let releases = || {
        site::release(system)?;
        package::build(system)
    };
    together(releases, || tests.run())?;
    announce("The npm package's tests");
    package::test()?;
    announce("Browser tests");
    npm("playwright", "test").run()
}
