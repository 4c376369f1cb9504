//! The simulator for assembly. A turn is one instruction of one thread.

use std::borrow::Cow;
use std::rc::Rc;

use warpscope_base::driver::{Output, OutputData, StandaloneMachine};
use warpscope_base::layout::Scalar;
use warpscope_base::machine::{
    Clock, Frame, LaunchInfo, Machine, Pause, Region, RegionInfo, Snapshot, ThreadState, ThreadStatus, Until,
    Variable,
};
use warpscope_base::memory::{SavedWords, Words};
use warpscope_base::observer::{Lanes, Observer, Statement};
use warpscope_base::value::Value;

use crate::assembly::{Assembly, Instruction};
use crate::config::{Config, cells};
use crate::instructions::{Shape, execute};
use crate::scheduler::{Control, Scheduler};
use crate::stops::StuckRun;
use crate::thread::{Flow, MEMORY, REGISTER_WINDOW, SHARED, Status, Storage, Thread};

/// Its launch, registers and shared memory stay readable after the end.
pub struct TinyGpu {
    program: Rc<Assembly>,
    config: Rc<Config>,
    info: Rc<LaunchInfo>,
    storage: Storage,
    /// One thread's after another's, and then padding for the last one's window.
    registers: Words,
    progress: Progress,
}

#[derive(Clone)]
struct Progress {
    scheduler: Scheduler,
    position: u64,
    has_begun: bool,
    ending: Option<Pause>,
}

struct Saved {
    memory: SavedWords,
    registers: SavedWords,
    shared: SavedWords,
    progress: Progress,
}

impl TinyGpu {
    /// `config` must have been read for this program.
    pub fn new(program: Rc<Assembly>, config: Rc<Config>) -> Self {
        let mut memory = Words::zeroed(config.memory as usize);
        memory.range_mut(0..config.data.len()).copy_from_slice(&config.data);
        let shared = Words::zeroed((config.shared * config.blocks()) as usize);
        let mut registers = config.first_registers();
        registers.extend([0; REGISTER_WINDOW]);
        Self {
            info: Rc::new(launch_info(&program, &config)),
            storage: Storage { memory, shared, shared_cells: config.shared, block_size: config.block_size() },
            registers: registers.into(),
            progress: Progress {
                scheduler: Scheduler::new(&config),
                position: 0,
                has_begun: false,
                ending: None,
            },
            program,
            config,
        }
    }

    /// Runs threads until the cycle is over, or one is stopped before a statement.
    fn run_cycle<const WATCHED: bool>(&mut self, stop: u64, observer: &mut dyn Observer) {
        let instructions = &self.program.instructions[..];
        let storage = &mut self.storage;
        let width = self.config.registers as usize;
        let (all_registers, _) = self.registers.words_and_dirty_flags();
        let Progress { scheduler, position, .. } = &mut self.progress;
        *position = scheduler.serve(*position, observer, |id, control, position, observer| {
            let registers = all_registers[id as usize * width..].first_chunk_mut()?;
            let Control { pc, flags, .. } = *control;
            let mut thread = Thread::<WATCHED> {
                id,
                pc,
                flags,
                position: *position,
                registers,
                storage,
                instructions,
                observer,
            };
            let status = run_thread::<WATCHED>(&mut thread, stop);
            control.pc = thread.pc;
            control.flags = thread.flags;
            *position = thread.position;
            status
        });
    }

    fn announce_start(&self, observer: &mut dyn Observer) {
        if !self.config.data.is_empty() {
            observer.uploaded(0, MEMORY, 0..self.config.data.len() as u32 * 4, None);
        }
        observer.launch_began(&self.info);
        for block in 0..self.config.blocks() {
            observer.group_began(0, block.into());
        }
    }

