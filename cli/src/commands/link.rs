//! `warpscope link`.

use warpscope_base::finding::{Finding, Kind};
use warpscope_local::Engine;
use warpscope_local::input::{ProgramArgs, note_on_carried_files, without_folders};
use warpscope_protocol::link::{self, Shared};

use crate::result::{Outcome, print_text, remark};

pub type Args = ProgramArgs;

/// A program with mistakes gets a link too: asking for help is a reason to share one.
pub fn main(engine: &mut Engine, args: Args) -> Outcome {
    let project = without_folders(args.launch.read(engine, &args.file)?);
    let project = engine.service.without_passwords(project);
    if let Some(note) = note_on_carried_files(&project) {
        remark(&note);
    }
    let fragment = link::encode(&Shared::from(project))
        .map_err(|refusal| Finding::new(Kind::Limit, None, refusal.to_string()))?;
    print_text(engine, "link", &fragment)
}
