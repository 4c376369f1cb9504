//! A generated program: declarations, and cases that each print some values.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;

use super::grammar::Grammar;
use crate::files::{checkout, files_in, has_extension};

const CASES_IN_A_PROGRAM: usize = 40;
const COMMON_RULES: &str = "common";
/// Starts the line that a case prints first, which then gives its number.
pub const MARK: &str = "case #";

pub struct Topic {
    pub name: String,
    grammar: Grammar,
}

impl Topic {
    pub fn all() -> Result<Vec<Self>> {
        let folder = checkout().join("tests/dotnet");
        let mut common = Grammar::default();
        common.read(&fs::read_to_string(folder.join(COMMON_RULES).with_extension("txt"))?)?;

        let mut topics = Vec::new();
        for file in files_in(folder).iter().filter(|file| has_extension(file, "txt")) {
            let name = file.file_stem().context("a file has a name")?.display().to_string();
            if name != COMMON_RULES {
                let mut grammar = common.clone();
                grammar.read(&fs::read_to_string(file)?).with_context(|| format!("in {name}.txt"))?;
                topics.push(Self { name, grammar });
            }
        }
        Ok(topics)
    }

    pub fn program(&self, seed: u64) -> Result<Program> {
        let mut random = Rng::with_seed(seed);
        let declarations = self.grammar.fill(&self.grammar.choices("types").join("\n"), &mut random)?;
        let helpers = self.grammar.fill(&self.grammar.choices("helpers").join("\n"), &mut random)?;

        let for_both = self.grammar.choices("both");
        let patterns: Vec<&String> = for_both.iter().chain(self.grammar.choices("cpu")).collect();
        let mut cases = BTreeMap::new();
        for number in 0..CASES_IN_A_PROGRAM {
            let index = random.usize(..patterns.len());
            let code = self.grammar.fill(patterns[index], &mut random)?;
            let pattern = patterns[index].clone();
            cases.insert(number, Case { pattern, code, suits_a_kernel: index < for_both.len() });
        }
        Ok(Program { name: format!("{}_{seed}", self.name), declarations, helpers, cases })
    }
}

#[derive(Clone)]
pub struct Case {
    /// The grammar's choice that it was made from.
    pub pattern: String,
    pub code: String,
    pub suits_a_kernel: bool,
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    declarations: String,
    helpers: String,
    pub cases: BTreeMap<usize, Case>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Cpu,
    Kernel,
}

/// A program's text on disk.
pub struct Source {
    case_at_line: BTreeMap<usize, usize>,
}

impl Source {
    /// Lines count from 1.
    pub fn case_at(&self, line: usize) -> Option<usize> {
        self.case_at_line.get(&line).copied()
    }
}

impl Program {
    /// For the CPU, this is the text that .NET compiles too.
    pub fn write(&self, side: Side, file: &Path) -> Result<Source> {
        let mut text = format!(
            "using System;\nusing System.Collections.Generic;\nusing System.Globalization;\nusing System.Linq;\n\
             using System.Numerics;\nusing System.Text;\nnamespace {};\n{}\npublic class Cases : Script\n{{\n{}\n",
            self.name, self.declarations, self.helpers
        );
        let mut case_at_line = BTreeMap::new();
        let mut calls = String::new();
        for (&number, case) in &self.cases {
            let first_line = text.lines().count() + 1;
            // To name a 64-bit type asks for C#'s own rules for literals on the GPU.
            text += &format!("static void Case{number}() {{ Print(\"{MARK}{number}\"); long wide = 0; ");
            text += &format!("unchecked {{\n{}\n}} }}\n", case.code);
            if side == Side::Kernel {
                text += &format!("[Kernel(1)] void Kernel{number}(uint thread) => Case{number}();\n");
                calls += &format!("Dispatch(Kernel{number}, 1); ");
            } else {
                calls += &format!("Case{number}(); ");
            }
            case_at_line.extend((first_line..=text.lines().count()).map(|line| (line, number)));
        }
        text += &format!("void Start() {{ {calls}}}\n}}\n");
        fs::write(file, text)?;
        Ok(Source { case_at_line })
    }
}

/// What a case did.
#[derive(Default)]
pub struct Outcome {
    pub lines: Vec<String>,
    /// Why it did not compile, or did not reach its end.
    pub failure: Option<String>,
}

pub type Outcomes = BTreeMap<usize, Outcome>;

/// Gives each printed line to the case that printed it.
pub fn split_by_case<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Outcomes> {
    let mut outcomes = Outcomes::new();
    for line in lines {
        if let Some(number) = line.strip_prefix(MARK) {
            outcomes.insert(number.parse()?, Outcome::default());
        } else {
            let mut latest = outcomes.last_entry().with_context(|| format!("no case printed `{line}`"))?;
            latest.get_mut().lines.push(line.to_owned());
        }
    }
    Ok(outcomes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_gives_programs_that_depend_on_the_seed_alone() {
        for topic in Topic::all().unwrap() {
            let code = |seed| -> Vec<String> {
                topic.program(seed).unwrap().cases.into_values().map(|case| case.code).collect()
            };
            for seed in 0..20 {
                assert_eq!(code(seed), code(seed), "{}", topic.name);
                assert_ne!(code(seed), code(seed + 1), "{}", topic.name);
            }
        }
    }
}
