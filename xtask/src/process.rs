//! Running other programs, and saying what is going on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub fn announce(text: &str) {
    eprintln!("==> {text}");
}

/// Numbers the stages of a long task. Within a stage, cargo shows its own progress.
pub struct Stages {
    started: usize,
    total: usize,
    since: Instant,
}

impl Stages {
    pub fn new(total: usize) -> Self {
        Self { started: 0, total, since: Instant::now() }
    }

    pub fn start(&mut self, name: &str) {
        self.started += 1;
        announce(&format!("[{}/{}, {}] {name}", self.started, self.total, self.elapsed()));
    }

    /// Minutes and seconds, as `3:07`.
    pub fn elapsed(&self) -> String {
        let seconds = self.since.elapsed().as_secs();
        format!("{}:{:02}", seconds / 60, seconds % 60)
    }
}

/// A command from a program and its words. The variables that cargo set for this program are left out, or
/// build scripts that watch them would run again.
pub fn command(program: impl AsRef<Path>, words: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(words.split_whitespace());
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    command
}

pub trait Run {
    fn run(&mut self) -> Result<()>;

    /// What it prints, if it succeeds.
    fn read(&mut self) -> Option<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let name = self.get_program().display().to_string();
        let status = self.status().with_context(|| format!("cannot start `{name}`; is it installed?"))?;
        ensure!(status.success(), "`{name}` failed ({status})");
        Ok(())
    }

    fn read(&mut self) -> Option<String> {
        let output = self.output().ok()?;
        if !output.status.success() {
            return None;
        }
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// Does two things at once, and fails if either does.
pub fn together(
    first: impl FnOnce() -> Result<()> + Send,
    second: impl FnOnce() -> Result<()>,
) -> Result<()> {
    std::thread::scope(|scope| {
        let first_thread = scope.spawn(first);
        let second_result = second();
        first_thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        second_result
    })
}

pub fn is_on_path(program: &str) -> bool {
    let file_name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    path_folders().iter().any(|folder| folder.join(&file_name).is_file())
}

pub fn path_folders() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}