    fn end_cycle(&mut self, observer: &mut dyn Observer) {
        let Progress { scheduler, position, ending, .. } = &mut self.progress;
        scheduler.end_cycle(&self.program, *position, observer);

        let stuck = StuckRun {
            program: &self.program,
            config: &self.config,
            threads: &scheduler.threads,
            position: Some(*position),
        };
        if !scheduler.has_live_threads() {
            observer.launch_ended(*position);
            *ending = Some(Pause::Finished);
        } else if scheduler.current().is_none() {
            *ending = Some(Pause::Fault(stuck.deadlock()));
        } else if scheduler.cycles >= self.config.max_cycles.into() {
            *ending = Some(Pause::Fault(stuck.cycle_limit()));
        }
    }

    fn control(&self, thread: u64) -> Option<&Control> {
        self.progress.scheduler.threads.get(usize::try_from(thread).ok()?)
    }
}

/// One thread's part of a cycle. `None` if it was stopped before the end of that.
#[inline(always)]
fn run_thread<const WATCHED: bool>(thread: &mut Thread<WATCHED>, stop: u64) -> Option<Status> {
    let Some(ahead) = thread.instructions.get(thread.pc as u32 as usize..) else {
        return Some(Status::Ended);
    };
    for instruction in ahead {
        if thread.position >= stop {
            return None;
        }
        if WATCHED
            && thread.observer.statement(&statement(thread.id, thread.position, instruction)).is_break()
        {
            return None;
        }
        let flow = execute(thread, instruction);
        thread.position += 1;
        match flow {
            Flow::Next => thread.pc += 1,
            Flow::Jump(target) => {
                thread.pc = target;
                return Some(Status::Ready);
            }
            Flow::Leave(status) => return Some(status),
        }
    }
    Some(Status::Ended)
}

fn statement(thread: u32, position: u64, instruction: &Instruction) -> Statement {
    Statement {
        position,
        span: instruction.span,
        lanes: Lanes::one(thread.into()),
        alive: 1,
        depth: 0,
        is_barrier: instruction.opcode.definition().shape == Shape::Waits,
    }
}

fn launch_info(program: &Assembly, config: &Config) -> LaunchInfo {
    let region = |(region, name, count): (Region, &str, u32)| RegionInfo {
        region,
        name: name.into(),
        ty: cells(count),
        bytes: count * 4,
        writable: true,
        texture: None,
    };
    let regions = [(MEMORY, "memory", config.memory), (SHARED, "shared", config.shared)];
    LaunchInfo {
        index: 0,
        name: program.name.clone(),
        start: 0,
        span: None,
        groups: [config.blocks(), 1, 1],
        group_size: [config.block_size(), 1, 1],
        threads: None,
        warp_size: 1,
        resident_groups: config.blocks().max(1),
        stream: 0,
        uses_subgroups: false,
        sharing: Default::default(),
        waits_for: Vec::new(),
        regions: regions.into_iter().filter(|(_, _, count)| *count > 0).map(region).collect(),
    }
}

impl StandaloneMachine for TinyGpu {
    /// `memory`, `registers` and `shared`.
    fn outputs(&self) -> Vec<Output<'_>> {
        let registers = &self.registers[..self.registers.len() - REGISTER_WINDOW];
        let words = [&self.storage.memory, registers, &self.storage.shared];
        self.config.outputs(|index, ty| OutputData::Host { ty, words: Cow::Borrowed(words[index]) })
    }
}

impl Machine for TinyGpu {
    fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause {
        if !self.progress.has_begun {
            self.progress.has_begun = true;
            self.announce_start(observer);
        }
        // Cheaper than marking each write; a page that did not change is still shared when it is saved.
        let (_, dirty_registers) = self.registers.words_and_dirty_flags();
        dirty_registers.fill(true);

        // A turn is one thread's, so turns and steps are the same.
        let stop = until.position.min(until.steps);
        let interest = observer.interest();
        loop {
            if let Some(ending) = &self.progress.ending {
                return ending.clone();
            }
            if interest.statements || interest.accesses {
                self.run_cycle::<true>(stop, observer);
            } else {
                self.run_cycle::<false>(stop, observer);
            }
            if self.progress.scheduler.current().is_some() {
                return Pause::Stopped;
            }
            self.end_cycle(observer);
        }
    }

