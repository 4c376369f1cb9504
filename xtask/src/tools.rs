//! Finds the tools, and installs the missing ones into a cache outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::files::{digest, files_in};
use crate::process::{Run, announce, command, is_on_path, path_folders, together};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const DAWN_PACKAGE: &str = "webgpu@0.6.2";
/// The last that runs on Node 20.
const VSCE_PACKAGE: &str = "@vscode/vsce@3.9.2";
const DOTNET_PACKAGE: &str = "dotnet-sdk=10";
const CONDA_PACKAGES: &str = "rust=1.96 rust-std-wasm32-unknown-unknown=1.96";

/// What to do about missing packages of the operating system, which, unlike the cache, change the whole machine.
#[derive(Clone, Copy, PartialEq)]
pub enum SystemPackages {
    Install,
    OnlyName,
}

/// `WARPSCOPE_CACHE`, or `warpscope` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("WARPSCOPE_CACHE") {
        return Ok(folder.into());
    }
    if let Some(folder) = std::env::var_os("XDG_CACHE_HOME") {
        return Ok(Path::new(&folder).join("warpscope"));
    }
    let home = std::env::home_dir().context("there is no home folder; set WARPSCOPE_CACHE")?;
    Ok(home.join(".cache/warpscope"))
}

/// Waits until no other task is installing the same thing, and holds them off until it is dropped.
fn lock(name: &str) -> Result<fs::File> {
    fs::create_dir_all(cache()?)?;
    let file = fs::File::create(cache()?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

/// Installs all that the other tasks need. Most of it is waiting, so it all goes on at once.
pub fn install_all(system: SystemPackages) -> Result<()> {
    let toolchain = || WasmToolchain::find_or_install().map(drop);
    let packages = || npm_packages(system).and_then(|_| dawn()).map(drop);
    let programs = || programs_for_tests(system);
    together(toolchain, || together(packages, programs))
}

/// Rust with its library for wasm.
pub struct WasmToolchain {
    /// Its programs, if it is not the one on `PATH`.
    folder: Option<PathBuf>,
}

impl WasmToolchain {
    /// One that is installed, else conda-forge's, else rustup's.
    pub fn find_or_install() -> Result<Self> {
        let _lock = lock("compiler")?;
        if has_wasm_library(Path::new("rustc")) {
            return Ok(Self { folder: None });
        }
        let conda = cache()?.join("conda");
        if has_wasm_library(&conda.join("bin/rustc")) {
            return Ok(Self { folder: Some(conda.join("bin")) });
        }
        if is_on_path("micromamba") {
            announce("Installing Rust for wasm from conda-forge");
            let words = format!("create --yes --channel conda-forge {CONDA_PACKAGES} --prefix");
            command("micromamba", &words).arg(&conda).run()?;
            return Ok(Self { folder: Some(conda.join("bin")) });
        }
        announce("Installing Rust's wasm target with rustup");
        command("rustup", "target add").arg(WASM_TARGET).run()?;
        Ok(Self { folder: None })
    }

    pub fn cargo(&self, words: &str) -> Result<Command> {
        let path = std::env::join_paths(self.folder.iter().cloned().chain(path_folders()))?;
        let mut cargo = command("cargo", words);
        // `CARGO` would lead clippy back to the cargo that started this program.
        cargo.env("PATH", path).env_remove("CARGO");
        Ok(cargo)
    }
}

fn has_wasm_library(rustc: &Path) -> bool {
    let library = command(rustc, "--print target-libdir --target").arg(WASM_TARGET).read();
    library.is_some_and(|folder| !files_in(folder).is_empty())
}

/// Installs the npm packages, links `node_modules` to them, and returns their folder in the cache.
pub fn npm_packages(system: SystemPackages) -> Result<PathBuf> {
    let _lock = lock("npm")?;
    let folder = cache()?.join(format!("npm-{}", digest(fs::read("package-lock.json")?)));
    let packages = folder.join("node_modules");
    // npm writes this file last.
    if !packages.join(".package-lock.json").exists() {
        if !is_on_path("node") {
            require_system_packages(&["nodejs", "npm"], system)?;
        }
        announce("Installing the npm packages");
        fs::create_dir_all(&folder)?;
        for name in ["package.json", "package-lock.json"] {
            fs::copy(name, folder.join(name))?;
        }
        command("npm", "ci --no-audit --no-fund").current_dir(&folder).run()?;
    }
    link_node_modules(&packages)?;
    Ok(folder)
}

/// Installs Dawn for Node, which only tests need, and returns its folder in the cache.
pub fn dawn() -> Result<PathBuf> {
    npm_package_apart("dawn", DAWN_PACKAGE)
}

/// The folder of a .NET SDK: `DOTNET_ROOT`, else conda-forge's, which it installs.
pub fn dotnet() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("DOTNET_ROOT") {
        return Ok(folder.into());
    }
    let _lock = lock("dotnet")?;
    let prefix = cache()?.join("dotnet");
    let folder = prefix.join("lib/dotnet");
    if !folder.join("sdk").exists() {
        if !is_on_path("micromamba") {
            bail!(
                "set DOTNET_ROOT to the folder of a .NET 10 SDK, or install micromamba to have one fetched"
            );
        }
        announce("Installing .NET from conda-forge");
        let words = format!("create --yes --channel conda-forge {DOTNET_PACKAGE} --prefix");
        command("micromamba", &words).arg(&prefix).run()?;
    }
    Ok(folder)
}

/// Installs Microsoft's packer of VS Code extensions, and returns the program.
pub fn vsce() -> Result<PathBuf> {
    Ok(npm_package_apart("vsce", VSCE_PACKAGE)?.join("node_modules/.bin/vsce"))
}

/// Installs a package that is too large to be among those that every task waits for.
fn npm_package_apart(name: &str, package: &str) -> Result<PathBuf> {
    let _lock = lock(name)?;
    let folder = cache()?.join(package);
    if !folder.join("node_modules/.package-lock.json").exists() {
        announce(&format!("Installing {package}"));
        fs::create_dir_all(&folder)?;
        command("npm", "install --no-audit --no-fund --prefix").arg(&folder).arg(package).run()?;
    }
    Ok(folder)
}

fn link_node_modules(packages: &Path) -> Result<()> {
    let link = Path::new("node_modules");
    if fs::read_link(link).is_ok_and(|target| target != packages) {
        fs::remove_file(link)?;
    }
    if !link.exists() {
        #[cfg(unix)]
        std::os::unix::fs::symlink(packages, link)?;
        #[cfg(windows)]
        std::os::windows::fs::symlink_dir(packages, link)?;
    }
    Ok(())
}

/// A program of the npm packages.
pub fn npm(program: &str, words: &str) -> Command {
    command(Path::new("node_modules/.bin").join(program), words)
}

/// Chromium and Firefox, and on Linux WebKit and a software Vulkan driver.
pub fn browsers_and_driver(system: SystemPackages) -> Result<()> {
    // Halfway through another task's installation, a browser is on `PATH` and does not work yet.
    let _lock = lock("browsers")?;
    require_system_packages(&missing_browsers_and_driver(), system)
}

/// The browsers and the driver, and Neovim as a client of the language server.
pub fn programs_for_tests(system: SystemPackages) -> Result<()> {
    let _lock = lock("browsers")?;
    let mut missing = missing_browsers_and_driver();
    if !is_on_path("nvim") {
        missing.push("neovim");
    }
    require_system_packages(&missing, system)
}

fn missing_browsers_and_driver() -> Vec<&'static str> {
    let mut missing = Vec::new();
    if !has_browser("CHROME", &["chromium", "chromium-browser", "google-chrome"]) {
        missing.push("chromium");
    }
    if !has_browser("FIREFOX", &["firefox-esr", "firefox"]) {
        missing.push("firefox-esr");
    }
    if cfg!(target_os = "linux") {
        if !is_on_path("WebKitWebDriver") || !is_on_path("xvfb-run") {
            missing.push("webkit2gtk-driver xvfb xauth");
        }
        let drivers = files_in("/usr/share/vulkan/icd.d");
        if !drivers.iter().any(|driver| driver.to_string_lossy().contains("lvp_icd")) {
            missing.push("mesa-vulkan-drivers libvulkan1");
        }
    }
    missing
}

fn has_browser(variable: &str, programs: &[&str]) -> bool {
    std::env::var_os(variable).is_some() || programs.iter().any(|program| is_on_path(program))
}

fn require_system_packages(missing: &[&str], system: SystemPackages) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    let can_install = is_on_path("apt-get") && command("id", "-u").read().as_deref() == Some("0");
    if system == SystemPackages::OnlyName || !can_install {
        bail!(
            "these system packages are missing, by their Debian names: {names}\n\
             Install them with `sudo apt-get install {names}`. CHROME and FIREFOX can point at browsers of your own."
        );
    }
    let _lock = lock("apt")?;
    announce(&format!("Installing {names}"));
    command("apt-get", "update -qq").run()?;
    command("apt-get", &format!("install -y -qq --no-install-recommends {names}"))
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
        .with_context(|| format!("cannot install the system packages {names}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_leave_a_missing_package_is_named_and_not_installed() {
        let refusal = require_system_packages(&["no-such-package"], SystemPackages::OnlyName).unwrap_err();
        assert!(refusal.to_string().contains("sudo apt-get install no-such-package"), "{refusal}");
    }
}
