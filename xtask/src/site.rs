//! Puts the static site together, and serves it.
//!
//! All but `index.html`, the service worker, the capture script and the manual lies in one folder that is named after
//! the build, so that no cache can pair the page of one build with the worker of another.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use crate::files::{archive, clear, copy_folder, digest, files_in, has_extension};
use crate::process::{Run, Stages, announce};
use crate::tools::{self, SystemPackages, WasmToolchain, npm};
use crate::wasm::{self, Build};
use crate::{licences, manual};

const BUNDLE: &str = "--bundle --minify --format=esm --target=es2022 --log-level=warning";

const ENTRY_POINTS: [&str; 4] = [
    "boot=static/ts/boot.ts",
    "worker=static/ts/worker.ts",
    "style=static/css/style.css",
    "manual=static/css/manual.css",
];

pub fn build(build: Build, system: SystemPackages) -> Result<()> {
    let mut stages = Stages::new(5);
    stages.start("Finding the tools");
    let npm_folder = tools::npm_packages(system)?;
    let toolchain = WasmToolchain::find_or_install()?;

    stages.start("Compiling wasm-bindgen");
    let glue_tool = wasm::compile_glue_tool()?;

    stages.start("Compiling the page and its engine. The first time, this is most of the wait");
    wasm::compile(&toolchain, build, &wasm::SITE)?;

    stages.start("Binding the wasm to JavaScript");
    let [page, worker] = wasm::bind_both(&glue_tool, build)?;

    stages.start("Putting the site together");
    assemble(&[page, worker, bundle_monaco(&npm_folder)?])?;
    if build == Build::Release {
        fs::write("dist/licences.txt", licences::of_site(&toolchain)?)?;
    }
    announce(&format!("The site is in dist/, after {}", stages.elapsed()));
    Ok(())
}

/// Makes an archive of what [`build`] wrote.
pub fn pack() -> Result<()> {
    let folder = Path::new(".build/warpscope");
    clear(folder)?;
    copy_folder(Path::new("dist"), folder)?;
    archive("warpscope", ".build/warpscope-site.tar.gz")
}

/// Monaco's bundle is kept beside the packages that it is made from.
fn bundle_monaco(npm_folder: &Path) -> Result<PathBuf> {
    let folder = npm_folder.join(format!("monaco-{}", digest(fs::read("static/ts/monaco.ts")?)));
    if files_in(&folder).is_empty() {
        let words = format!("monaco=static/ts/monaco.ts {BUNDLE} --loader:.ttf=file");
        npm("esbuild", &words).arg(format!("--outdir={}", folder.display())).run()?;
    }
    Ok(folder)
}

fn assemble(built_folders: &[PathBuf]) -> Result<()> {
    let dist = Path::new("dist");
    let assets_name = format!("assets-{}", digest(SystemTime::now()));
    let assets = dist.join(&assets_name);
    clear(dist)?;

    for folder in built_folders {
        copy_folder(folder, &assets)?;
    }
    fs::copy("static/icon.svg", assets.join("icon.svg"))?;
    npm("esbuild", BUNDLE).args(ENTRY_POINTS).arg(format!("--outdir={}", assets.display())).run()?;
    let capture =
        "static/ts/capture/main.ts --format=iife --define:IS_ON_SITE=true --outfile=dist/capture.js";
    npm("esbuild", &format!("{BUNDLE} {capture}")).run()?;

    let html = fs::read_to_string("static/index.html")?;
    fs::write(dist.join("index.html"), html.replace("ASSETS", &assets_name))?;
    copy_folder(Path::new("static/gallery"), &dist.join("gallery"))?;
    manual::render(&dist.join("manual"), &assets_name)?;
    bundle_service_worker(&assets_name)
}

/// Tells the service worker what to keep: all but the pictures, which it keeps once they are seen.
fn bundle_service_worker(assets_name: &str) -> Result<()> {
    let mut kept = Vec::new();
    for file in files_in("dist") {
        if !has_extension(&file, "png") && !has_extension(&file, "gif") {
            kept.push(file.strip_prefix("dist")?.to_string_lossy().replace('\\', "/"));
        }
    }
    let words =
        format!("static/ts/service-worker.ts {BUNDLE} --format=iife --outfile=dist/service-worker.js");
    npm("esbuild", &words)
        .arg(format!("--define:BUILD={assets_name:?}"))
        .arg(format!("--define:FILES={kept:?}"))
        .run()
}

pub fn serve(port: u16) -> Result<()> {
    announce(&format!("Open http://localhost:{port}/ (Ctrl+C ends this)"));
    let words = format!("--servedir=dist --serve=127.0.0.1:{port} --log-level=warning");
    let mut server = npm("esbuild", &words).stdin(Stdio::piped()).spawn().context("cannot start esbuild")?;
    // It serves for as long as its input is open.
    let _input = server.stdin.take();
    ensure!(server.wait()?.success(), "the server stopped; if port {port} is taken, give --port");
    Ok(())
}
