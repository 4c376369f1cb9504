//! `warpscope emit`.

use warpscope_local::Engine;
use warpscope_local::input::ProgramArgs;
use warpscope_protocol::run::Emit;

use crate::result::{Outcome, print_text};

pub type Args = ProgramArgs;

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = args.launch.read(engine, &args.file)?;
    // Only for the places of findings: a shader needs no good launch to be printed.
    _ = engine.open(&project);
    let emitted = engine.ask(Emit(project))?;
    print_text(engine, "wgsl", &emitted.text)
}
