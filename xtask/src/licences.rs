//! The `licences.txt` of each thing that is released: a list of the crates with their licences, then some in full.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::files::files_in;
use crate::process::{Run, command};
use crate::tools::WasmToolchain;
use crate::wasm;

const OURS: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const MONACOS: [&str; 2] =
    ["node_modules/monaco-editor/LICENSE", "node_modules/monaco-editor/ThirdPartyNotices.txt"];

pub fn of_site(toolchain: &WasmToolchain) -> Result<String> {
    text("site", &wasm_crates(toolchain, &wasm::SITE)?, &[OURS, MONACOS].concat())
}

pub fn of_package(toolchain: &WasmToolchain) -> Result<String> {
    text("package", &wasm_crates(toolchain, &[wasm::NODE])?, &OURS)
}

pub fn of_command() -> Result<String> {
    text("command", &crates(command("cargo", "tree --package warpscope"))?, &OURS)
}

/// Of the npm packages in a bundle, which esbuild names in a comment above each of their files.
pub fn of_bundle(javascript: &str) -> Result<String> {
    let packages: BTreeSet<&str> = javascript.lines().filter_map(package_named_by).collect();
    let mut text = String::new();
    for package in packages {
        let is_licence =
            |file: &Path| file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("license"));
        let files = files_in(Path::new("node_modules").join(package));
        let file = files.iter().find(|file| is_licence(file));
        let file = file.with_context(|| format!("the package {package} has no licence file"))?;
        text += &format!("\n==== {package}\n\n{}", fs::read_to_string(file)?);
    }
    Ok(text)
}

fn package_named_by(line: &str) -> Option<&str> {
    let (_, path) = line.strip_prefix("// ")?.rsplit_once("node_modules/")?;
    let parts_of_name = if path.starts_with('@') { 2 } else { 1 };
    let (end, _) = path.match_indices('/').nth(parts_of_name - 1)?;
    Some(&path[..end])
}

fn text(product: &str, crates: &[String], full_texts: &[&str]) -> Result<String> {
    let mut text = format!("The Rust crates in this {product}:\n\n{}\n", crates.join("\n"));
    for file in full_texts {
        let title = file.trim_start_matches("node_modules/");
        text += &format!("\n==== {title}\n\n{}", fs::read_to_string(file)?);
    }
    Ok(text)
}

fn wasm_crates(toolchain: &WasmToolchain, packages: &[&str]) -> Result<Vec<String>> {
    crates(toolchain.cargo(&format!("tree {}", wasm::cargo_selection(packages)))?)
}

/// A line for each of the others' crates: its name, version, licence and repository.
fn crates(mut cargo_tree: Command) -> Result<Vec<String>> {
    cargo_tree.args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}: {l} {r}"]);
    let tree = cargo_tree.read();
    // cargo marks a crate that it has listed before with a star.
    let tree = tree.context("cannot list the crates")?.replace(" (*)", "");
    let lines: BTreeSet<&str> =
        tree.lines().filter(|line| !line.is_empty() && !line.starts_with("warpscope")).collect();
    Ok(lines.into_iter().map(String::from).collect())
}
