//! Packs the native command for this system, with the site that `warpscope open` shows.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::files::{archive, clear, copy_folder, target_folder};
use crate::licences;
use crate::process::{Run, command};

pub fn pack(site: &Path) -> Result<()> {
    ensure!(site.join("index.html").is_file(), "`{}` is no built site: it has no index.html", site.display());
    command("cargo", "build --release --locked --package warpscope").run()?;

    let name = format!("warpscope-{OS}-{ARCH}");
    let folder = Path::new(".build").join(&name);
    let program = format!("warpscope{EXE_SUFFIX}");
    clear(&folder)?;
    fs::copy(target_folder().join("release").join(&program), folder.join(&program))?;
    copy_folder(site, &folder.join("site"))?;
    fs::write(folder.join("licences.txt"), licences::of_command()?)?;
    archive(&name, &format!(".build/{name}.tar.gz"))
}
