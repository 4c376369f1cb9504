//! `warpscope grade`.

use warpscope_protocol::Failure;

use crate::engine::Engine;
use crate::result::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: &mut Engine, _: Args) -> Outcome {
    Err(Failure::because("`grade` is not built yet"))
}
