//! The simulated device: buffers, and a queue of commands that anybody can push to.
//!
//! Commands take effect in order. The device does not validate them as WebGPU would: a write or a copy that does not
//! fit its buffers is dropped. Knows no driver, and nothing of where its commands come from.

use std::collections::VecDeque;
use std::rc::Rc;

use warpscope_base::command::{Command, Dispatch, Groups};
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Pause, Region, Schedule, Until};
use warpscope_base::memory::{BufferId, Memory};
use warpscope_base::observer::{Copied, Observer};
use warpscope_base::source::Span;
use warpscope_simt::Launch;

use crate::kernels::Kernels;
use crate::ledger::Ledger;
use crate::texel_copy;

/// [`push`](Self::push) commands, [`run`](Self::run) them, and [`read`](Self::read) the buffers.
pub struct SimulatedDevice {
    pub(crate) memory: Memory,
    pub(crate) state: DeviceState,
    kernels: Rc<Kernels>,
    pub(crate) schedule: Schedule,
}

/// All of a device that changes, beside its memory, which is saved page by page.
#[derive(Clone, Default)]
pub(crate) struct DeviceState {
    pub clock: Clock,
    pub ledger: Ledger,
    pub queue: VecDeque<Command>,
    running: Option<Running>,
}

/// The dispatch in progress.
#[derive(Clone)]
struct Running {
    dispatch: Rc<Dispatch>,
    launch: Launch,
}

impl SimulatedDevice {
    pub fn new(schedule: Schedule) -> Self {
        Self::with_kernels(schedule, Rc::default())
    }

    /// Devices that share their `kernels` compile each shader once between them.
    pub fn with_kernels(schedule: Schedule, kernels: Rc<Kernels>) -> Self {
        Self { memory: Memory::default(), state: DeviceState::default(), kernels, schedule }
    }

    /// Queues a command. Nothing happens until the device is run.
    pub fn push(&mut self, command: Command) {
        self.state.queue.push_back(command);
    }

    /// Works through the queue, and returns [`Pause::Finished`] once it is empty. After [`Pause::Stopped`], run it
    /// again to go on. A fault drops the command and the rest of the queue, and the device takes new ones.
    pub fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause {
        self.state.clock.stop_at(until);
        let pause = self.run_queue(observer);
        if matches!(pause, Pause::Fault(_)) {
            self.state.running = None;
            self.state.queue.clear();
        }
        pause
    }

    /// A buffer's words as they are now, without what is still queued.
    pub fn read(&self, buffer: BufferId) -> Option<&[u32]> {
        self.memory.buffers.get(&buffer).map(|buffer| &*buffer.words)
    }

    /// Drops the dispatch in progress and the queue. Gives the statement that would have run next.
    pub fn abandon(&mut self) -> Option<Span> {
        self.state.queue.clear();
        let running = self.state.running.take()?;
        Some(running.launch.next(self.state.clock.position)?.span)
    }

    /// For the dispatches that start from now on.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.schedule = schedule;
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// To save and restore the contents of buffers. Only commands may create and free them.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    pub fn clock(&self) -> Clock {
        self.state.clock
    }

    pub fn ledger(&self) -> &Ledger {
        &self.state.ledger
    }

    fn run_queue(&mut self, observer: &mut dyn Observer) -> Pause {
        loop {
            if let Err(pause) = self.finish_dispatch(observer) {
                return pause;
            }
            let Some(command) = self.state.queue.pop_front() else {
                self.state.ledger.record_submit();
                return Pause::Finished;
            };
            if let Err(finding) = self.execute(command, observer) {
                return Pause::Fault(finding);
            }
        }
    }
}

/// The steps of [`SimulatedDevice::run`], for the runs that have work of their own to do between them.
impl SimulatedDevice {
    /// Does a command. A dispatch is only started.
    pub(crate) fn execute(&mut self, command: Command, observer: &mut dyn Observer) -> Result<(), Finding> {
        let launches_before = self.state.ledger.dispatches;
        self.record(&command)?;
        match command {
            Command::Dispatch(dispatch) => self.start_dispatch(dispatch, launches_before),
            command => {
                self.apply(command, observer);
                Ok(())
            }
        }
    }

    /// Enters a command in the ledger, and ends a submit where the GPU would get one.
    pub(crate) fn record(&mut self, command: &Command) -> Result<(), Finding> {
        let ledger = &mut self.state.ledger;
        ledger.record(command)?;
        if ledger.is_batch_full() {
            ledger.record_submit();
        }
        Ok(())
    }

