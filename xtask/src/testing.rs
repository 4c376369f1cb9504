//! The lints and the tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::{clear, files_in, target_folder};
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
    npm("oxlint", "--deny-warnings static npm editors tests playwright.config.ts").run()?;
    npm("tsc", "").run()?;

    announce("clippy, native");
    let native_packages = format!("--workspace --exclude {}", wasm::ALL.join(" --exclude "));
    command("cargo", &format!("clippy {native_packages} --all-targets -- -D warnings")).run()?;

    announce("clippy, wasm");
    // In the release's profile, so that the two share their procedural macros.
    let profile = Build::Release.profile();
    let words = format!("clippy {} --profile {profile} -- -D warnings", wasm::cargo_selection(&wasm::ALL));
    let settings = std::path::absolute("xtask/wasm-lints")?;
    WasmToolchain::find_or_install()?.cargo(&words)?.env("CLIPPY_CONF_DIR", settings).run()
}

pub fn test(system: SystemPackages) -> Result<()> {
    tools::programs_for_tests(system)?;
    announce("Native tests, and the release builds of the site and the npm package");
    // `--tests` leaves out the benchmarks under examples/, which the lints compile. The site is built beside the
    // tests because linking it keeps only one core busy.
    let mut tests = command("cargo", "test --tests -- --include-ignored");
    tests.envs(tint::variables(0, tint::SHORT_RUN, system)?);
    let releases = || {
        package::build(system)?;
        site::pack()
    };
    together(releases, || tests.run())?;
    announce("The npm package's tests");
    package::test()?;
    announce("The two servers, with real clients");
    editors()?;
    announce("Browser tests");
    npm("playwright", "test").env("WARPSCOPE", native_command()?).run()
}

/// Runs tests/editors against the native command, and against the package's, which the extension carries.
fn editors() -> Result<()> {
    let folder = Path::new(".build/editor-tests");
    clear(folder)?;
    let mut tests = node_tests("tests/editors", folder)?;
    tests.run()?;
    let installed = Path::new(package::TEST_FOLDER).join("node_modules/.bin/warpscope");
    tests.env("WARPSCOPE", std::path::absolute(installed)?).run()
}

/// Compiles the `.test.ts` files of one folder into another, and gives the command that runs them. They find the native
/// command in `WARPSCOPE`, and start in the checkout.
pub fn node_tests(sources: &str, folder: &Path) -> Result<Command> {
    let mut tests = files_in(sources);
    tests.retain(|file| file.to_string_lossy().ends_with(".test.ts"));
    let words = "--bundle --packages=external --platform=node --format=esm --out-extension:.js=.mjs --log-level=warning";
    npm("esbuild", words).args(&tests).arg(format!("--outdir={}", folder.display())).run()?;

    let mut node = command("node", "--test --test-reporter=spec");
    for test in tests {
        node.arg(std::path::absolute(folder.join(test.strip_prefix(sources)?).with_extension("mjs"))?);
    }
    node.env("WARPSCOPE", native_command()?);
    Ok(node)
}

fn native_command() -> Result<PathBuf> {
    let native = target_folder().join(format!("debug/warpscope{}", std::env::consts::EXE_SUFFIX));
    fs::canonicalize(native).context("the tests need the native command: run `cargo build`")
}
