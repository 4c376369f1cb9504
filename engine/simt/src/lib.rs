//! The SIMT simulator: lane bytecode and its interpreter.

use std::rc::Rc;

use warpscope_base::command::Dispatch;
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::machine::{
    Clock, Frame, LaunchInfo, Pause, Schedule, ThreadState, ThreadStatus, Variable,
};
use warpscope_base::memory::Memory;
use warpscope_base::observer::{Observer, Statement};

/// One entry point, ready to run.
#[derive(Debug)]
pub struct Kernel {}

/// A dispatch in progress. A clone is a snapshot.
#[derive(Clone)]
pub struct Launch {
    info: Rc<LaunchInfo>,
}

impl Launch {
    pub fn new(
        _kernel: Rc<Kernel>,
        dispatch: &Dispatch,
        _groups: [u32; 3],
        _index: u64,
        _start: u64,
        _schedule: Schedule,
        _memory: &Memory,
    ) -> Result<Self, Finding> {
        Err(Finding::new(Kind::LaunchError, dispatch.span, "the simulator cannot run kernels yet"))
    }

    /// Runs only the first so many groups.
    pub fn limit_groups(&mut self, _count: u64) {}

    pub fn run(&mut self, _: &mut Memory, _: &mut Clock, _: &mut dyn Observer) -> Pause {
        Pause::Finished
    }

    /// The size of a clone.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
    }

    pub fn info(&self) -> Rc<LaunchInfo> {
        self.info.clone()
    }

    pub fn next(&self, _position: u64) -> Option<Statement> {
        None
    }

    pub fn thread(&self, _thread: u64) -> ThreadState {
        ThreadState { status: ThreadStatus::NotStarted, span: None }
    }

    pub fn stack(&self, _thread: u64) -> Vec<Frame> {
        Vec::new()
    }

    pub fn globals(&self, _thread: u64, _: &Memory) -> Vec<Variable> {
        Vec::new()
    }

    pub fn shared(&self, _index: u32, _group: u64) -> Option<&[u32]> {
        None
    }
}
