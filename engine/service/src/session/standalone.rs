//! TRANSITIONAL: until the assembly machine implements `StandaloneMachine` itself.

use std::rc::Rc;

use warpscope_base::driver::{Output, StandaloneMachine};
use warpscope_base::machine::*;
use warpscope_base::observer::{Observer, Statement};

use crate::program::{Code, Executable};

pub(super) fn standalone_machine(program: &Executable) -> Option<Box<dyn StandaloneMachine>> {
    if let Code::Assembly(launch) = &program.code { Some(Box::new(Assembly(launch.machine()))) } else { None }
}

struct Assembly(warpscope_tgpu::Tiny);

impl StandaloneMachine for Assembly {
    fn outputs(&self) -> Vec<Output<'_>> {
        self.0.outputs()
    }
}

impl Machine for Assembly {
    fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause {
        self.0.run(until, observer)
    }
    fn clock(&self) -> Clock {
        self.0.clock()
    }
    fn snapshot(&mut self) -> Snapshot {
        self.0.snapshot()
    }
    fn restore(&mut self, snapshot: &Snapshot) {
        self.0.restore(snapshot)
    }
    fn next(&self) -> Option<Statement> {
        self.0.next()
    }
    fn launch(&self) -> Option<Rc<LaunchInfo>> {
        self.0.launch()
    }
    fn thread(&self, thread: u64) -> ThreadState {
        self.0.thread(thread)
    }
    fn stack(&self, thread: u64) -> Vec<Frame> {
        self.0.stack(thread)
    }
    fn globals(&self, thread: u64) -> Vec<Variable> {
        self.0.globals(thread)
    }
    fn regions(&self) -> Vec<RegionInfo> {
        self.0.regions()
    }
    fn read(&self, region: Region, group: u64) -> Option<&[u32]> {
        self.0.read(region, group)
    }
    fn log(&self) -> &[String] {
        self.0.log()
    }
    fn cycles(&self) -> Option<u64> {
        self.0.cycles()
    }
    fn groups_interleave(&self) -> bool {
        self.0.groups_interleave()
    }
    fn has_registers(&self) -> bool {
        self.0.has_registers()
    }
}
