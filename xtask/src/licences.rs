//! The site's `licences.txt`: a list of its crates with their licences, then ours and Monaco's in full.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::tools::WasmToolchain;
use crate::wasm;

const FULL_TEXTS: [&str; 4] = [
    "LICENSE-MIT",
    "LICENSE-APACHE",
    "node_modules/monaco-editor/LICENSE",
    "node_modules/monaco-editor/ThirdPartyNotices.txt",
];

pub fn text(toolchain: &WasmToolchain) -> Result<String> {
    let mut text = format!("The Rust crates in this site:\n\n{}\n", crates(toolchain)?.join("\n"));
    for file in FULL_TEXTS {
        let title = file.trim_start_matches("node_modules/");
        text += &format!("\n==== {title}\n\n{}", fs::read_to_string(file)?);
    }
    Ok(text)
}

/// A line for each of the others' crates: its name, version, licence and repository.
fn crates(toolchain: &WasmToolchain) -> Result<Vec<String>> {
    let words = format!("tree {} --edges normal,no-proc-macro --prefix none", wasm::cargo_selection());
    let tree = toolchain.cargo(&words)?.args(["--format", "{p}: {l} {r}"]).read();
    // cargo marks a crate that it has listed before with a star.
    let tree = tree.context("cannot list the crates")?.replace(" (*)", "");
    let lines: BTreeSet<&str> =
        tree.lines().filter(|line| !line.is_empty() && !line.starts_with("warpscope")).collect();
    Ok(lines.into_iter().map(String::from).collect())
}
