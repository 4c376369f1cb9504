//! Finds the benchmarks and runs them: the crates' `benches/*.rs` and `examples/*.rs`, then `tests/bench/*.ts`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{files_in, has_extension};
use crate::process::{Run, announce, command};
use crate::site;
use crate::tools::{self, SystemPackages, npm};
use crate::wasm::Build;

/// Runs those with `word` in their path.
pub fn run(word: &str, system: SystemPackages) -> Result<()> {
    let benches = find("engine", "benches", "rs", word);
    let examples = find("engine", "examples", "rs", word);
    let scripts = find("tests", "bench", "ts", word);
    ensure!(benches.len() + examples.len() + scripts.len() > 0, "no benchmark has `{word}` in its path");

    for file in &benches {
        run_with_cargo(file, "bench --quiet --bench")?;
    }
    for file in &examples {
        run_with_cargo(file, "run --quiet --release --example")?;
    }
    if !scripts.is_empty() {
        tools::browsers_and_driver(system)?;
        command("cargo", "build --release --package warpscope").run()?;
        site::build(Build::Release, system)?;
    }
    scripts.iter().try_for_each(|script| run_with_node(script))
}

/// The files below `root` that lie directly in a folder called `folder`.
fn find(root: &str, folder: &str, extension: &str, word: &str) -> Vec<PathBuf> {
    let mut files = files_in(root);
    files.retain(|file| {
        let is_in_folder = file.parent().is_some_and(|parent| parent.ends_with(folder));
        is_in_folder && has_extension(file, extension) && file.to_string_lossy().contains(word)
    });
    files
}

fn run_with_cargo(file: &Path, words: &str) -> Result<()> {
    announce(&file.to_string_lossy());
    let manifest = file.parent().context("a file has a folder")?.with_file_name("Cargo.toml");
    command("cargo", words).args(file.file_stem()).arg("--manifest-path").arg(manifest).run()
}

fn run_with_node(script: &Path) -> Result<()> {
    announce(&script.to_string_lossy());
    let words = "--bundle --platform=node --format=esm --packages=external --log-level=warning";
    npm("esbuild", words).arg(script).arg("--outfile=.build/bench.mjs").run()?;
    command("node", ".build/bench.mjs").run()
}
