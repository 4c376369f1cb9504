//! A driver and the simulated device together, as one [`Machine`].

use std::borrow::Cow;
use std::collections::VecDeque;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch};
use warpscope_base::driver::{Driver, Yield};
use warpscope_base::finding::Finding;
use warpscope_base::machine::{
    Clock, Frame, HOST, LaunchInfo, Machine, Pause, Region, RegionInfo, Schedule, Snapshot, ThreadState,
    ThreadStatus, Until, Variable,
};
use warpscope_base::memory::{BufferId, Memory, SavedMemory};
use warpscope_base::observer::{Lanes, Observer, Statement};
use warpscope_base::source::Span;
use warpscope_launch::recording::Actions;
use warpscope_simt::Launch;

use super::hybrid::{self, GpuResults};
use super::ledger::Ledger;
use super::{Checkpoint, Kernels};

pub(crate) struct Simulation {
    pub driver: Box<dyn Driver>,
    pub memory: Memory,
    pub(super) state: State,
    /// For a hybrid: what the GPU gave at each hand-over so far. It outlives a restore, so a replay is exact.
    pub(super) gpu_results: Option<GpuResults>,
    /// What it takes by itself, each when the one before is done.
    actions: Actions,
    kernels: Rc<Kernels>,
    schedule: Schedule,
}

/// All that a snapshot holds beside the driver and the memory.
#[derive(Clone, Default)]
pub(super) struct State {
    clock: Clock,
    pub ledger: Ledger,
    queue: VecDeque<Command>,
    launch: Option<(Launch, Rc<Dispatch>)>,
    /// What to do once the queue is empty.
    then: Then,
    /// A hybrid's commands for the GPU, gathered until something needs their result.
    pub for_gpu: Vec<Command>,
    pub hand_overs: usize,
    next_action: usize,
}

#[derive(Clone, Default)]
enum Then {
    #[default]
    Advance,
    /// The driver stopped before a statement.
    Stop,
    Supply(BufferId, Option<Span>),
    Finish,
    Fail(Finding),
}

impl Simulation {
    pub fn new(driver: Box<dyn Driver>, kernels: Rc<Kernels>, schedule: Schedule) -> Self {
        Self {
            driver,
            memory: Memory::default(),
            state: State::default(),
            gpu_results: None,
            actions: Actions::default(),
            kernels,
            schedule,
        }
    }

    pub fn hybrid(self) -> Self {
        Self { gpu_results: Some(GpuResults::default()), ..self }
    }

    /// Takes up a run from a checkpoint, whose buffers are `memory`.
    pub fn resume(&mut self, checkpoint: &Checkpoint, memory: Memory, clock: Clock) {
        self.driver.restore(&checkpoint.driver);
        self.memory = memory;
        self.state = State { clock, ledger: checkpoint.ledger.clone(), ..State::default() };
    }

    /// Makes the run go on with some actions, from the one with an index.
    pub fn go_on_with(&mut self, actions: Actions, first: usize) {
        (self.actions, self.state.next_action) = (actions, first);
    }

    /// As [`Machine::run`], but it also returns at the end of each dispatch, with that dispatch.
    pub fn run_dispatch(&mut self, until: Until, observer: &mut dyn Observer) -> Result<Rc<Dispatch>, Pause> {
        (self.state.clock.stop_position, self.state.clock.stop_steps) = (until.position, until.steps);
        loop {
            if let Some((launch, dispatch)) = &mut self.state.launch {
                return match launch.run(&mut self.memory, &mut self.state.clock, observer) {
                    Pause::Finished => {
                        let dispatch = dispatch.clone();
                        self.state.launch = None;
                        if self.gpu_results.is_some() {
                            self.state.for_gpu.extend(hybrid::rest_of(&dispatch));
                        }
                        Ok(dispatch)
                    }
                    pause => Err(pause),
                };
            }
            if self.needs_gpu_result() && !self.take_gpu_result(observer) {
                return Err(Pause::NeedsGpu);
            }
            match self.state.queue.pop_front() {
                Some(command) => {
                    if let Err(finding) = self.execute(command, observer) {
                        self.state.queue.clear();
                        self.state.then = Then::Fail(finding);
                    }
                }
                None => self.go_on(observer)?,
            }
        }
    }

