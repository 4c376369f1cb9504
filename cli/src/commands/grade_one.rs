//! One answer of a class, graded in a process of its own, so that whatever it does ends no other's grading.
//!
//! `grade-one` is how the command talks to itself, and no part of its interface.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use warpscope_base::limits::SOURCE_BYTES;
use warpscope_base::source::{FileId, Project, Sources};
use warpscope_protocol::Failure;
use warpscope_protocol::lessons::Grade;

use crate::engine::Engine;
use crate::input::read_text;
use crate::result::{self, Outcome, Status};

/// The sealed exercise comes on standard input.
#[derive(clap::Args)]
pub struct Args {
    answer: PathBuf,
}

/// How one answer did.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub file: String,
    pub inputs_passed: usize,
    pub flaw: Option<Flaw>,
}

/// Why an answer failed.
#[derive(Serialize, Deserialize)]
pub struct Flaw {
    pub reason: String,
    pub line: Option<u32>,
}

impl Row {
    fn failed(answer: &Path, reason: String) -> Self {
        Self { file: answer.display().to_string(), inputs_passed: 0, flaw: Some(Flaw { reason, line: None }) }
    }

    pub fn has_passed(&self) -> bool {
        self.flaw.is_none()
    }
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let exercise = io::read_to_string(io::stdin()).map_err(|error| Failure::because(error.to_string()))?;
    let row = grade(engine, exercise, &args.answer);
    let row = row.unwrap_or_else(|failure| Row::failed(&args.answer, failure.summary().into()));
    result::print(&serde_json::json!(row).to_string());
    Ok(Status::Ran)
}

fn grade(engine: &mut Engine, exercise: String, path: &Path) -> Result<Row, Failure> {
    let answer = vec![read_text(path, SOURCE_BYTES as u64)?];
    let sources = Sources::new(&Project { files: answer.clone(), ..Project::default() });
    let grading = engine.ask(Grade { exercise, answer })?;
    let flaw = grading.flaw.map(|flaw| {
        let line = flaw.span.filter(|span| span.file == FileId::MAIN).map(|span| sources.line(span));
        Flaw { reason: flaw.message, line }
    });
    Ok(Row { file: path.display().to_string(), inputs_passed: grading.passed.len(), flaw })
}

/// Grades an answer in a child process.
pub fn grade_apart(exercise: &str, answer: &Path, timeout: Duration) -> Row {
    let reply = std::env::current_exe().and_then(|program| {
        run_grader(Command::new(program).args(["grade-one", "--"]).arg(answer), exercise, timeout)
    });
    reply.unwrap_or_else(|error| Row::failed(answer, format!("it could not be graded: {error}")))
}

fn run_grader(grader: &mut Command, exercise: &str, timeout: Duration) -> io::Result<Row> {
    let mut child = grader.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;

    // A pipe has no timeout and a channel has, so a thread talks to the child.
    let exercise = exercise.to_owned();
    let (sender, replies) = mpsc::channel();
    std::thread::spawn(move || {
        // If it has ended already, its status says why.
        _ = input.write_all(exercise.as_bytes());
        drop(input);
        let mut reply = String::new();
        _ = output.read_to_string(&mut reply);
        _ = sender.send(reply);
    });

    let Ok(reply) = replies.recv_timeout(timeout) else {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("it took over {} s (`--timeout`)", timeout.as_secs())));
    };
    let status = child.wait()?;
    serde_json::from_str(&reply).map_err(|_| io::Error::other(format!("Warpscope crashed on it ({status})")))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_grader_that_crashes_or_hangs_fails_its_own_answer() {
        let error = |script: &str, seconds| {
            run_grader(Command::new("sh").args(["-c", script]), "", Duration::from_secs(seconds))
                .err()
                .unwrap()
                .to_string()
        };
        assert!(error("kill -KILL $$", 60).starts_with("Warpscope crashed on it (signal"));
        assert_eq!(error("exec sleep 60", 0), "it took over 0 s (`--timeout`)");
    }
}
