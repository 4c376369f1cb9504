//! The one interface behind which the debugger and the checks see a running program, in any language.
//!
//! Time is counted in turns. In a turn, one gang (threads in lockstep: a warp, the host thread, or one assembly
//! thread) runs one statement, up to the start of the next statement that any gang runs.
//! A machine at position `p` has done `p` turns and stands before the next. The same program and [`Schedule`] always
//! give the same turns.

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::command::{Command, Sharing};
use crate::finding::Finding;
use crate::invariant;
use crate::layout::Type;
use crate::memory::{BufferId, Memory};
use crate::observer::{Observer, Statement};
use crate::source::Span;
use crate::texture::TextureInfo;
use crate::value::Value;

/// The thread that runs a script's CPU code. Every other thread is `group index * group size + local index`
/// in its launch, both indices with x running fastest.
pub const HOST: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    /// Turns done.
    pub position: u64,
    /// Statements done, summed over threads.
    pub steps: u64,
    /// No turn starts once `position` has reached this.
    pub stop_position: u64,
    /// The fuel: no turn starts once `steps` has reached this.
    pub stop_steps: u64,
}

impl Clock {
    /// A clock at the start that never stops a machine.
    pub fn unlimited() -> Self {
        Self { position: 0, steps: 0, stop_position: u64::MAX, stop_steps: u64::MAX }
    }

    /// Makes the clock stop a machine at `until`.
    pub fn stop_at(&mut self, until: Until) {
        self.stop_position = until.position;
        self.stop_steps = until.steps;
    }

    /// Whether the machine must stop before its next turn.
    #[inline]
    pub fn is_up(&self) -> bool {
        self.position >= self.stop_position || self.steps >= self.stop_steps
    }

    /// Counts a turn of so many threads.
    #[inline]
    pub fn tick(&mut self, threads: u64) {
        self.position += 1;
        self.steps += threads;
    }
}

/// Where [`Machine::run`] stops, whichever comes first. Both count from the start of the run.
#[derive(Clone, Copy, Debug)]
pub struct Until {
    pub position: u64,
    pub steps: u64,
}

impl Until {
    pub const END: Self = Self { position: u64::MAX, steps: u64::MAX };
}

#[must_use]
#[derive(Clone, Debug, PartialEq)]
pub enum Pause {
    Finished,
    /// It stands before a statement, because of [`Until`] or because the observer said so.
    Stopped,
    /// A dispatch belongs on the real GPU. Run its [`Machine::gpu_work`], and then run the machine again.
    NeedsGpu,
    /// It cannot go on. Running it again gives the same fault.
    Fault(Finding),
}

/// What a machine that paused with [`Pause::NeedsGpu`] wants done.
#[derive(Clone, Copy)]
pub struct GpuWork<'a> {
    /// The buffers as they are before the first command.
    pub memory: &'a Memory,
    pub commands: &'a [Command],
}

/// How the simulator divides threads into warps and subgroups, and in which order it runs them. Links store it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub order: Order,
    pub subgroup_size: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// As fast as can be: gangs of a whole group or more. Only faults are announced.
    Fastest,
    /// Group after group; in a group, each warp of so many lanes (1 to 128) runs to its next barrier, lowest first.
    Warps { lanes: u32 },
    /// The same, with groups and warps in a seeded order. Seed 0 is the exact reverse of `Warps`.
    Shuffled { lanes: u32, seed: u64 },
    /// Several groups are in progress together, and hand over to each other at atomics in storage. With seed 0 later
    /// groups overtake earlier ones, with seed 1 they advance abreast, and other seeds choose at random. A kernel with
    /// no such atomic runs as in `Shuffled`.
    Overlapped { lanes: u32, seed: u64 },
}

/// In an [`Order::Overlapped`], the groups of a run's first launch may poll for at most so many steps while others are
/// stalled. Launches 1 and 2 get half of that each, the next four a quarter, and so on.
pub const STALL_STEPS: u64 = 1 << 23;

impl Order {
    /// How it differs from the first run of a check, to follow "when".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Fastest => "threads run in lockstep",
            Self::Warps { lanes: 1 } => "threads run one at a time",
            Self::Warps { .. } => "warps run in order",
            Self::Shuffled { seed: 0, .. } => "threads run in reverse",
            Self::Shuffled { .. } => "threads run in a shuffled order",
            Self::Overlapped { .. } => "workgroups overlap in time",
        }
    }
}

