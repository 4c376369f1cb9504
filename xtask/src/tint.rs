//! Runs the comparison of the WGSL front end with Tint, which is in engine/wgsl/tests/tint.

use std::ffi::OsString;

use anyhow::Result;

use crate::process::{Run, command};
use crate::tools::{self, SystemPackages, npm};

/// The seeds that `cargo xtask test` tries.
pub const SHORT_RUN: u64 = 2_000;

pub fn run(first_seed: u64, count: u64, system: SystemPackages) -> Result<()> {
    command("cargo", "test --package warpscope-wgsl --test tint -- --ignored --nocapture")
        .envs(variables(first_seed, count, system)?)
        .run()
}

/// Readies the script that asks Tint, and gives the environment that the tests need.
pub fn variables(
    first_seed: u64,
    count: u64,
    system: SystemPackages,
) -> Result<[(&'static str, OsString); 3]> {
    tools::npm_packages(system)?;
    let judge = tools::dawn()?.join("judge.mjs");
    npm("esbuild", "tests/tint/judge.ts --format=esm --log-level=warning")
        .arg(format!("--outfile={}", judge.display()))
        .run()?;
    Ok([
        ("WARPSCOPE_TINT", judge.into()),
        ("WARPSCOPE_TINT_FIRST_SEED", first_seed.to_string().into()),
        ("WARPSCOPE_TINT_SEEDS", count.to_string().into()),
    ])
}
