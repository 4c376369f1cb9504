//! Holds the front end against Tint, the compiler of Chromium, on seeded random expressions and programs.
//! `cargo xtask tint` runs it.

mod expressions;
mod judge;
#[path = "../simulator/naga_judge.rs"]
mod naga_judge;
mod plain;
mod programs;
mod values;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::catch_unwind;

use fastrand::Rng;
use warpscope_base::shader::Shader;
use warpscope_wgsl_syntax::Verdict;
use warpscope_wgsl_typed::ir::Module;

use self::expressions::Expressions;
use self::judge::{Answer, Tint};
use self::programs::{Grammar, with_enables};

/// Of each kind of disagreement, so many of the shortest are printed.
const EXAMPLES: usize = 5;

fn seeds() -> Range<u64> {
    let number = |name: &str| std::env::var(name).expect(name).parse::<u64>().expect(name);
    let first = number("WARPSCOPE_TINT_FIRST_SEED");
    first..first + number("WARPSCOPE_TINT_SEEDS")
}

/// The module, or why browsers would refuse it.
fn our_verdict(program: &str) -> Result<Module, String> {
    let checked = warpscope_wgsl_typed::check(program, &BTreeMap::new());
    let is_refusal = |verdict| matches!(verdict, Verdict::Error | Verdict::Limit | Verdict::Refused);
    if let Some(diagnostic) = checked.diagnostics.iter().find(|diagnostic| is_refusal(diagnostic.verdict)) {
        return Err(format!("{:?}: {}", diagnostic.verdict, diagnostic.message));
    }
    if let Some(finding) = warpscope_wgsl::uniformity(&Shader::from_source(program)).first() {
        return Err(finding.message.clone());
    }
    let module = checked.module;
    for (entry, _) in module.compute_entries() {
        if module.function(entry).name.text == "pipeline" {
            let reach = module.reach(entry);
            if let Some(diagnostic) = reach.pipeline_diagnostics.first() {
                return Err(diagnostic.message.clone());
            }
            if reach.overrides.iter().any(|used| module.overrides[used.0].is_missing) {
                return Err("an override has no value".into());
            }
        }
    }
    Ok(module)
}

#[derive(Default)]
struct Tally {
    accepted: u32,
    refused: u32,
    tint_crashes: u32,
    /// Programs, by what is wrong.
    disagreements: BTreeMap<String, Vec<String>>,
}

impl Tally {
    /// The module, if both accept the program.
    fn compare(&mut self, tint: &mut Tint, program: &str) -> Option<Module> {
        let Ok(ours) = catch_unwind(|| our_verdict(program)) else {
            self.disagree("we panic", "", program);
            return None;
        };
        match (ours, tint.ask(program)) {
            (Ok(module), Answer::Accepted) => {
                self.accepted += 1;
                return Some(module);
            }
            (Err(_), Answer::Refused(_)) => self.refused += 1,
            (_, Answer::Crashed) => self.tint_crashes += 1,
            (Ok(_), Answer::Refused(reason)) => self.disagree("only Tint refuses", &reason, program),
            (Err(reason), Answer::Accepted) => self.disagree("only we refuse", &reason, program),
        }
        None
    }

    /// Reasons that differ only in what they quote are of one kind.
    fn disagree(&mut self, what: &str, reason: &str, program: &str) {
        let unquoted: String = reason.split(['`', '\'']).step_by(2).collect::<Vec<_>>().join("_");
        let kind = format!("{what}: {}", unquoted.replace(|letter: char| letter.is_ascii_digit(), ""));
        self.disagreements.entry(kind).or_default().push(format!("{}\n    {reason}", program.trim()));
    }

    fn conclude(self, what: &str) {
        let Self { accepted, refused, tint_crashes, disagreements } = self;
        let count: usize = disagreements.values().map(Vec::len).sum();
        for (kind, mut programs) in disagreements {
            programs.sort_by_key(String::len);
            println!(
                "\n{} x {kind}\n{}",
                programs.len(),
                programs[..programs.len().min(EXAMPLES)].join("\n")
            );
        }
        println!(
            "{what}, seeds {:?}: both accept {accepted}, both refuse {refused}, Tint crashes on {tint_crashes}, \
             {count} disagree",
            seeds()
        );
        assert!(count == 0 && accepted > tint_crashes && refused > tint_crashes);
    }
}

#[test]
#[ignore = "needs Dawn, which `cargo xtask tint` installs"]
fn constant_expressions_have_tints_values() {
    let mut tint = Tint::start();
    let mut tally = Tally::default();
    for seed in seeds() {
        let expression = Expressions::new(&mut Rng::with_seed(seed), false).any();
        let declaration = format!("const x = {expression};\n");
        let Some(module) = tally.compare(&mut tint, &with_enables(&declaration)) else {
            continue;
        };
        let constant = &module.constants[0];
        let assertions = values::assertions("x", &constant.value, &constant.ty);
        if let Answer::Refused(reason) = tint.ask(&with_enables(&(declaration.clone() + &assertions))) {
            tally.accepted -= 1;

            tally.disagree("the values differ", &reason, &format!("{declaration}    {:?}", constant.value));
        }
    }
    tally.conclude("constant expressions");
}

#[test]
#[ignore = "needs Dawn, which `cargo xtask tint` installs"]
fn programs_get_tints_verdict() {
    let grammar = Grammar::read();
    let mut tint = Tint::start();
    let mut tally = Tally::default();
    for seed in seeds() {
        tally.compare(&mut tint, &grammar.program(&mut Rng::with_seed(seed)));
    }
    tally.conclude("programs");
}