    /// `index` is the number of launches before it in its run, on either device.
    pub(crate) fn start_dispatch(&mut self, dispatch: Rc<Dispatch>, index: u64) -> Result<(), Finding> {
        let kernel = self.kernels.get(&dispatch.shader, &dispatch.entry)?;
        let groups = self.group_counts(dispatch.groups);
        let start = self.state.clock.position;
        let launch = Launch::new(kernel, &dispatch, groups, index, start, self.schedule, &self.memory)?;
        self.state.running = Some(Running { dispatch, launch });
        Ok(())
    }

    /// Makes the dispatch that was just started end after its first groups.
    pub(crate) fn limit_groups(&mut self, count: u32) {
        if let Some(running) = &mut self.state.running {
            running.launch.limit_groups(count.into());
        }
    }

    /// Runs the dispatch in progress, if there is one, and gives it once it has ended. One that faults stays in
    /// progress, to be inspected.
    pub(crate) fn finish_dispatch(
        &mut self,
        observer: &mut dyn Observer,
    ) -> Result<Option<Rc<Dispatch>>, Pause> {
        let Some(running) = &mut self.state.running else { return Ok(None) };
        match running.launch.run(&mut self.memory, &mut self.state.clock, observer) {
            Pause::Finished => Ok(self.state.running.take().map(|running| running.dispatch)),
            pause => Err(pause),
        }
    }

    /// The dispatch in progress.
    pub(crate) fn launch(&self) -> Option<&Launch> {
        self.state.running.as_ref().map(|running| &running.launch)
    }

    /// Does any command but a dispatch, to the memory alone.
    pub(crate) fn apply(&mut self, command: Command, observer: &mut dyn Observer) {
        let position = self.state.clock.position;
        match command {
            Command::Create { buffer, info } => self.memory.create(buffer, info),
            Command::Write { buffer, runs, cause } => {
                // By value, so that each run is freed as soon as it is copied.
                for (start, words) in runs {
                    if self.write(buffer, start, &words) {
                        let bytes = start * 4..(start + words.len() as u32) * 4;
                        observer.uploaded(position, Region::Buffer(buffer), bytes, cause);
                    }
                }
            }
            Command::Copy { from, from_offset, to, to_offset, length, cause } => {
                if self.copy(from, from_offset, to, to_offset, length)
                    && let Some(cause) = cause
                {
                    let from = Some((Region::Buffer(from), from_offset * 4));
                    let bytes = to_offset * 4..(to_offset + length) * 4;
                    observer.copied(&Copied { position, cause, from, to: Region::Buffer(to), bytes });
                }
            }
            Command::Clear { buffer, offset, length, cause } => {
                let Some(words) = self.words_mut(buffer, offset, length as usize) else { return };
                words.fill(0);
                if let Some(cause) = cause {
                    let bytes = offset * 4..(offset + length) * 4;
                    observer.copied(&Copied {
                        position,
                        cause,
                        from: None,
                        to: Region::Buffer(buffer),
                        bytes,
                    });
                }
            }
            Command::CopyTexels(copy) => {
                texel_copy::apply(&copy, &mut self.memory, position, observer);
            }
            Command::Free(buffer) => {
                self.memory.buffers.remove(&buffer);
            }
            Command::Dispatch(_) => {}
        }
    }

    /// Whether the words fitted both buffers, and so were copied.
    fn copy(&mut self, from: BufferId, from_offset: u32, to: BufferId, to_offset: u32, length: u32) -> bool {
        // The source leaves the map meanwhile, so that the target can be borrowed beside it.
        let Some(source) = self.memory.buffers.remove(&from) else { return false };
        let words = source.words.get(from_offset as usize..).and_then(|rest| rest.get(..length as usize));
        let fits = words.is_some_and(|words| self.write(to, to_offset, words));
        self.memory.buffers.insert(from, source);
        fits
    }

    /// Whether the words fitted the buffer, and so were written.
    fn write(&mut self, buffer: BufferId, start: u32, words: &[u32]) -> bool {
        let Some(target) = self.words_mut(buffer, start, words.len()) else { return false };
        target.copy_from_slice(words);
        true
    }

    /// `None` unless the buffer has them all.
    fn words_mut(&mut self, buffer: BufferId, start: u32, length: usize) -> Option<&mut [u32]> {
        let words = &mut self.memory.buffers.get_mut(&buffer)?.words;
        let range = start as usize..(start as usize).saturating_add(length);
        if range.end <= words.len() { Some(words.range_mut(range)) } else { None }
    }

    fn group_counts(&self, groups: Groups) -> [u32; 3] {
        match groups.counts(&self.memory) {
            Some(counts) if !groups.are_skipped(&self.memory) => counts,
            _ => [0; 3],
        }
    }
}
