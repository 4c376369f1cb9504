//! The `licences.txt` of the site and of the npm package: a list of the crates with their licences, then some in full.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::tools::WasmToolchain;
use crate::wasm;

const OURS: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const MONACOS: [&str; 2] =
    ["node_modules/monaco-editor/LICENSE", "node_modules/monaco-editor/ThirdPartyNotices.txt"];

pub fn of_site(toolchain: &WasmToolchain) -> Result<String> {
    text("site", &crates(toolchain, &wasm::SITE)?, &[OURS, MONACOS].concat())
}

pub fn of_package(toolchain: &WasmToolchain) -> Result<String> {
    text("package", &crates(toolchain, &[wasm::NODE])?, &OURS)
}

fn text(product: &str, crates: &[String], full_texts: &[&str]) -> Result<String> {
    let mut text = format!("The Rust crates in this {product}:\n\n{}\n", crates.join("\n"));
    for file in full_texts {
        let title = file.trim_start_matches("node_modules/");
        text += &format!("\n==== {title}\n\n{}", fs::read_to_string(file)?);
    }
    Ok(text)
}

/// A line for each of the others' crates: its name, version, licence and repository.
fn crates(toolchain: &WasmToolchain, packages: &[&str]) -> Result<Vec<String>> {
    let words =
        format!("tree {} --edges normal,no-proc-macro --prefix none", wasm::cargo_selection(packages));
    let tree = toolchain.cargo(&words)?.args(["--format", "{p}: {l} {r}"]).read();
    // cargo marks a crate that it has listed before with a star.
    let tree = tree.context("cannot list the crates")?.replace(" (*)", "");
    let lines: BTreeSet<&str> =
        tree.lines().filter(|line| !line.is_empty() && !line.starts_with("warpscope")).collect();
    Ok(lines.into_iter().map(String::from).collect())
}
