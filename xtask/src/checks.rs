//! Lints, tests and benchmarks.

use anyhow::{Context, Result, ensure};

use crate::process::{Run, announce, command, files_in, together};
use crate::site;
use crate::tools::{self, WASM, WebTools, npm};

pub fn lint() -> Result<()> {
    tools::npm_packages()?;
    announce("rustfmt");
    command("cargo", "fmt --all --check").run()?;
    announce("oxlint and tsc");
    npm("oxlint", "--deny-warnings static tests playwright.config.ts").run()?;
    npm("tsc", "").run()?;
    announce("clippy, native");
    command("cargo", "clippy --all-targets -- -D warnings").run()?;
    announce("clippy, wasm");
    // In the release's profile, so that the two share their procedural macros.
    let packages = "-p warpscope-app -p warpscope-worker";
    let words = format!("clippy {packages} --all-targets --profile web --target {WASM} -- -D warnings");
    WebTools::compiler()?.command("cargo", &words)?.run()
}

pub fn test() -> Result<()> {
    tools::browsers_and_driver()?;
    announce("Native tests, and the release build of the site");
    // Linking the site keeps only one core busy.
    together(|| site::build(false).and_then(|()| site::archive()), || command("cargo", "test").run())?;
    announce("Browser tests");
    npm("playwright", "test").run()
}

/// The crates' `benches/*.rs` and `examples/*.rs`, then `tests/bench/*.ts`, which use the release builds.
pub fn bench(word: &str) -> Result<()> {
    let wanted = |folder: &str| files_in(folder).into_iter().filter(|it| it.to_string_lossy().contains(word));
    let mut found = false;
    for file in wanted("engine").chain(wanted("cli")).filter(|it| it.extension().is_some_and(|it| it == "rs"))
    {
        let folder = file.parent().context("a file has a folder")?;
        let words = match folder.file_name().and_then(|it| it.to_str()) {
            Some("benches") => "bench --quiet --bench",
            Some("examples") => "run --quiet --release --example",
            _ => continue,
        };
        announce(&file.to_string_lossy());
        let manifest = folder.with_file_name("Cargo.toml");
        command("cargo", words).args(file.file_stem()).arg("--manifest-path").arg(manifest).run()?;
        found = true;
    }
    let is_script = |it: &std::path::PathBuf| it.parent().is_some_and(|it| it.ends_with("bench"));
    let scripts: Vec<_> = wanted("tests/bench")
        .filter(is_script)
        .filter(|it| it.extension().is_some_and(|it| it == "ts"))
        .collect();
    ensure!(found || !scripts.is_empty(), "no benchmark has `{word}` in its path");
    if !scripts.is_empty() {
        tools::browsers_and_driver()?;
        command("cargo", "build --release -p warpscope").run()?;
        site::build(false)?;
    }
    for script in scripts {
        announce(&script.to_string_lossy());
        let words = "--bundle --platform=node --format=esm --packages=external --log-level=warning";
        npm("esbuild", words).arg(script).arg("--outfile=.build/bench.mjs").run()?;
        command("node", ".build/bench.mjs").run()?;
    }
    Ok(())
}
