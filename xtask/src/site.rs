//! Puts the static site together.
//!
//! All but `index.html`, the service worker and the manual lies in one folder that is named after the build,
//! so that no cache can pair the page of one build with the worker of another.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use lzma_rust2::{CheckType, LzmaOptions, XzOptions, XzWriter};

use crate::manual;
use crate::process::{Run, announce, clear, copy_folder, digest, files_in, together};
use crate::tools::{self, WASM, WebTools, npm};

const BUNDLE: &str = "--bundle --minify --format=esm --target=es2022 --log-level=warning";

/// Monaco always imports its diff editors and its quick fixes, which the page does not offer. Emptied, they leave
/// the bundle.
const UNUSED_MODULES: [(&str, &str); 4] = [
    ("common/diff/linesDiffComputers.js", "linesDiffComputers"),
    ("browser/widget/diffEditor/diffEditorWidget.js", "DiffEditorWidget"),
    ("browser/widget/multiDiffEditor/multiDiffEditorWidget.js", "MultiDiffEditorWidget"),
    ("contrib/codeAction/browser/codeActionController.js", "CodeActionController"),
];

pub fn build(quick: bool) -> Result<()> {
    let web = WebTools::all()?;
    let monaco = monaco(&tools::npm_packages()?)?;
    let profile = if quick { "page" } else { "web" };
    announce("Compiling the page and its engine");
    let packages = "-p warpscope-app -p warpscope-worker";
    web.command("cargo", &format!("build {packages} --profile {profile} --target {WASM}"))?.run()?;
    let [page, worker] =
        ["app", "worker"].map(|it| PathBuf::from(format!(".build/{profile}/warpscope-{it}")));
    together(
        || trunk(&web, profile, "warpscope-app", "index.html", &page),
        || trunk(&web, profile, "warpscope-worker", "app/worker/index.html", &worker),
    )?;

    let (dist, assets) = (Path::new("dist"), Path::new("dist/assets"));
    clear(dist)?;
    for folder in [&worker, &page, &monaco] {
        copy_folder(folder, assets)?;
    }
    fs::copy("static/icon.svg", assets.join("icon.svg"))?;
    let entries = "boot=static/ts/boot.ts worker=static/ts/worker.ts style=static/css/style.css manual=static/css/manual.css";
    npm("esbuild", &format!("{entries} {BUNDLE} --outdir=dist/assets")).run()?;
    let html = fs::read_to_string(assets.join("index.html"))?;
    fs::remove_file(assets.join("index.html"))?;

    let name = format!("assets-{}", digest(std::time::SystemTime::now()));
    fs::rename(assets, dist.join(&name))?;
    let lines = html.lines().filter(|line| !line.contains("data-trunk"));
    fs::write(
        dist.join("index.html"),
        lines.map(|line| line.replace("ASSETS", &name) + "\n").collect::<String>(),
    )?;
    copy_folder(Path::new("static/gallery"), &dist.join("gallery"))?;
    manual::render(&dist.join("manual"), &name)?;
    service_worker(&name)?;
    if !quick {
        licences(&web)?;
    }
    announce("The site is in dist/");
    Ok(())
}

/// Runs wasm-bindgen, and for a release wasm-opt, unless the wasm is as it was the last time.
fn trunk(web: &WebTools, profile: &str, package: &str, html: &str, folder: &Path) -> Result<()> {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from);
    let wasm = target.join(format!("{WASM}/{profile}/{package}.wasm"));
    let stamp = digest((fs::metadata(&wasm).and_then(|it| it.modified()).ok(), fs::read(html)?));
    let folder = std::path::absolute(folder)?;
    let stamp_file = folder.with_extension("stamp");
    if !wasm.exists() || fs::read_to_string(&stamp_file).ok().as_ref() != Some(&stamp) {
        announce(&format!("Packing {package}"));
        fs::create_dir_all(&folder)?;
        let mode = if profile == "web" { "--release" } else { "" };
        let words =
            format!("--skip-version-check --quiet build {html} {mode} --cargo-profile {profile} --dist");
        web.command("trunk", &words)?
            .arg(&folder)
            .env("CARGO_TERM_QUIET", "true")
            .env_remove("NO_COLOR")
            .run()?;
        pack(&folder.join(format!("{package}_bg.wasm")), if profile == "web" { 6 } else { 0 })?;
        let glue = folder.join(format!("{package}.js"));
        let words = "--minify --allow-overwrite --log-level=warning";
        npm("esbuild", words).arg(&glue).arg(format!("--outfile={}", glue.display())).run()?;
        fs::write(stamp_file, stamp)?;
    }
    Ok(())
}