    fn needs_gpu_result(&self) -> bool {
        !self.state.for_gpu.is_empty()
            && match self.state.queue.front() {
                Some(Command::Dispatch(dispatch)) => dispatch.simulated_groups > 0,
                Some(_) => false,
                None => !matches!(self.state.then, Then::Advance | Then::Stop),
            }
    }

    fn go_on(&mut self, observer: &mut dyn Observer) -> Result<(), Pause> {
        let state = &mut self.state;
        match std::mem::take(&mut state.then) {
            Then::Advance => {
                let mut commands = Vec::new();
                state.then = match self.driver.advance(&mut state.clock, observer, &mut commands) {
                    Yield::Idle => Then::Finish,
                    Yield::Dispatched => Then::Advance,
                    Yield::Read { buffer, cause } => Then::Supply(buffer, cause),
                    Yield::Paused => Then::Stop,
                    Yield::Fault(finding) => Then::Fail(finding),
                };
                state.queue.extend(commands);
                Ok(())
            }
            Then::Supply(buffer, cause) => {
                state.ledger.submitted();
                state.ledger.read(buffer, cause);
                let words = self.memory.buffers.get(&buffer).map_or(Vec::new(), |it| it.words.to_vec());
                if cause.is_some() {
                    observer.downloaded(
                        state.clock.position,
                        Region::Buffer(buffer),
                        0..words.len() as u32 * 4,
                    );
                }
                self.driver.supply(buffer, words);
                Ok(())
            }
            Then::Stop => Err(Pause::Stopped),
            Then::Finish => {
                state.ledger.submitted();
                let action = self.actions.get(state.next_action).ok_or(Pause::Finished)?;
                state.next_action += 1;
                state.then = self.driver.act(&action).map_or_else(Then::Fail, |()| Then::Advance);
                Ok(())
            }
            Then::Fail(finding) => {
                state.then = Then::Fail(finding.clone());
                Err(Pause::Fault(finding))
            }
        }
    }

    fn execute(&mut self, command: Command, observer: &mut dyn Observer) -> Result<(), Finding> {
        let state = &mut self.state;
        let place = (state.ledger.stats.dispatches, state.clock.position);
        state.ledger.record(&command)?;
        if state.ledger.is_batch_full() {
            state.ledger.submitted();
        }
        match command {
            Command::Dispatch(dispatch) if self.gpu_results.is_none() || dispatch.simulated_groups > 0 => {
                let mut launch = self.kernels.launch(&dispatch, place, self.schedule, &self.memory)?;
                if self.gpu_results.is_some() && hybrid::rest_of(&dispatch).is_some() {
                    launch.limit_groups(dispatch.simulated_groups.into());
                }
                state.launch = Some((launch, dispatch));
            }
            Command::Dispatch(_) => state.for_gpu.push(command),
            _ if !state.for_gpu.is_empty() => state.for_gpu.push(command),
            _ => apply(&mut self.memory, command, state.clock.position, observer),
        }
        Ok(())
    }

    fn current(&self) -> Option<&Launch> {
        self.state.launch.as_ref().map(|(launch, _)| launch)
    }
}

/// Does any command but a dispatch. Words outside a buffer are dropped.
pub(super) fn apply(memory: &mut Memory, command: Command, position: u64, observer: &mut dyn Observer) {
    let write = |memory: &mut Memory, id, start: u32, words: &[u32]| {
        let range = start as usize..start as usize + words.len();
        if let Some(buffer) = memory.buffers.get_mut(&id).filter(|buffer| range.end <= buffer.words.len()) {
            buffer.words.range_mut(range).copy_from_slice(words);
        }
    };
    match command {
        Command::Create { buffer, info } => memory.create(buffer, info),
        Command::Write { buffer, runs, cause } => {
            // By value, so that each run is freed as soon as it is copied.
            for (start, words) in runs {
                write(memory, buffer, start, &words);
                observer.uploaded(
                    position,
                    Region::Buffer(buffer),
                    start * 4..(start + words.len() as u32) * 4,
                    cause,
                );
            }
        }
        Command::Copy { from, from_offset, to, to_offset, length } => {
            if let Some(source) = memory.buffers.remove(&from) {
                let words = source.words.get(from_offset as usize..).and_then(|it| it.get(..length as usize));
                write(memory, to, to_offset, words.unwrap_or(&[]));
                memory.buffers.insert(from, source);
            }
        }
        Command::Free(buffer) => drop(memory.buffers.remove(&buffer)),
        Command::Dispatch(_) => {}
    }
}