impl Schedule {
    /// How it differs from the first run of a check: "with subgroups of 8", "when threads run in reverse".
    pub fn in_words(self) -> String {
        if self == Self::warps(self.subgroup_size) {
            return format!("with subgroups of {}", self.subgroup_size);
        }
        format!("when {}", self.order.in_words())
    }

    /// What `check` and the debugger share, so that a finding's moment means the same to both.
    pub fn warps(subgroup_size: u32) -> Self {
        Self { order: Order::Warps { lanes: subgroup_size.max(32) }, subgroup_size }
    }
}

/// Memory that threads share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Region {
    Buffer(BufferId),
    /// A workgroup variable of the current launch. Each group has its own.
    Shared(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionInfo {
    pub region: Region,
    /// In a launch, the variable's name.
    pub name: String,
    /// Has no runtime-sized part.
    pub ty: Type,
    pub bytes: u32,
    pub writable: bool,
    pub texture: Option<TextureInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchInfo {
    /// Launches before this one in the run.
    pub index: u64,
    pub name: String,
    /// The position of its first turn.
    pub start: u64,
    /// Where it was launched.
    pub span: Option<Span>,
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    /// The threads that a script asked for.
    pub threads: Option<[u32; 3]>,
    /// Threads that take a turn together.
    pub warp_size: u32,
    /// The most groups that are in progress together. At least 1.
    pub resident_groups: u32,
    pub stream: u32,
    /// Whether it uses subgroups and leaves their width to the device.
    pub uses_subgroups: bool,
    pub regions: Vec<RegionInfo>,
    #[serde(skip)]
    pub sharing: Arc<Sharing>,
    /// See [`crate::command::Dispatch::waits_for`].
    pub waits_for: Vec<u32>,
}

impl LaunchInfo {
    pub fn threads_per_group(&self) -> u64 {
        self.group_size.iter().map(|&size| u64::from(size)).product()
    }

    /// Of one group's workgroup variables.
    pub fn shared_bytes(&self) -> u32 {
        let shared = self.regions.iter().filter(|used| matches!(used.region, Region::Shared(_)));
        shared.map(|used| used.bytes).sum()
    }

    pub fn group_count(&self) -> u64 {
        self.groups.iter().map(|&count| u64::from(count)).product()
    }

    pub fn thread_count(&self) -> u64 {
        self.group_count().saturating_mul(self.threads_per_group())
    }

    pub fn group_of(&self, thread: u64) -> u64 {
        thread / self.threads_per_group().max(1)
    }

    /// A number below `resident_groups` that no other group has while this one is in progress.
    #[inline]
    pub fn slot_of(&self, group: u64) -> usize {
        // Most launches are spared the division.
        if self.resident_groups == 1 { 0 } else { (group % u64::from(self.resident_groups)) as usize }
    }

    pub fn group_id(&self, thread: u64) -> [u32; 3] {
        unflatten(self.group_of(thread), self.groups)
    }

    pub fn local_id(&self, thread: u64) -> [u32; 3] {
        unflatten(thread % self.threads_per_group().max(1), self.group_size)
    }

    pub fn global_id(&self, thread: u64) -> [u32; 3] {
        let (group, local) = (self.group_id(thread), self.local_id(thread));
        std::array::from_fn(|axis| group[axis] * self.group_size[axis] + local[axis])
    }

    /// The thread with a global id, if the launch has it.
    pub fn thread_at(&self, id: [u32; 3]) -> Option<u64> {
        let (mut group, mut local) = (0, 0);
        for axis in (0..3).rev() {
            let (size, count) = (u64::from(self.group_size[axis]), u64::from(self.groups[axis]));
            let index = u64::from(id[axis]).checked_div(size).filter(|&index| index < count)?;
            group = group * count + index;
            local = local * size + u64::from(id[axis]) % size;
        }
        Some(group * self.threads_per_group() + local)
    }

    /// A thread's global id for a message: `5`, or `(5, 2)` in a launch of two dimensions.
    pub fn thread_name(&self, thread: u64) -> String {
        let spreads = |axis: usize| self.groups[axis] > 1 || self.group_size[axis] > 1;
        match self.global_id(thread) {
            [x, y, z] if spreads(2) => format!("({x}, {y}, {z})"),
            [x, y, _] if spreads(1) => format!("({x}, {y})"),
            [x, ..] => x.to_string(),
        }
    }
}

/// The x, y and z of a linear index, in which x runs fastest.
fn unflatten(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(|side| u64::from(side.max(1)));
    [index % width, index / width % height, index / width / height].map(|part| part as u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadStatus {
    NotStarted,
    /// It takes part in the next turn.
    Running,
    /// It could run, and another warp has the turn.
    Ready,
    /// Its warp is in a branch or a loop that it is not.
    MaskedOff,
    AtBarrier,
    Done,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ThreadState {
    pub status: ThreadStatus,
    /// The statement that it (for a masked thread, its warp) runs next, or the barrier that it waits at.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    pub span: Span,
    /// Those in scope and already declared, in the order of the source.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub value: Value,
}

/// A saved state. Only the machine that made it can read it.
#[derive(Clone)]
pub struct Snapshot {
    pub state: Rc<dyn Any>,
    /// Its size without the pages that [`crate::memory::saved_bytes`] counts.
    pub bytes: usize,
}

impl Snapshot {
    /// The state, for the machine that made it. Any other type is a broken invariant.
    #[track_caller]
    pub fn own_state<T: Any>(&self) -> Option<&T> {
        let state = self.state.downcast_ref();
        if state.is_none() {
            invariant::broken("a snapshot is restored by the kind of machine that made it");
        }
        state
    }
}

/// A running program that can stop before any statement, and be saved, restored and inspected.
pub trait Machine {
    /// Unless it finishes or faults, it stops before a statement, so running to position 0 finds the first.
    /// A statement that `until` stops it at is not announced.
    fn run(&mut self, until: Until, observer: &mut dyn Observer) -> Pause;

    fn clock(&self) -> Clock;

    fn snapshot(&mut self) -> Snapshot;

    fn restore(&mut self, snapshot: &Snapshot);

    /// The turn that it stands before.
    fn next(&self) -> Option<Statement>;

    /// The launch in progress.
    fn launch(&self) -> Option<Rc<LaunchInfo>>;

    fn thread(&self, thread: u64) -> ThreadState;

    /// A thread's calls, innermost first. Empty unless its group is in progress.
    fn stack(&self, thread: u64) -> Vec<Frame>;

    /// What every frame of a thread sees beside the regions: private variables, uniforms, a script's fields.
    fn globals(&self, thread: u64) -> Vec<Variable>;

    /// The array or object that a [handle](crate::layout::Type::handle) leads to.
    fn referent(&self, _handle: u32) -> Option<Value> {
        None
    }

    /// Every buffer and array, and the workgroup variables of the launch in progress. An array stands once for
    /// each name that holds it now. Where two have one name, the first is the one that the program means.
    fn regions(&self) -> Vec<RegionInfo>;

    /// A region's words on the device. `group` counts only for workgroup memory, which exists while that group is
    /// in progress.
    fn read(&self, region: Region, group: u64) -> Option<&[u32]>;

    /// The same as the program would read them, with what its CPU side has stored and not yet sent.
    fn read_latest(&self, region: Region, group: u64) -> Option<Cow<'_, [u32]>> {
        self.read(region, group).map(Cow::Borrowed)
    }

    /// What the program has printed so far.
    fn log(&self) -> &[String];

    /// The frame of an animation that is in progress.
    fn frame(&self) -> Option<u32> {
        None
    }

    /// The clock cycles done, on a machine that models them.
    fn cycles(&self) -> Option<u64> {
        None
    }

    /// Whether each group of a launch ends before the one with the next index begins.
    fn runs_groups_in_order(&self) -> bool {
        !self.groups_interleave()
    }

    /// Whether all the groups of a launch are in progress together.
    fn groups_interleave(&self) -> bool {
        false
    }

    /// Whether its variables are registers, named in any letter case, and each line is one instruction.
    fn has_registers(&self) -> bool {
        false
    }

    /// What it paused for with [`Pause::NeedsGpu`].
    fn gpu_work(&self) -> Option<GpuWork<'_>> {
        None
    }

    /// Takes the result of its [`Machine::gpu_work`]: writes that bring its memory to what the GPU left. It keeps
    /// them, so that a replay is exact, and refuses them when it has no room for more.
    fn supply_gpu_result(&mut self, _writes: Vec<Command>) -> Result<(), Finding> {
        Err(Finding::internal("a machine that is given a result of the GPU has asked for one"))
    }
}
