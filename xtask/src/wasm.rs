//! Compiles the page, its worker and the npm package's engine to wasm, and gives each its JavaScript glue.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{clear, digest, target_folder};
use crate::process::{Run, announce, command, together};
use crate::tools::{self, WASM_TARGET, WasmToolchain, npm};

const PAGE: &str = "warpscope-app";
const WORKER: &str = "warpscope-worker";
pub const NODE: &str = "warpscope-node";

pub const SITE: [&str; 2] = [PAGE, WORKER];
pub const ALL: [&str; 3] = [PAGE, WORKER, NODE];

pub fn cargo_selection(packages: &[&str]) -> String {
    format!("--package {} --target {WASM_TARGET}", packages.join(" --package "))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// For working on the page.
    Quick,
    /// For publishing it.
    Release,
}

impl Build {
    /// Its name in Cargo.toml.
    pub fn profile(self) -> &'static str {
        match self {
            Self::Quick => "page",
            Self::Release => "web",
        }
    }
}

pub fn compile(toolchain: &WasmToolchain, build: Build, programs: &[&str]) -> Result<()> {
    // The selection decides the features. With the same one, the site and the package share each dependency's build.
    let selection = cargo_selection(if build == Build::Release { &ALL } else { &SITE });
    let words = format!("build {selection} --bin {} --profile {}", programs.join(" --bin "), build.profile());
    toolchain.cargo(&words)?.run()
}

/// Like the other tools it is kept in the cache, so that it outlives `cargo clean`. Returns the program.
pub fn compile_glue_tool() -> Result<PathBuf> {
    let folder = tools::cache()?.join("wasm-glue");
    command("cargo", "build --package wasm-glue --target-dir").arg(&folder).run()?;
    Ok(folder.join("debug/wasm-glue"))
}

/// Returns the folders that hold the two modules and their glue.
pub fn bind_both(glue_tool: &Path, build: Build) -> Result<[PathBuf; 2]> {
    together(|| bind(glue_tool, PAGE, build), || bind(glue_tool, WORKER, build))?;
    Ok(SITE.map(|package| bound_folder(package, build)))
}

pub fn bound_folder(package: &str, build: Build) -> PathBuf {
    format!(".build/{}/{package}", build.profile()).into()
}

/// Runs wasm-bindgen, unless the wasm is as it was the last time.
pub fn bind(glue_tool: &Path, package: &str, build: Build) -> Result<()> {
    let wasm = target_folder().join(format!("{WASM_TARGET}/{}/{package}.wasm", build.profile()));
    let folder = bound_folder(package, build);
    let stamp = digest(fs::metadata(&wasm)?.modified()?);
    let stamp_file = folder.with_extension("stamp");
    if fs::read_to_string(&stamp_file).is_ok_and(|last| last == stamp) {
        announce(&format!("{package} has not changed"));
        return Ok(());
    }

    clear(&folder)?;
    let mut bindgen = command(glue_tool, "");
    bindgen.arg(&wasm).arg(&folder);
    if build == Build::Release {
        bindgen.arg("--strip");
    }
    bindgen.run()?;

    let glue = folder.join(format!("{package}.js"));
    let words = "--minify --allow-overwrite --log-level=warning";
    npm("esbuild", words).arg(&glue).arg(format!("--outfile={}", glue.display())).run()?;
    Ok(fs::write(stamp_file, stamp)?)
}
