//! The project's build tasks: `cargo xtask --help`. Each finds or installs the tools that it needs.

mod bench;
mod dotnet;
mod extension;
mod files;
mod licences;
mod manual;
mod native;
mod package;
mod process;
mod site;
mod testing;
mod tint;
mod tools;
mod wasm;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use crate::process::{Run, command};
use crate::tools::SystemPackages;
use crate::wasm::Build;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds the page, with only the simulator optimised, and serves it on this machine
    Serve {
        /// Serves the build that `dist` makes: slower to build, quicker to load
        #[arg(long)]
        release: bool,
        /// The default, accepted for scripts that name it
        #[arg(long, hide = true, conflicts_with = "release")]
        quick: bool,
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Writes the static site to dist/, and an archive of it to .build/
    Dist {
        /// Builds as `serve` does, and makes no archive
        #[arg(long)]
        quick: bool,
    },
    /// Writes the npm package to .build/warpscope.tgz
    Package {
        /// Then installs it in an empty folder, and runs its tests there
        #[arg(long)]
        test: bool,
    },
    /// Writes the VS Code extension to .build/warpscope.vsix
    Extension,
    /// Writes the native command for this system, with the site beside it, to .build/warpscope-SYSTEM-CPU.tar.gz
    Command {
        /// Takes the site from this folder of the checkout, instead of building it
        #[arg(long, value_name = "FOLDER")]
        site: Option<PathBuf>,
    },
    /// Installs the tools and browsers now, instead of when they are first needed
    Setup,
    /// Runs every test: native, of the two servers, of the npm package, then in browsers against the release build
    Test,
    /// Runs rustfmt, clippy for both targets, oxlint and tsc
    Lint,
    /// Runs the benchmarks whose names hold a word, or all
    Bench { word: Option<String> },
    /// Holds the WGSL front end against Tint, on random constant expressions and programs
    Tint {
        /// How many of each
        #[arg(long, default_value_t = 100_000)]
        count: u64,
        /// The first seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Holds the script language against .NET, on random programs
    Dotnet(dotnet::Options),
}

impl Task {
    /// Whoever asks for `setup` or `test` has asked for browsers, and CI's machine is thrown away afterwards.
    fn system_packages(&self) -> SystemPackages {
        let is_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
        if is_ci || matches!(self, Self::Setup | Self::Test) {
            SystemPackages::Install
        } else {
            SystemPackages::OnlyName
        }
    }
}

fn main() -> Result<()> {
    let task = Task::parse();
    let system = task.system_packages();
    std::env::set_current_dir(files::checkout())?;
    match task {
        Task::Serve { release, port, .. } => {
            site::build(if release { Build::Release } else { Build::Quick }, system)?;
            site::serve(port)
        }
        Task::Dist { quick: true } => site::build(Build::Quick, system),
        Task::Dist { quick: false } => {
            site::build(Build::Release, system)?;
            site::pack()
        }
        Task::Package { test } => {
            package::build(system)?;
            if test {
                // Its tests hold its output to the native command's.
                command("cargo", "build --package warpscope").run()?;
                package::test()?;
            }
            Ok(())
        }
        Task::Extension => extension::build(system),
        Task::Command { site: Some(site) } => native::pack(&site),
        Task::Command { site: None } => {
            site::build(Build::Release, system)?;
            native::pack(Path::new("dist"))
        }
        Task::Setup => tools::install_all(system),
        Task::Test => testing::test(system),
        Task::Tint { count, seed } => tint::run(seed, count, system),
        Task::Dotnet(options) => dotnet::run(&options),
        Task::Lint => testing::lint(system),
        Task::Bench { word } => bench::run(&word.unwrap_or_default(), system),
    }
}
