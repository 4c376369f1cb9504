//! Holds the script language against .NET: random programs must print the same on .NET, on our CPU side, and,
//! where a kernel can run them, on the simulator.

mod compare;
mod grammar;
mod ours;
mod program;
mod reference;

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::compare::{Strictness, difference};
use self::program::{Outcomes, Program, Side, Topic};
use self::reference::Dotnet;
use crate::files::{clear, target_folder};
use crate::process::{Run, announce, command};
use crate::tools;

const FOLDER: &str = ".build/dotnet";

#[derive(clap::Args)]
pub struct Options {
    /// Only the grammars of tests/dotnet whose names hold this word
    word: Option<String>,
    /// How many from each grammar
    #[arg(long, default_value_t = 20)]
    programs: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A `warpscope` command to try, instead of building one
    #[arg(long, value_name = "FILE")]
    command: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let dotnet = Dotnet::new(tools::dotnet()?);
    let warpscope = match &options.command {
        Some(file) => file.clone(),
        None => {
            command("cargo", "build --package warpscope").run()?;
            target_folder().join(format!("debug/warpscope{EXE_SUFFIX}"))
        }
    };
    let folder = Path::new(FOLDER);
    clear(folder)?;

    let mut programs = Vec::new();
    for topic in Topic::all()? {
        if options.word.as_ref().is_none_or(|word| topic.name.contains(word)) {
            for seed in options.seed..options.seed + options.programs {
                programs.push(topic.program(seed).with_context(|| format!("in {}.txt", topic.name))?);
            }
        }
    }
    ensure!(!programs.is_empty(), "there is no program to run");

    announce(&format!("Running {} programs on .NET", programs.len()));
    let invalid = dotnet.compile(&mut programs, folder)?;
    fs::write(folder.join("invalid.txt"), invalid.join("\n"))?;
    let expected = dotnet.run(folder)?;

    announce("Running them on the CPU side and the simulator");
    let mut tally = Tally::default();
    for program in &programs {
        if let Some(reason) = ours::refusal(&warpscope, program, folder)? {
            println!("{}.cs is refused as a whole: {reason}", program.name);
            tally.disagreements += program.cases.len();
            continue;
        }
        let on_dotnet = expected.get(&program.name).context(".NET left out a program")?;
        let on_cpu = ours::run(&warpscope, program, Side::Cpu, folder)?;
        let in_kernels = ours::run(&warpscope, program, Side::Kernel, folder)?;
        tally.compare(program, Side::Cpu, on_dotnet, &on_cpu)?;
        tally.compare(program, Side::Kernel, &on_cpu, &in_kernels)?;
    }

    for example in tally.examples.values() {
        println!("{example}\n");
    }
    let cases: usize = programs.iter().map(|program| program.cases.len()).sum();
    println!("{} programs, {cases} cases ({} more were not C#)", programs.len(), invalid.len());
    println!("{} lines compared with .NET, {} between the two sides", tally.cpu_lines, tally.kernel_lines);
    ensure!(tally.disagreements == 0, "{} cases disagree; the programs are in {FOLDER}", tally.disagreements);
    Ok(())
}

#[derive(Default)]
struct Tally {
    cpu_lines: usize,
    kernel_lines: usize,
    disagreements: usize,
    /// The shortest disagreement of each pattern on each side.
    examples: BTreeMap<(String, &'static str), String>,
}

impl Tally {
    fn compare(
        &mut self,
        program: &Program,
        side: Side,
        expected: &Outcomes,
        actual: &Outcomes,
    ) -> Result<()> {
        let (title, strictness, lines) = match side {
            Side::Cpu => ("the CPU side against .NET", Strictness::AllowLastBits, &mut self.cpu_lines),
            Side::Kernel => ("a kernel against the CPU side", Strictness::Exact, &mut self.kernel_lines),
        };
        for (number, actual) in actual {
            let expected = expected.get(number).context("a case ran on one side only")?;
            // A kernel goes on after a fault, so there is nothing to hold it to.
            if side == Side::Kernel && expected.failure.is_some() {
                continue;
            }
            *lines += expected.lines.len().min(actual.lines.len());
            let Some(difference) = difference(expected, actual, strictness) else {
                continue;
            };
            self.disagreements += 1;
            let case = &program.cases[number];
            let example = format!("{}.cs, Case{number}, {title}: {difference}\n{}", program.name, case.code);
            let shortest = self.examples.entry((case.pattern.clone(), title)).or_insert(example.clone());
            if example.len() < shortest.len() {
                *shortest = example;
            }
        }
        Ok(())
    }
}