/// Replaces a wasm file by its xz, which is a quarter smaller than its gzip, and which no server has to make.
fn pack(wasm: &Path, level: u32) -> Result<()> {
    let mut options = XzOptions::with_preset(level);
    options.set_check_sum_type(CheckType::Crc32);
    // Wasm has no alignment, and its bytes say much about the next.
    (options.lzma_options.pb, options.lzma_options.lc) = (0, 4);
    options.lzma_options.nice_len = LzmaOptions::NICE_LEN_MAX;
    let mut packed = XzWriter::new(Vec::new(), options)?;
    packed.write_all(&fs::read(wasm)?)?;
    fs::write(wasm.with_extension("wasm.xz"), packed.finish()?)?;
    Ok(fs::remove_file(wasm)?)
}

/// Monaco's bundle, kept beside the packages that it is made from.
fn monaco(packages: &Path) -> Result<PathBuf> {
    let folder =
        packages.join(format!("monaco-{}", digest((fs::read("static/ts/monaco.ts")?, UNUSED_MODULES))));
    if files_in(&folder).is_empty() {
        announce("Bundling Monaco");
        for (file, export) in UNUSED_MODULES {
            let editor = packages.join("node_modules/monaco-editor/esm/vs/editor");
            fs::write(editor.join(file), format!("export class {export} {{}}\n"))?;
        }
        compress_icon_font(packages)?;
        let words = format!("monaco=static/ts/monaco.ts {BUNDLE} --loader:.woff2=file");
        npm("esbuild", &words).arg(format!("--outdir={}", folder.display())).run()?;
    }
    Ok(folder)
}

/// Monaco ships its icons as TrueType, which even gzipped is a quarter larger than WOFF2.
fn compress_icon_font(packages: &Path) -> Result<()> {
    let icons = packages.join("node_modules/monaco-editor/esm/vs/base/browser/ui/codicons/codicon/codicon");
    npm("woff2_compress.js", "").args(["ttf", "woff2"].map(|it| icons.with_extension(it))).run()?;
    let styles = fs::read_to_string(icons.with_extension("css"))?;
    Ok(fs::write(icons.with_extension("css"), styles.replace(".ttf", ".woff2").replace("truetype", "woff2"))?)
}

/// Tells the service worker what to keep: all but the pictures, which it keeps once they are seen.
fn service_worker(build: &str) -> Result<()> {
    let files =
        files_in("dist").into_iter().filter(|it| it.extension().is_none_or(|it| it != "png" && it != "gif"));
    let files: Vec<_> =
        files.filter_map(|it| Some(it.strip_prefix("dist").ok()?.to_str()?.replace('\\', "/"))).collect();
    npm(
        "esbuild",
        &format!("static/ts/service-worker.ts {BUNDLE} --format=iife --outfile=dist/service-worker.js"),
    )
    .args([format!("--define:BUILD={build:?}"), format!("--define:FILES={files:?}")])
    .run()
}

/// Our licences, Monaco's, and a list of the crates in the site with theirs.
fn licences(web: &WebTools) -> Result<()> {
    let words = format!(
        "tree -p warpscope-app -p warpscope-worker --target {WASM} -e normal,no-proc-macro --prefix none"
    );
    let tree = web.command("cargo", &words)?.args(["--format", "{p}: {l} {r}"]).read();
    let tree = tree.context("cannot list the crates")?.replace(" (*)", "");
    let crates: BTreeSet<_> =
        tree.lines().filter(|it| !it.is_empty() && !it.starts_with("warpscope")).collect();
    let mut text = format!("The Rust crates in this site:\n\n{}\n", Vec::from_iter(crates).join("\n"));
    text += "\nxz-decompress, from npm: MIT\n";
    let monaco = ["node_modules/monaco-editor/LICENSE", "node_modules/monaco-editor/ThirdPartyNotices.txt"];
    for file in ["LICENSE-MIT", "LICENSE-APACHE"].into_iter().chain(monaco) {
        text +=
            &format!("\n==== {}\n\n{}", file.trim_start_matches("node_modules/"), fs::read_to_string(file)?);
    }
    Ok(fs::write("dist/licences.txt", text)?)
}

pub fn archive() -> Result<()> {
    let (folder, name) = (Path::new(".build/warpscope"), ".build/warpscope-site.tar.gz");
    clear(folder)?;
    copy_folder(Path::new("dist"), folder)?;
    crate::process::command("tar", &format!("-czf {name} -C .build warpscope")).run()?;
    announce(&format!("Its archive is {name}"));
    Ok(())
}

pub fn serve(port: u16) -> Result<()> {
    announce(&format!("Open http://localhost:{port}/ (Ctrl+C ends this)"));
    let words = format!("--servedir=dist --serve=127.0.0.1:{port} --log-level=warning");
    let mut server = npm("esbuild", &words).stdin(Stdio::piped()).spawn().context("cannot start esbuild")?;
    // It serves for as long as its input is open.
    let _input = server.stdin.take();
    anyhow::ensure!(server.wait()?.success(), "the server stopped; if port {port} is taken, give --port");
    Ok(())
}
