//! Puts the npm package together, and tests it as a user would have it: installed from its tarball in an empty folder.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::files::{clear, copy_folder};
use crate::process::{Run, Stages, announce, command};
use crate::tools::{self, SystemPackages, WasmToolchain, npm};
use crate::wasm::{self, Build, NODE};
use crate::{VERSION, licences, site, testing};

/// What the tarball holds.
pub const FOLDER: &str = ".build/package";
/// A project that has installed it.
pub const TEST_FOLDER: &str = ".build/package-tests";
const TARBALL: &str = ".build/warpscope.tgz";

/// CommonJS alone, which ES modules can import and Jest can load, so that a process never has two sets of classes.
pub const BUNDLE: &str = "--bundle --platform=node --target=node20 --format=cjs --log-level=warning";

/// wasm-bindgen's glue holds one instance for good. Made into a function, it can start another after a crash.
/// cli/system calls the function's parameter.
/// A test runner's imitation of a browser may lack the two classes.
const GLUE_BANNER: &str =
    "const { TextDecoder, TextEncoder } = require('node:util'); module.exports = (nodeSystem) => {";
const GLUE_FOOTER: &str = "return glue; };";

/// From the checkout, to their names in the package.
const COPIED: [(&str, &str); 6] = [
    ("npm/package.json", "package.json"),
    ("npm/README.md", "README.md"),
    ("npm/index.d.ts", "index.d.ts"),
    ("npm/register.d.ts", "register.d.ts"),
    ("static/ts/capture/global.d.ts", "capture.d.ts"),
    ("docs/applications.md", "applications.md"),
];

pub fn build(system: SystemPackages) -> Result<()> {
    let mut stages = Stages::new(5);
    stages.start("Finding the tools");
    tools::npm_packages(system)?;
    let toolchain = WasmToolchain::find_or_install()?;
    let glue_tool = wasm::compile_glue_tool()?;

    // In one go, since linking each keeps only one core busy.
    stages.start("Compiling the package's engine, and the page that it carries");
    wasm::compile(&toolchain, Build::Release, &wasm::ALL)?;

    stages.start("Making the site");
    site::build(Build::Release, system)?;

    stages.start("Binding the wasm to JavaScript");
    wasm::bind(&glue_tool, NODE, Build::Release)?;

    stages.start("Putting the package together");
    let folder = Path::new(FOLDER);
    assemble(&wasm::bound_folder(NODE, Build::Release), folder)?;
    fs::write(folder.join("licences.txt"), licences::of_package(&toolchain)?)?;
    command("npm", &format!("pkg set version={VERSION}")).current_dir(folder).run()?;
    command("npm", "pack --silent").current_dir(folder).run()?;
    fs::rename(folder.join(format!("warpscope-{VERSION}.tgz")), TARBALL)?;
    announce(&format!("The package is {TARBALL}, after {}", stages.elapsed()));
    Ok(())
}

fn assemble(bound: &Path, folder: &Path) -> Result<()> {
    let output = |name: &str| format!("--outfile={}", folder.join(name).display());
    clear(folder)?;
    for (file, name) in COPIED {
        fs::copy(file, folder.join(name))?;
    }
    fs::copy(bound.join(format!("{NODE}_bg.wasm")), folder.join("warpscope.wasm"))?;
    npm("esbuild", "--format=iife --global-name=glue --define:import.meta.url=undefined --log-level=warning")
        .arg(bound.join(format!("{NODE}.js")))
        .args([
            format!("--banner:js={GLUE_BANNER}"),
            format!("--footer:js={GLUE_FOOTER}"),
            output("glue.cjs"),
        ])
        .run()?;
    copy_folder(Path::new("dist"), &folder.join("site"))?;
    for (source, name) in [("index", "index"), ("register", "register"), ("command/main", "command")] {
        let words = format!("npm/src/{source}.ts {BUNDLE} --external:*.cjs");
        npm("esbuild", &words).arg(output(&format!("{name}.cjs"))).run()?;
    }
    let words = "static/ts/capture/main.ts --bundle --format=iife --target=es2022 --log-level=warning";
    npm("esbuild", words).arg(output("capture.js")).run()
}

/// Of the tarball that [`build`] wrote.
pub fn test() -> Result<()> {
    let folder = Path::new(TEST_FOLDER);
    clear(folder)?;
    // Without one of its own, npm would install into the checkout.
    fs::write(folder.join("package.json"), "{}")?;
    let install = "install --offline --no-audit --no-fund --silent";
    command("npm", install).arg(fs::canonicalize(TARBALL)?).current_dir(folder).run()?;

    testing::node_tests("tests/package", folder)?.current_dir(folder).run()
}