    fn clock(&self) -> Clock {
        Clock { position: self.progress.position, steps: self.progress.position, ..Clock::unlimited() }
    }

    fn snapshot(&mut self) -> Snapshot {
        let saved = Saved {
            memory: self.storage.memory.save(),
            registers: self.registers.save(),
            shared: self.storage.shared.save(),
            progress: self.progress.clone(),
        };
        let overhead = saved.memory.overhead() + saved.registers.overhead() + saved.shared.overhead();
        Snapshot { state: Rc::new(saved), bytes: self.progress.scheduler.bytes() + overhead }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        let Some(Saved { memory, registers, shared, progress }) = snapshot.own_state() else {
            return;
        };
        self.storage.memory.restore(memory);
        self.registers.restore(registers);
        self.storage.shared.restore(shared);
        self.progress = progress.clone();
    }

    fn next(&self) -> Option<Statement> {
        if self.progress.ending.is_some() {
            return None;
        }
        let thread = self.progress.scheduler.current()?;
        let instruction = self.program.at(self.control(thread.into())?.pc)?;
        Some(statement(thread, self.progress.position, instruction))
    }

    fn launch(&self) -> Option<Rc<LaunchInfo>> {
        Some(self.info.clone())
    }

    fn thread(&self, thread: u64) -> ThreadState {
        let Some(control) = self.control(thread) else {
            return ThreadState { status: ThreadStatus::NotStarted, span: None };
        };
        let status = match control.status {
            Status::Ready if self.next().is_some_and(|next| next.lanes.first == thread) => {
                ThreadStatus::Running
            }
            Status::Ready => ThreadStatus::Ready,
            Status::AtSync | Status::AtBlockSync => ThreadStatus::AtBarrier,
            Status::Ended => ThreadStatus::Done,
        };
        let span = if status == ThreadStatus::Done { None } else { self.program.span(control.pc) };
        ThreadState { status, span }
    }

    /// One frame, whose variables are `R0`, `R1`, ..., `PC` and `flags`.
    fn stack(&self, thread: u64) -> Vec<Frame> {
        let Some(control) = self.control(thread) else { return Vec::new() };
        let integer = |name, bits: u32| Variable { name, value: Value::Scalar(Scalar::I32, bits.into()) };
        let width = self.config.registers as usize;
        let registers = self.registers[thread as usize * width..][..width].iter().enumerate();
        let mut variables: Vec<_> =
            registers.map(|(index, bits)| integer(format!("R{index}"), *bits)).collect();
        variables.push(integer("PC".into(), control.pc as u32));
        let flags =
            Value::Number { text: control.flags.name().into(), number: f64::from(control.flags as u8) };
        variables.push(Variable { name: "flags".into(), value: flags });

        // A thread that has left the program is shown at its end, and an empty program has no place at all.
        let instruction = self.program.at(control.pc).or(self.program.instructions.last());
        let span = instruction.map(|instruction| instruction.span);
        vec![Frame { function: self.program.name.clone(), span: span.unwrap_or_default(), variables }]
    }

    fn globals(&self, _: u64) -> Vec<Variable> {
        Vec::new()
    }

    fn regions(&self) -> Vec<RegionInfo> {
        self.info.regions.clone()
    }

    fn read(&self, region: Region, group: u64) -> Option<&[u32]> {
        match region {
            MEMORY => Some(&self.storage.memory),
            SHARED if self.config.shared > 0 => {
                self.storage.shared.chunks(self.config.shared as usize).nth(usize::try_from(group).ok()?)
            }
            _ => None,
        }
    }

    fn log(&self) -> &[String] {
        &[]
    }

    fn groups_interleave(&self) -> bool {
        true
    }

    fn has_registers(&self) -> bool {
        true
    }

    fn cycles(&self) -> Option<u64> {
        Some(self.progress.scheduler.cycles)
    }
}
