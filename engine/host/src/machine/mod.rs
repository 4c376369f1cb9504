//! The host machine: a script's CPU side, as a [`Driver`].
//!
//! An operation that needs the device's copy of an array yields before it has any effect, and runs again once the
//! words have come.

mod announce;
mod binding;
mod builtins;
mod datum;
mod exceptions;
mod host_calls;
mod inspect;
mod interpret;
mod launch;
mod named;
mod output;
mod pools;
mod printer;
mod reach;
mod readback;
mod streams;
mod tasks;
mod time;
mod views;

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::action::Action;
use warpscope_base::command::{Command, Sharing};
use warpscope_base::driver::{Driver, Fate, InputFile, Output, Yield};
use warpscope_base::file_bytes::FileBytes;
use warpscope_base::finding::{Finding, Findings, Kind};
use warpscope_base::json_text::JsonText;
use warpscope_base::limits::MEMORY_BYTES;
use warpscope_base::log::LogMeter;
use warpscope_base::machine::{Clock, Frame, RegionInfo, Snapshot, Variable};
use warpscope_base::memory::{BufferId, BufferInfo, Memory};
use warpscope_base::observer::Observer;
use warpscope_base::source::{DataFile, Span};
use warpscope_base::value::Value;
use warpscope_base::words;
use warpscope_script::ir::{FunctionId, GlobalId, Type};

use self::announce::Touched;
use self::binding::Scratch;
use self::exceptions::Thrown;
use self::pools::{KnownViews, Pools};
pub use self::printer::{Detail, DeviceWords, FieldJson};
use self::streams::Streams;
use self::tasks::Task;
use self::time::Time;
use crate::World;
use crate::array::Array;
use crate::compiled::Compiled;
use crate::heap::{Heap, SavedHeap};

/// Lines of log that a snapshot copies at most.
const LOG_CHUNK: usize = 256;
/// Words that a built-in may work through within its statement's one step.
const FREE_WORDS: usize = 64;
/// Words that count as a step where a whole array is made or moved, which is far quicker than a loop over it.
const MOVED_WORDS_A_STEP: usize = 64;

#[derive(Clone, Copy)]
struct Call {
    function: FunctionId,
    /// The address of its frame.
    frame: usize,
    /// The operation that it stands at: in a caller, the call.
    at: usize,
}

/// All that a snapshot copies outright.
#[derive(Clone, Default)]
struct State {
    memory: Vec<u32>,
    calls: Vec<Call>,
    tasks: VecDeque<Task>,
    is_started: bool,
    /// The expression of an attribute that is being evaluated.
    evaluating: Option<FunctionId>,
    /// What each such expression last gave.
    conditions: BTreeMap<FunctionId, u32>,
    /// The frame whose `Update` is the task in progress.
    frame: Option<u32>,
    frames_queued: u32,
    /// How long those last together.
    ticks_queued: u64,
    scratch: BTreeMap<Scratch, (BufferId, Rc<BufferInfo>)>,
    /// The buffers of shapes from the latest task that rendered any.
    scene: Vec<BufferId>,
    /// `Render`s since the task began.
    renders: usize,
    /// Downloads since the task began, by their cause.
    downloads: BTreeMap<Span, u64>,
    /// The handle of the array that was asked for.
    awaited: u32,
    /// Arrays to read back before anything else, each with the cause if that counts as a download.
    wanted: Vec<(u32, Option<Span>)>,
    pools: Pools,
    streams: Streams,
    /// A dispatch has been issued since the script last read the time.
    may_be_busy: bool,
    time: Time,
    thrown: Option<Thrown>,
    /// What `Console.Write` has written since the last end of a line.
    open_line: String,
    written_files: BTreeMap<String, FileBytes>,
    /// A kernel that can fail an assertion has run since the device's log was read. That can wait for a readback.
    log_may_hold_failures: bool,
    /// So has a kernel that prints. That is read at once.
    log_holds_lines: bool,
    /// The log's whole chunks, which snapshots share.
    log_chunks: Vec<Rc<[String]>>,
    log_meter: LogMeter,
    /// The fields that were last set from a file, each with the array that it became.
    files: BTreeMap<GlobalId, (Rc<InputFile>, BufferId)>,
    findings: Findings,
    fault: Option<Finding>,
    /// Commands that have not been handed over yet.
    commands: Vec<Command>,
}

struct Saved {
    state: State,
    heap: SavedHeap,
    log_tail: Vec<String>,
}

