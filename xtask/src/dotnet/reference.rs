//! Runs programs on .NET. It calls the compiler itself, so that nothing is asked of NuGet.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::program::{Outcomes, Program, Side, split_by_case};
use crate::files::{files_in, has_extension};
use crate::process::command;

const RUNTIME_SETTINGS: &str = r#"{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}, "rollForward": "Major"}}"#;
/// Runner.cs prints these.
const PROGRAM_MARK: &str = "program #";
const THROWN_MARK: &str = "thrown #";

pub struct Dotnet {
    root: PathBuf,
}

impl Dotnet {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    fn command(&self) -> Command {
        let mut dotnet = command(self.root.join("dotnet"), "");
        dotnet.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        dotnet
    }

    /// The folder of the latest version below one of the SDK's.
    fn latest(&self, folder: &str) -> Result<PathBuf> {
        let folder = self.root.join(folder);
        let entries = fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let major = |path: &PathBuf| path.file_name()?.to_str()?.split('.').next()?.parse::<u32>().ok();
        entries.flatten().map(|entry| entry.path()).max_by_key(major).context("the .NET SDK is incomplete")
    }

    /// Makes one assembly of all the programs. A case that is not C#, such as one that divides by a constant
    /// zero, is taken out of its program; this returns the compiler's message for each.
    pub fn compile(&self, programs: &mut [Program], folder: &Path) -> Result<Vec<String>> {
        let mut options = format!("-nologo -warn:0 -out:\"{}\"\n", folder.join("cases.dll").display());
        for file in files_in(self.latest("packs/Microsoft.NETCore.App.Ref")?.join("ref")) {
            if has_extension(&file, "dll") {
                options += &format!("-reference:\"{}\"\n", file.display());
            }
        }
        let options_file = folder.join("options.rsp");
        fs::write(&options_file, options)?;
        fs::write(folder.join("cases.runtimeconfig.json"), RUNTIME_SETTINGS)?;

        let mut invalid = Vec::new();
        loop {
            let mut compiler = self.command();
            compiler.arg(self.latest("sdk")?.join("Roslyn/bincore/csc.dll"));
            compiler.arg(format!("@{}", options_file.display())).arg("tests/dotnet/Runner.cs");
            let mut sources = BTreeMap::new();
            for (index, program) in programs.iter().enumerate() {
                let file = folder.join(&program.name).with_extension("cs");
                sources.insert(program.name.clone(), (index, program.write(Side::Cpu, &file)?));
                compiler.arg(file);
            }
            let output = compiler.output().context("cannot start .NET")?;
            if output.status.success() {
                return Ok(invalid);
            }

            let messages = String::from_utf8_lossy(&output.stdout);
            ensure!(!messages.is_empty(), "csc failed: {}", String::from_utf8_lossy(&output.stderr));
            for message in messages.lines() {
                let case = place_of(message).and_then(|(name, line)| {
                    let (index, source) = sources.get(name)?;
                    Some((*index, source.case_at(line)?))
                });
                let Some((index, number)) = case else {
                    bail!("a grammar's types or helpers are not C#: {message}");
                };
                if let Some(case) = programs[index].cases.remove(&number) {
                    invalid.push(format!("{message}\n{}\n", case.code));
                }
            }
        }
    }

    /// What each case printed, by the name of its program.
    pub fn run(&self, folder: &Path) -> Result<BTreeMap<String, Outcomes>> {
        let output = self.command().arg(folder.join("cases.dll")).output()?;
        ensure!(output.status.success(), ".NET failed: {}", String::from_utf8_lossy(&output.stderr));

        let mut programs = BTreeMap::new();
        for printed in String::from_utf8_lossy(&output.stdout).split(PROGRAM_MARK).skip(1) {
            let mut lines = printed.lines();
            let name = lines.next().context("a program has a name")?;
            let mut outcomes = split_by_case(lines)?;
            for outcome in outcomes.values_mut() {
                outcome.failure = outcome.lines.pop_if(|line| line.starts_with(THROWN_MARK));
            }
            programs.insert(name.to_owned(), outcomes);
        }
        Ok(programs)
    }
}

/// The program and the line in `folder/NAME.cs(12,5): error ...`.
fn place_of(message: &str) -> Option<(&str, usize)> {
    let (path, rest) = message.split_once(".cs(")?;
    let line = rest.split_once(',')?.0.parse().ok()?;
    Some((Path::new(path).file_name()?.to_str()?, line))
}