type Saved = (State, Snapshot, SavedMemory);

impl Machine for Simulation {
    fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause {
        loop {
            if let Err(pause) = self.run_dispatch(until, observer) {
                return pause;
            }
        }
    }

    fn clock(&self) -> Clock {
        self.state.clock
    }

    fn snapshot(&mut self) -> Snapshot {
        let saved: Saved = (self.state.clone(), self.driver.snapshot(), self.memory.save());
        let queued = (self.state.for_gpu.len() + self.state.ledger.transfers.len()) * 64;
        let bytes = size_of::<Saved>()
            + queued
            + self.current().map_or(0, Launch::bytes)
            + saved.1.bytes
            + saved.2.overhead();
        Snapshot { state: Rc::new(saved), bytes }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        if let Some((state, driver, memory)) = snapshot.state.downcast_ref::<Saved>() {
            self.state = state.clone();
            self.driver.restore(driver);
            self.memory.restore(memory);
        }
    }

    fn next(&self) -> Option<Statement> {
        let position = self.state.clock.position;
        if let Some(launch) = self.current() {
            return launch.next(position);
        }
        let stack = self.driver.stack();
        let (span, depth) = (stack.first()?.span, stack.len() as u32 - 1);
        Some(Statement { position, span, lanes: Lanes::HOST, alive: 1, depth, is_barrier: false })
    }

    fn launch(&self) -> Option<Rc<LaunchInfo>> {
        self.current().map(Launch::info)
    }

    fn thread(&self, thread: u64) -> ThreadState {
        match self.current() {
            Some(launch) if thread != HOST => launch.thread(thread),
            launch => {
                let span = self.stack(thread).first().map(|frame| frame.span);
                let status = match (span, launch) {
                    (None, _) => ThreadStatus::Done,
                    (_, Some(_)) => ThreadStatus::Ready,
                    (_, None) => ThreadStatus::Running,
                };
                ThreadState { status, span }
            }
        }
    }

    fn stack(&self, thread: u64) -> Vec<Frame> {
        if thread == HOST {
            self.driver.stack()
        } else {
            self.current().map_or(Vec::new(), |it| it.stack(thread))
        }
    }

    fn globals(&self, thread: u64) -> Vec<Variable> {
        let mut variables = self
            .current()
            .filter(|_| thread != HOST)
            .map_or(Vec::new(), |it| it.globals(thread, &self.memory));
        let mut fields = self.driver.globals(&self.memory);
        fields.retain(|field| variables.iter().all(|it| it.name != field.name));
        variables.extend(fields);
        variables
    }

    fn regions(&self) -> Vec<RegionInfo> {
        let mut regions = self.launch().map_or(Vec::new(), |launch| launch.regions.clone());
        // A kernel's expressions must not find the locals of the method that launched it.
        regions.extend(self.driver.arrays(self.current().is_none()));
        for (id, buffer) in &self.memory.buffers {
            let (region, info) = (Region::Buffer(*id), &buffer.info);
            if regions.iter().all(|it| it.region != region) {
                let (name, ty) = (info.name.clone(), info.ty.sized(info.bytes));
                regions.push(RegionInfo {
                    region,
                    name,
                    ty,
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
            Region::Buffer(id) => self.memory.buffers.get(&id).map(|buffer| &*buffer.words),
            Region::Shared(index) => self.current()?.shared(index, group),
        }
    }

    fn read_latest(&self, region: Region, group: u64) -> Option<Cow<'_, [u32]>> {
        let Region::Buffer(buffer) = region else { return self.read(region, group).map(Cow::Borrowed) };
        let launch = self.launch();
        if let Some(packed) =
            launch.iter().flat_map(|launch| &launch.packed).find(|packed| packed.buffer == buffer)
        {
            let words = packed.offset as usize / 4..(packed.offset + packed.bytes) as usize / 4;
            return Some(self.read(Region::Buffer(packed.pack), group)?.get(words)?.into());
        }
        self.driver.read_latest(buffer, self.read(region, group))
    }

    fn frame(&self) -> Option<u32> {
        self.driver.frame()
    }

    fn log(&self) -> &[String] {
        self.driver.log()
    }
}
