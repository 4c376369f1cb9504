//! The project's chores: `cargo xtask --help`. Each finds or installs the tools that it needs.

mod checks;
mod manual;
mod process;
mod site;
mod tools;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Builds the page and serves it on this machine
    Serve {
        /// Builds without optimising: sooner done, but slower to run
        #[arg(long)]
        quick: bool,
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Writes the static site to dist/, and an archive of it to .build/
    Dist {
        /// Builds without optimising, and makes no archive
        #[arg(long)]
        quick: bool,
    },
    /// Installs the tools and browsers now, instead of when they are first needed
    Setup,
    /// Runs every test: native, then in browsers against the release build
    Test,
    /// Runs rustfmt, clippy for both targets, oxlint and tsc
    Lint,
    /// Runs the benchmarks whose names hold a word, or all
    Bench { word: Option<String> },
}

fn main() -> Result<()> {
    let chore = Chore::parse();
    std::env::set_current_dir(process::root())?;
    match chore {
        Chore::Serve { quick, port } => site::build(quick).and_then(|()| site::serve(port)),
        Chore::Dist { quick: true } => site::build(true),
        Chore::Dist { quick: false } => site::build(false).and_then(|()| site::archive()),
        Chore::Setup => tools::set_up(),
        Chore::Test => checks::test(),
        Chore::Lint => checks::lint(),
        Chore::Bench { word } => checks::bench(&word.unwrap_or_default()),
    }
}
