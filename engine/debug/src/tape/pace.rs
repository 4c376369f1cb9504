//! How long work yields to whoever asked for it, and is stopped.

use std::pin::Pin;

use warpscope_base::finding::Finding;
use warpscope_base::machine::Machine;

#[derive(Clone, Debug, PartialEq)]
pub enum Interruption {
    Cancelled,
    Failed(Finding),
}

pub type Outcome<T = ()> = Result<T, Interruption>;
pub type Waiting<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;

/// What long work needs from whoever asked for it.
pub trait Pace {
    /// Called between slices of work: the place to yield, report progress and give up.
    fn yield_now(&mut self, position: u64) -> Waiting<'_>;

    /// Answers [`Pause::NeedsGpu`](warpscope_base::machine::Pause::NeedsGpu).
    fn serve_gpu<'a>(&'a mut self, machine: &'a mut dyn Machine) -> Waiting<'a>;
}

/// For work that nobody will stop, on a machine that needs no GPU.
pub struct Unpaced;

impl Pace for Unpaced {
    fn yield_now(&mut self, _: u64) -> Waiting<'_> {
        Box::pin(async { Ok(()) })
    }

    fn serve_gpu<'a>(&'a mut self, _: &'a mut dyn Machine) -> Waiting<'a> {
        Box::pin(async { Err(Interruption::Cancelled) })
    }
}
