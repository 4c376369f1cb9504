//! Runs assembly on a device: a dispatch a cycle, in growing batches, with a look at the stamps after each batch.

use std::rc::Rc;

use warpscope_base::command::{Binding, Command, Dispatch, Groups, Resource};
use warpscope_base::driver::{Driver, Output, OutputData, Yield};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::invariant;
use warpscope_base::layout::Type;
use warpscope_base::machine::{Clock, Snapshot};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::observer::Observer;
use warpscope_base::reflection::{Slot, SlotKind};

use crate::assembly::Assembly;
use crate::config::{Config, cells};
use crate::scheduler::Control;
use crate::stops::StuckRun;
use crate::thread::Status;
use crate::translate::{ENTRY, GROUP_SIZE, wgsl};

// A buffer's id is its binding in cycle.wgsl.
const MEMORY: BufferId = BufferId(0);
const REGISTERS: BufferId = BufferId(1);
const THREADS: BufferId = BufferId(3);
const STAMPS: BufferId = BufferId(4);
const THREAD_WORDS: u32 = 4;

// A batch is as long as the run so far, within these, so that a short program wastes few dispatches and a long one
// few readbacks.
const LEAST_BATCH_CYCLES: u32 = 16;
const MOST_BATCH_CYCLES: u32 = 512;

pub struct GpuDriver {
    program: Rc<Assembly>,
    config: Rc<Config>,
    dispatch: Rc<Dispatch>,
    state: State,
}

#[derive(Clone, Default)]
struct State {
    dispatched: u32,
    batch_end: u32,
    cycles: u32,
    /// That of an instruction that used an address out of range.
    stray_pc: Option<i32>,
    phase: Phase,
}

#[derive(Clone, Default)]
enum Phase {
    #[default]
    New,
    Running,
    /// The threads' state will show where they are.
    Stuck {
        is_deadlock: bool,
    },
    Failed(Finding),
    Finished,
}

impl GpuDriver {
    /// `config` must have been read for this program.
    pub fn new(program: Rc<Assembly>, config: Rc<Config>) -> Self {
        let binding = |binding| Binding {
            slot: Slot { group: 0, binding, kind: SlotKind::Storage { writable: true } },
            resource: Resource::Buffer(BufferId(binding.into())),
        };
        let dispatch = Rc::new(Dispatch {
            shader: Rc::new(wgsl(&program, &config)),
            entry: ENTRY.into(),
            name: program.name.clone(),
            span: None,
            bindings: (0..=STAMPS.0 as u32).map(binding).collect(),
            groups: Groups::Direct([config.threads.div_ceil(GROUP_SIZE), 1, 1]),
            group_size: [GROUP_SIZE, 1, 1],
            threads: None,
            stream: 0,
            simulated_groups: 0,
            skip_groups_word: None,
            sharing: Default::default(),
            waits_for: Vec::new(),
        });
        Self { program, config, dispatch, state: State::default() }
    }

    fn create_buffers(&self, commands: &mut Vec<Command>) {
        let config = &self.config;
        let own = [
            ("threads", cells(config.threads * THREAD_WORDS)),
            ("stamps", cells(3 + 2 * (config.blocks() + 1))),
        ];
        for (id, (name, ty)) in (0..).zip(config.buffers().into_iter().chain(own)) {
            // WebGPU binds no empty buffer.
            let info = BufferInfo { name: name.into(), bytes: ty.size().max(4), ty, texture: None };
            commands.push(Command::Create { buffer: BufferId(id), info: Rc::new(info) });
        }
        for (buffer, words) in [(MEMORY, config.data.clone()), (REGISTERS, config.first_registers())] {
            if !words.is_empty() {
                commands.push(Command::Write { buffer, runs: vec![(0, words.into())], cause: None });
            }
        }
    }

    fn plan_batch(&mut self) {
        let done = self.state.dispatched;
        self.state.batch_end =
            (done + done.clamp(LEAST_BATCH_CYCLES, MOST_BATCH_CYCLES)).min(self.config.max_cycles);
        self.state.phase = Phase::Running;
    }

    fn read_stamps(&mut self, words: &[u32]) {
        // The last cycle in which a thread ran, the last that left one alive, and one more than a stray access's PC.
        let &[some_ran, some_lived, stray, ..] = words else {
            invariant::broken("the stamps are read whole");
            self.state.phase = Phase::Finished;
            return;
        };
        let done = self.state.dispatched;
        self.state.cycles = some_ran;
        self.state.stray_pc = stray.checked_sub(1).map(|pc| pc as i32);
        if some_lived < done {
            self.state.phase = Phase::Finished;
        } else if some_ran < done || done == self.config.max_cycles {
            self.state.phase = Phase::Stuck { is_deadlock: some_ran < done };
        } else {
            self.plan_batch();
        }
    }
}

/// From one thread's words in `threads` of cycle.wgsl.
fn control(words: &[u32]) -> Control {
    let statuses = [Status::Ready, Status::AtSync, Status::AtBlockSync, Status::Ended];
    Control { pc: words[0] as i32, status: statuses[words[2] as usize % 4], ..Control::default() }
}

impl Driver for GpuDriver {
    fn advance(&mut self, _: &mut Clock, _: &mut dyn Observer, commands: &mut Vec<Command>) -> Yield {
        if matches!(self.state.phase, Phase::New) {
            self.create_buffers(commands);
            self.plan_batch();
        }
        match &self.state.phase {
            Phase::New | Phase::Running if self.state.dispatched < self.state.batch_end => {
                self.state.dispatched += 1;
                commands.push(Command::Dispatch(self.dispatch.clone()));
                Yield::Dispatched
            }
            Phase::New | Phase::Running => Yield::Read { buffer: STAMPS, cause: None },
            Phase::Stuck { .. } => Yield::Read { buffer: THREADS, cause: None },
            Phase::Failed(finding) => Yield::Fault(finding.clone()),
            Phase::Finished => Yield::Idle,
        }
    }

    fn supply(&mut self, _: BufferId, words: Vec<u32>) {
        let Phase::Stuck { is_deadlock } = self.state.phase else { return self.read_stamps(&words) };
        let threads: Vec<Control> = words.chunks_exact(THREAD_WORDS as usize).map(control).collect();
        let run =
            StuckRun { program: &self.program, config: &self.config, threads: &threads, position: None };
        self.state.phase = Phase::Failed(if is_deadlock { run.deadlock() } else { run.cycle_limit() });
    }

    fn log(&self) -> &[String] {
        &[]
    }

    fn findings(&self) -> Vec<Finding> {
        let stray = |pc| {
            Finding::new(
                Kind::OutOfBounds,
                self.program.span(pc),
                "a thread used an address that is out of range",
            )
            .with_help("the simulator shows which thread and which address")
        };
        self.state.stray_pc.map(stray).into_iter().collect()
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        self.config.outputs(|index, ty: Type| match ty.size() / 4 {
            0 => OutputData::Host { ty, words: Vec::new().into() },
            words => OutputData::Device { ty, buffer: BufferId(index as u64), words: 0..words },
        })
    }

    fn cycles(&self) -> Option<u64> {
        Some(self.state.cycles.into())
    }

    fn snapshot(&mut self) -> Snapshot {
        Snapshot { state: Rc::new(self.state.clone()), bytes: size_of::<State>() }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        if let Some(state) = snapshot.own_state::<State>() {
            self.state = state.clone();
        }
    }
}