/// Its methods queue work, which [`Driver::advance`] does in order. [`Host::new`] queues the field initialisers.
pub struct Host {
    compiled: Rc<Compiled>,
    state: State,
    heap: Heap,
    log: Vec<String>,
    /// See [`Self::simulate`].
    simulated: BTreeMap<String, u32>,
    world: Option<Rc<dyn World>>,
    known_views: BTreeMap<FunctionId, KnownViews>,
    last_sharing: BTreeMap<FunctionId, Arc<Sharing>>,
    touched: Vec<Touched>,
    /// Those of the operation in progress, beyond its statement's own.
    extra_steps: u64,
}

/// Why an operation did not complete.
type Interruption = Yield;

fn fault(kind: Kind, span: Span, message: String, help: &str) -> Interruption {
    Yield::Fault(Finding::new(kind, span, message).with_help(help))
}

impl Host {
    pub fn new(compiled: Rc<Compiled>) -> Self {
        let mut heap = Heap::default();
        let field_words = compiled.kernels.fields_layout().size() / 4;
        heap.add_array(Array::new(Type::Void, [1; 3], field_words, true));
        for text in &compiled.code.texts {
            heap.add_text(text.clone());
        }
        let tasks = [Task::Call(compiled.program.initialise)].into();
        let state = State { memory: compiled.code.statics.clone(), tasks, ..State::default() };
        Self {
            compiled,
            state,
            heap,
            log: Vec::new(),
            simulated: BTreeMap::new(),
            world: None,
            known_views: BTreeMap::new(),
            last_sharing: BTreeMap::new(),
            touched: Vec::new(),
            extra_steps: 0,
        }
    }

    pub fn compiled(&self) -> &Rc<Compiled> {
        &self.compiled
    }

    /// Kernels to run on the simulator, each with how many of its first groups.
    pub fn simulate(&mut self, kernels: &[(String, u32)]) {
        self.simulated = kernels.iter().cloned().collect();
    }

    /// Without one, it has no files to read and no clock.
    pub fn set_world(&mut self, world: Rc<dyn World>) {
        self.world = Some(world);
    }

    /// Of its arrays and strings.
    pub fn heap_bytes(&self) -> u64 {
        self.heap.bytes()
    }

    /// The buffers of shapes from the latest call that rendered any.
    pub fn scene(&self) -> Vec<BufferId> {
        self.state.scene.clone()
    }

    /// Goes on with the call in progress, and then with the queued tasks.
    fn work(&mut self, clock: &mut Clock, observer: &mut dyn Observer) -> Result<(), Interruption> {
        if let Some(finding) = &self.state.fault {
            return Err(Yield::Fault(finding.clone()));
        }
        if self.state.log_holds_lines {
            self.drain_log()?;
        }
        loop {
            self.fetch_wanted()?;
            if !self.state.calls.is_empty() {
                self.interpret(clock, observer)?;
            }
            let statics = self.compiled.code.statics.len();
            if let Some(function) = self.state.evaluating.take() {
                // The outermost frame lies just after the statics, and starts with its result.
                self.state.conditions.insert(function, self.state.memory[statics]);
            }
            self.state.memory.truncate(statics);
            let Some(task) = self.state.tasks.pop_front() else { break };
            self.begin(task, clock, observer)?;
        }
        self.drain_log()?;
        if self.heap.has_grown() {
            self.collect();
        }
        Ok(())
    }

    /// A built-in counts as the loop that it stands for, so that a limit on steps bounds its time too.
    fn count_looped(&mut self, words: usize) {
        self.extra_steps += words.saturating_sub(FREE_WORDS) as u64;
    }

    fn count_moved(&mut self, words: usize) {
        self.extra_steps += (words / MOVED_WORDS_A_STEP) as u64;
    }

    fn end_open_line(&mut self) {
        if !self.state.open_line.is_empty() {
            self.log.extend(self.state.log_meter.admit(&std::mem::take(&mut self.state.open_line)));
        }
    }

    fn collect(&mut self) {
        let pools: Vec<u32> = self.state.pools.handles().collect();
        self.state
            .commands
            .extend(self.heap.collect(&[&self.state.memory, &pools]).into_iter().map(Command::Free));
    }

    /// Call before making an object, while every handle in use lies in memory.
    fn make_room(&mut self, bytes: u64, span: Span) -> Result<(), Interruption> {
        let is_too_much = |heap: &Heap| heap.bytes().saturating_add(bytes) > MEMORY_BYTES;
        if is_too_much(&self.heap) || self.heap.is_due_for_collection(bytes) {
            self.collect();
        }
        if !is_too_much(&self.heap) {
            return Ok(());
        }
        let [more, used, limit] = [bytes, self.heap.bytes(), MEMORY_BYTES].map(words::bytes);
        let message =
            format!("this needs {more} of memory beside the {used} in use, and the limit is {limit}");
        Err(fault(Kind::Limit, span, message, "use smaller arrays, or set those no longer needed to `null`"))
    }
}

