//! `warpscope export`.

use warpscope_local::Engine;
use warpscope_local::input::{ProgramArgs, without_folders};
use warpscope_protocol::run::ExportPage;

use crate::result::{Outcome, print_text};

pub type Args = ProgramArgs;

pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = without_folders(args.open(engine)?);
    let page = engine.ask(ExportPage(project))?;
    print_text(engine, "html", &page)
}
