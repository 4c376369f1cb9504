//! `warpscope run`.

use warpscope_base::finding::Kind;
use warpscope_local::Engine;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::run::{Device, Run};

use crate::result::{self, Outcome, ResultArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// The device
    #[arg(long, default_value = "sim")]
    on: On,
    #[command(flatten)]
    result: ResultArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum On {
    Sim,
    Gpu,
}

impl From<On> for Device {
    fn from(on: On) -> Self {
        match on {
            On::Sim => Self::Simulator,
            On::Gpu => Self::Gpu,
        }
    }
}

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = args.program.open(engine)?;
    let report = engine.ask(Run {
        recording: project.into(),
        device: args.on.into(),
        max_steps: args.result.max_steps,
        ..Run::default()
    })?;
    // Such a file can be checked, but to run it is a mistake.
    if let Some(note) = report.findings.iter().find(|finding| finding.kind == Kind::NotRun) {
        let mut refusal = note.clone();
        refusal.kind = Kind::LaunchError;
        return Err(refusal.into());
    }
    result::report(engine, &args.result, &report)
}