impl Driver for Host {
    fn advance(
        &mut self,
        clock: &mut Clock,
        observer: &mut dyn Observer,
        commands: &mut Vec<Command>,
    ) -> Yield {
        self.state.time.resume(clock);
        let reason = self.work(clock, observer).err().unwrap_or(Yield::Idle);
        self.state.time.suspend(clock, &self.state.commands);
        if let Yield::Fault(finding) = &reason {
            self.state.fault = Some(finding.clone());
        }
        if matches!(reason, Yield::Idle | Yield::Fault(_)) {
            self.end_open_line();
            self.settle();
        }
        commands.append(&mut self.state.commands);
        reason
    }

    fn supply(&mut self, buffer: BufferId, words: Vec<u32>) {
        let is = |key: Scratch| self.state.scratch.get(&key).is_some_and(|(own, _)| *own == buffer);
        if is(Scratch::Log) {
            self.receive_log(buffer, &words);
        } else if !is(Scratch::Fence) {
            self.receive_array(buffer, words);
        }
    }

    fn act(&mut self, action: &Action) -> Result<(), Finding> {
        match action {
            Action::Set { path, value } => self.set(path, JsonText::of_valid(&value.to_string())),
            Action::SetWord { path, word, bits } => self.set_words(path, *word, vec![*bits]),
            Action::Load { path, file } => self.load(path, file),
            Action::Call(path) => self.call(path),
            Action::Frame(frame) => {
                self.play_frame(*frame);
                Ok(())
            }
        }
    }

    fn frames_queued(&self) -> u32 {
        self.state.frames_queued
    }

    fn log(&self) -> &[String] {
        &self.log
    }

    fn findings(&self) -> Vec<Finding> {
        self.state.findings.list().to_vec()
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for id in self.state.files.keys() {
            let Some(file) = self.input_file(*id) else { continue };
            notes.extend(file.notes);
            if file.fate == Fate::Replaced {
                let path = &self.compiled.program[*id].path;
                notes.push(format!(
                    "`{path}` no longer holds `{}`: the program gave it another array.",
                    file.name
                ));
            }
        }
        notes
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        self.visible_globals().map(|id| self.output(id)).collect()
    }

    fn output_named(&self, name: &str) -> Option<Output<'_>> {
        Some(self.output(self.visible_global(name)?))
    }

    fn stack(&self, device: &Memory) -> Vec<Frame> {
        self.frames(device)
    }

    fn referent(&self, handle: u32, device: &Memory) -> Option<Value> {
        Some(self.value_of_handle(handle, device))
    }

    fn globals(&self, device: &Memory) -> Vec<Variable> {
        self.field_values(device)
    }

    fn arrays(&self, with_locals: bool) -> Vec<RegionInfo> {
        self.named_arrays(with_locals)
    }

    fn read_latest<'a>(&'a self, buffer: BufferId, device: &'a Memory) -> Option<Cow<'a, [u32]>> {
        match self.heap.array_with_id(buffer) {
            Some(array) => Some(array.latest(array.on_device(device))),
            None => Some(Cow::Borrowed(&device.buffers.get(&buffer)?.words)),
        }
    }

    fn files(&self) -> Vec<DataFile> {
        self.state
            .written_files
            .iter()
            .map(|(name, bytes)| DataFile { name: name.clone(), bytes: bytes.clone() })
            .collect()
    }

    fn frame(&self) -> Option<u32> {
        self.state.frame
    }

    fn snapshot(&mut self) -> Snapshot {
        let chunks = self.log[self.state.log_chunks.len() * LOG_CHUNK..].chunks_exact(LOG_CHUNK);
        let log_tail = chunks.remainder().to_vec();
        self.state.log_chunks.extend(chunks.map(Rc::from));
        let saved = Saved { state: self.state.clone(), heap: self.heap.save(), log_tail };
        let log_bytes: usize = saved.log_tail.iter().map(|line| size_of::<String>() + line.len()).sum();
        let bytes = size_of_val(&saved.state.memory[..])
            + size_of_val(&saved.state.calls[..])
            + saved.heap.bytes()
            + log_bytes;
        Snapshot { state: Rc::new(saved), bytes }
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        let Some(saved) = snapshot.own_state::<Saved>() else { return };
        // The chunks that both share are in the log already.
        let chunks = &saved.state.log_chunks;
        let kept = chunks.iter().zip(&self.state.log_chunks).take_while(|(a, b)| Rc::ptr_eq(a, b)).count();
        self.log.truncate(kept * LOG_CHUNK);
        self.log.extend(chunks[kept..].iter().flat_map(|chunk| chunk.iter()).chain(&saved.log_tail).cloned());
        self.state = saved.state.clone();
        self.heap.restore(&saved.heap);
    }
}
