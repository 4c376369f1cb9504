//! A simulation as a [`Machine`]: the thread [`HOST`] is the driver, and the others are of the dispatch in progress.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::DerefMut;
use std::rc::Rc;

use warpscope_base::command::Command;
use warpscope_base::driver::Driver;
use warpscope_base::finding::Finding;
use warpscope_base::machine::{
    Clock, Frame, GpuWork, HOST, LaunchInfo, Machine, Order, Pause, Region, RegionInfo, Snapshot,
    ThreadState, ThreadStatus, Until, Variable,
};
use warpscope_base::memory::SavedMemory;
use warpscope_base::observer::{Lanes, Observer, Statement};
use warpscope_base::value::Value;
use warpscope_simt::Launch;

use super::run::{Simulation, State};
use crate::device::DeviceState;

/// About what a snapshot holds for each command that waits for the GPU, and for each transfer of the ledger.
const BYTES_PER_ENTRY: usize = 64;

struct Saved {
    state: State,
    driver: Snapshot,
    device: DeviceState,
    memory: SavedMemory,
}

impl<D: DerefMut<Target = dyn Driver>> Machine for Simulation<D> {
    fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause {
        loop {
            if let Err(pause) = self.run_dispatch(until, observer) {
                return pause;
            }
        }
    }

    fn clock(&self) -> Clock {
        self.device.clock()
    }

    fn snapshot(&mut self) -> Snapshot {
        let saved = Saved {
            state: self.state.clone(),
            driver: self.driver.snapshot(),
            device: self.device.state.clone(),
            memory: self.device.memory.save(),
        };
        let entries = self.state.for_gpu.commands.len() + self.device.ledger().transfers.len();
        let bytes = size_of::<Saved>()
            + entries * BYTES_PER_ENTRY
            + self.device.launch().map_or(0, Launch::bytes)
            + saved.driver.bytes
            + saved.memory.overhead();
        Snapshot { state: Rc::new(saved), bytes }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        let Some(saved) = snapshot.own_state::<Saved>() else { return };
        self.state = saved.state.clone();
        self.driver.restore(&saved.driver);
        self.device.state = saved.device.clone();
        self.device.memory.restore(&saved.memory);
    }

    fn next(&self) -> Option<Statement> {
        let position = self.device.clock().position;
        if let Some(launch) = self.device.launch() {
            return launch.next(position);
        }
        let stack = self.driver.stack(&self.device.memory);
        let span = stack.first()?.span;
        let depth = stack.len() as u32 - 1;
        Some(Statement { position, span, lanes: Lanes::HOST, alive: 1, depth, is_barrier: false })
    }

    fn launch(&self) -> Option<Rc<LaunchInfo>> {
        self.device.launch().map(Launch::info)
    }

    fn thread(&self, thread: u64) -> ThreadState {
        let launch = self.device.launch();
        if thread != HOST {
            let between_launches = ThreadState { status: ThreadStatus::Done, span: None };
            return launch.map_or(between_launches, |launch| launch.thread(thread));
        }

        let span = self.driver.stack(&self.device.memory).first().map(|frame| frame.span);
        let status = if span.is_none() {
            ThreadStatus::Done
        } else if launch.is_some() {
            ThreadStatus::Ready
        } else {
            ThreadStatus::Running
        };
        ThreadState { status, span }
    }

    fn stack(&self, thread: u64) -> Vec<Frame> {
        if thread == HOST {
            return self.driver.stack(&self.device.memory);
        }
        let mut frames = self.device.launch().map_or(Vec::new(), |launch| launch.stack(thread));
        for variable in frames.iter_mut().flat_map(|frame| &mut frame.variables) {
            variable.value.follow_handles(&|handle| self.referent(handle));
        }
        frames
    }

    fn globals(&self, thread: u64) -> Vec<Variable> {
        let mut variables = match self.device.launch() {
            Some(launch) if thread != HOST => launch.globals(thread, &self.device.memory),
            _ => Vec::new(),
        };
        // A script's launch says how many threads it has. Its uniform is the compiler's, and holds copies of fields.
        if self.launch().is_some_and(|launch| launch.threads.is_some()) {
            variables.retain(|variable| variable.name != "params");
        }
        // A kernel's copy of a field hides the driver's.
        let mut fields = self.driver.globals(&self.device.memory);
        fields.retain(|field| variables.iter().all(|variable| variable.name != field.name));
        variables.extend(fields);
        variables
    }

    fn referent(&self, handle: u32) -> Option<Value> {
        self.driver.referent(handle, &self.device.memory)
    }

    fn regions(&self) -> Vec<RegionInfo> {
        let launch = self.launch();
        let mut regions = launch.as_ref().map_or(Vec::new(), |launch| launch.regions.clone());
        // A kernel's expressions must not find the locals of the method that launched it.
        let with_locals = launch.is_none();
        let arrays = self.driver.arrays(with_locals);
        // A launch file may bind a variable to one buffer, and give its name to another.
        let names_can_clash = arrays.is_empty();
        regions.extend(arrays);
        let named: BTreeSet<Region> = regions.iter().map(|info| info.region).collect();
        let names: BTreeSet<String> = regions.iter().map(|info| info.name.clone()).collect();

        // Any other buffer goes by the name that it was created with.
        for (id, buffer) in &self.device.memory.buffers {
            let region = Region::Buffer(*id);
            if !named.contains(&region) {
                let info = &buffer.info;
                let is_hidden = names_can_clash && names.contains(&info.name);
                regions.push(RegionInfo {
                    region,
                    name: if is_hidden { format!("{} (buffer)", info.name) } else { info.name.clone() },
                    ty: info.ty.sized(info.bytes),
                    bytes: info.bytes,
                    writable: true,
                    texture: info.texture,
                });
            }
        }
        regions
    }

    fn read(&self, region: Region, group: u64) -> Option<&[u32]> {
        match region {
            Region::Buffer(buffer) => self.device.read(buffer),
            Region::Shared(index) => self.device.launch()?.shared(index, group),
        }
    }

    fn read_latest(&self, region: Region, group: u64) -> Option<Cow<'_, [u32]>> {
        let Region::Buffer(buffer) = region else { return self.read(region, group).map(Cow::Borrowed) };
        // During a launch, the fresh copy of a packed buffer is in its pack.
        if let Some(launch) = self.launch()
            && let Some(packed) = launch.sharing.packed.iter().find(|packed| packed.buffer == buffer)
        {
            let words = packed.offset as usize / 4..(packed.offset + packed.bytes) as usize / 4;
            return self.device.read(packed.pack)?.get(words).map(Cow::Borrowed);
        }
        self.driver.read_latest(buffer, &self.device.memory)
    }

    fn frame(&self) -> Option<u32> {
        self.driver.frame()
    }

    fn log(&self) -> &[String] {
        self.driver.log()
    }

    fn runs_groups_in_order(&self) -> bool {
        matches!(self.device.schedule.order, Order::Fastest | Order::Warps { .. })
    }

    fn gpu_work(&self) -> Option<GpuWork<'_>> {
        let commands = &self.state.for_gpu.commands;
        if commands.is_empty() { None } else { Some(GpuWork { memory: &self.device.memory, commands }) }
    }

    fn supply_gpu_result(&mut self, writes: Vec<Command>) -> Result<(), Finding> {
        match &mut self.gpu_results {
            Some(results) => results.push(writes),
            None => Err(Finding::internal("only a hybrid simulation is given a result of the GPU")),
        }
    }
}
