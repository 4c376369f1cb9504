//! Packs the VS Code extension, around the npm package's command.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::files::{clear, copy_folder};
use crate::process::{Run, announce, command};
use crate::tools::{self, SystemPackages, npm};
use crate::{VERSION, licences, package};

const SOURCES: &str = "editors/vscode";
const ARCHIVE: &str = ".build/warpscope.vsix";

/// With `site/`, all that the command needs of the package.
const COMMAND_FILES: [&str; 3] = ["command.cjs", "glue.cjs", "warpscope.wasm"];

pub fn build(system: SystemPackages) -> Result<()> {
    package::build(system)?;
    let vsce = tools::vsce()?;

    let folder = Path::new(".build/extension");
    assemble(folder)?;
    command("npm", &format!("pkg set version={VERSION}")).current_dir(folder).run()?;
    command(vsce, "package --no-dependencies --allow-missing-repository --out")
        .arg(std::path::absolute(ARCHIVE)?)
        .current_dir(folder)
        .run()?;
    announce(&format!("The extension is {ARCHIVE}"));
    Ok(())
}

fn assemble(folder: &Path) -> Result<()> {
    let sources = Path::new(SOURCES);
    let package = Path::new(package::FOLDER);
    clear(folder)?;
    for name in ["package.json", "README.md"] {
        fs::copy(sources.join(name), folder.join(name))?;
    }
    copy_folder(&sources.join("languages"), &folder.join("languages"))?;
    for name in COMMAND_FILES {
        fs::copy(package.join(name), folder.join(name))?;
    }
    copy_folder(&package.join("site"), &folder.join("site"))?;

    let bundle = folder.join("extension.cjs");
    npm("esbuild", &format!("{SOURCES}/src/extension.ts {} --external:vscode", package::BUNDLE))
        .arg(format!("--outfile={}", bundle.display()))
        .run()?;
    let of_command = fs::read_to_string(package.join("licences.txt"))?;
    let of_bundle = licences::of_bundle(&fs::read_to_string(bundle)?)?;
    Ok(fs::write(folder.join("LICENSE.txt"), of_command + &of_bundle)?)
}
