//! Compiles the page and its worker to wasm, and gives each its JavaScript glue.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{clear, digest};
use crate::process::{Run, announce, command, together};
use crate::tools::{self, WASM_TARGET, WasmToolchain, npm};

const PAGE: &str = "warpscope-app";
const WORKER: &str = "warpscope-worker";

/// Always built together, so that they share one build of each dependency.
pub fn cargo_selection() -> String {
    format!("--package {PAGE} --package {WORKER} --target {WASM_TARGET}")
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

pub fn compile(toolchain: &WasmToolchain, build: Build) -> Result<()> {
    toolchain.cargo(&format!("build {} --profile {}", cargo_selection(), build.profile()))?.run()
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
    Ok([PAGE, WORKER].map(|package| bound_folder(package, build)))
}

fn bound_folder(package: &str, build: Build) -> PathBuf {
    format!(".build/{}/{package}", build.profile()).into()
}

/// Runs wasm-bindgen, unless the wasm is as it was the last time.
fn bind(glue_tool: &Path, package: &str, build: Build) -> Result<()> {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from);
    let wasm = target.join(format!("{WASM_TARGET}/{}/{package}.wasm", build.profile()));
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
