//! Asks Tint, by way of tests/tint/judge.ts.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub struct Tint {
    process: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub enum Answer {
    Accepted,
    Refused(String),
    Crashed,
}

impl Tint {
    pub fn start() -> Self {
        let script = std::env::var_os("WARPSCOPE_TINT").expect("`cargo xtask tint` sets WARPSCOPE_TINT");
        let mut node = Command::new("node");
        node.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = node.spawn().expect("Node is installed");
        let questions = process.stdin.take().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        Self { process, questions, answers }
    }

    pub fn ask(&mut self, program: &str) -> Answer {
        let Some(verdict) = self.exchange(&serde_json::to_string(program).unwrap()) else {
            *self = Self::start();
            return Answer::Crashed;
        };
        serde_json::from_str::<Option<String>>(&verdict).unwrap().map_or(Answer::Accepted, Answer::Refused)
    }

    fn exchange(&mut self, question: &str) -> Option<String> {
        self.questions.write_all(format!("{question}\n").as_bytes()).ok()?;
        // Dawn prints its warnings between the answers.
        let mut lines = (&mut self.answers).lines().map_while(Result::ok);
        lines.find_map(|line| line.strip_prefix("verdict ").map(String::from))
    }
}

impl Drop for Tint {
    fn drop(&mut self) {
        // It may have ended by itself.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
