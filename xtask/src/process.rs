//! Running other programs, and small chores with files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn announce(step: &str) {
    eprintln!("==> {step}");
}

/// A command from a program and its words. The variables that cargo set for this program are left out, or
/// build scripts that watch them would run again.
pub fn command(program: impl AsRef<Path>, words: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(words.split_whitespace());
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|it| it.starts_with("CARGO_PKG_") || it.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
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
        let output = self.output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// Does two things at once, and fails if either does.
pub fn together(
    first: impl FnOnce() -> Result<()> + Send,
    second: impl FnOnce() -> Result<()>,
) -> Result<()> {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(second)
    })
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&name)).find(|it| it.is_file())
}

pub fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:010x}", hasher.finish() >> 24)
}

/// Every file below a folder, in order. None if there is no such folder.
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_in(path) } else { vec![path] }).collect()
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from)?);
        std::fs::create_dir_all(copy.parent().unwrap_or(to))?;
        std::fs::copy(&file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
    }
    Ok(())
}

/// Leaves an empty folder.
pub fn clear(folder: &Path) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(std::fs::create_dir_all(folder)?)
}
