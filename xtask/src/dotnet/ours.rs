//! Runs a program with the `warpscope` command.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::program::{Outcome, Outcomes, Program, Side, Source, split_by_case};
use crate::process::command;

#[derive(Deserialize)]
struct Report {
    log: Vec<String>,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    severity: String,
    message: String,
    file: Option<String>,
    line: Option<usize>,
    /// For GPU code, the kernel that reaches it.
    other_line: Option<usize>,
}

impl Finding {
    fn case(&self, source: &Source, file: &Path) -> Option<usize> {
        let is_in_program = self.file.as_ref().is_some_and(|own| Path::new(own) == file);
        let own_line = self.line.filter(|_| is_in_program);
        own_line.into_iter().chain(self.other_line).find_map(|line| source.case_at(line))
    }
}

/// A case that is refused or that stops the run is taken out, and those that are left run again.
pub fn run(warpscope: &Path, program: &Program, side: Side, folder: &Path) -> Result<Outcomes> {
    let mut left = program.clone();
    left.cases.retain(|_, case| side == Side::Cpu || case.suits_a_kernel);
    let file = folder.join(format!("{}.part.cs", program.name));
    let mut outcomes = Outcomes::new();

    while !left.cases.is_empty() {
        let source = left.write(side, &file)?;
        let report = report(warpscope, &file)?;
        let errors = &report.findings;

        let mut ended = split_by_case(report.log.iter().flat_map(|entry| entry.split('\n')))?;
        if let Some(mut latest) = ended.last_entry() {
            latest.get_mut().failure = errors.first().map(|error| error.message.clone());
        } else {
            for error in errors {
                if let Some(number) = error.case(&source, &file) {
                    ended.entry(number).or_insert_with(|| refused(error));
                }
            }
        }
        if ended.is_empty() {
            // No line tells which case is to blame, so halve them until one is left.
            let error = errors.first().with_context(|| format!("{} printed nothing", program.name))?;
            let numbers: Vec<usize> = left.cases.keys().copied().collect();
            if let [only] = numbers[..] {
                ended.insert(only, refused(error));
            } else {
                let mut half = left.clone();
                half.cases.retain(|&number, _| number < numbers[numbers.len() / 2]);
                ended = run(warpscope, &half, side, folder)?;
            }
        }
        left.cases.retain(|number, _| !ended.contains_key(number));
        outcomes.append(&mut ended);
    }
    Ok(outcomes)
}

/// Why a program is refused even without its cases, if it is.
pub fn refusal(warpscope: &Path, program: &Program, folder: &Path) -> Result<Option<String>> {
    let mut bare = program.clone();
    bare.cases.clear();
    let file = folder.join(format!("{}.part.cs", program.name));
    bare.write(Side::Cpu, &file)?;
    let errors = report(warpscope, &file)?.findings;
    Ok(errors.first().map(|error| format!("line {}: {}", error.line.unwrap_or(1), error.message)))
}

/// Of its findings, only the errors.
fn report(warpscope: &Path, file: &Path) -> Result<Report> {
    let output = command(warpscope, "run --json").arg(file).output().context("cannot start warpscope")?;
    let mut report = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| crash(&output.stderr));
    report.findings.retain(|finding| finding.severity == "error");
    Ok(report)
}

fn refused(error: &Finding) -> Outcome {
    Outcome { lines: Vec::new(), failure: Some(format!("refused: {}", error.message)) }
}

fn crash(complaint: &[u8]) -> Report {
    let message = format!("crashed: {}", String::from_utf8_lossy(complaint));
    let finding = Finding { severity: "error".into(), message, file: None, line: None, other_line: None };
    Report { log: Vec::new(), findings: vec![finding] }
}
