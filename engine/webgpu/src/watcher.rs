//! The seam through which a checker sees an application's work, and runs it.

use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Pause, Schedule};
use warpscope_base::memory::Memory;
use warpscope_base::observer::Observer;
use warpscope_base::reflection::Reflection;
use warpscope_base::shader::Shader;
use warpscope_runtime::{Budget, Kernels, SimulatedDevice};
use wgpu_types::Limits;

use crate::simulator::{Notice, Options};

/// Called once for each device, on the thread that runs its work.
pub type MakeWatcher = Arc<dyn Fn() -> Box<dyn Watcher> + Send + Sync>;

pub trait Watcher {
    /// Before any of it runs.
    fn submitted(&mut self, _: &Submit) {}

    /// Must do the step, through the runner. An error drops the rest of the submit, and loses the device.
    fn run(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding>;

    /// After a submit's last step, or its fault.
    fn finished(&mut self) {}

    /// Between two submits.
    fn read_too_early(&mut self, _: &EarlyRead) {}

    /// After [`Self::finished`] or [`Self::read_too_early`]: what the application should hear of that.
    fn take_notices(&mut self) -> Vec<Notice> {
        Vec::new()
    }
}

/// Watches nothing.
impl Watcher for () {
    fn run(&mut self, step: &Step, runner: &mut Runner) -> Result<(), Finding> {
        runner.run(step.command.clone(), &mut ())
    }
}

/// The queue's writes and then the command buffers. A free, or a write through a mapping, is one of its own.
pub struct Submit {
    /// Submits before it on this device.
    pub number: u64,
    pub place: Option<Arc<str>>,
    /// A buffer is created just before its first use. wgpu's own filling with zeros is left out.
    pub steps: Vec<Step>,
}

/// The application has mapped a buffer for reading that nothing has written to, although it recorded a copy into it.
pub struct EarlyRead {
    /// The buffer's.
    pub label: String,
    pub copy_place: Option<Arc<str>>,
}

#[derive(Clone)]
pub struct Step {
    pub command: Command,
    pub origin: Origin,
    /// A dispatch's.
    pub call: Option<Call>,
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub kind: OriginKind,
    /// In the application's source.
    pub place: Option<Arc<str>>,
    /// Rises with each of the application's calls.
    pub time: u64,
    /// Otherwise it is the time at which the command's encoder was finished.
    pub is_time_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginKind {
    /// Creating and freeing.
    Device,
    /// `writeBuffer` or `writeTexture`.
    QueueWrite,
    /// The unmapping of a buffer that was mapped at creation.
    InitialWrite,
    MappedWrite,
    /// In a command buffer.
    Encoded,
}

#[derive(Clone)]
pub struct Call {
    pub pipeline: Rc<Pipeline>,
    /// Empty where it has none, like every label.
    pub pass_label: Arc<str>,
    /// From the outermost.
    pub debug_groups: Arc<[String]>,
}

pub struct Pipeline {
    pub label: String,
    pub module_label: String,
    /// Its one file is the module's text.
    pub shader: Rc<Shader>,
    pub entry: String,
    pub reflection: Rc<Reflection>,
    /// The text is naga's rewriting of a module that came in another language, so its lines are not the user's.
    pub is_regenerated: bool,
}

/// A device's simulator.
pub struct Runner {
    device: SimulatedDevice,
    kernels: Rc<Kernels>,
    schedule: Schedule,
    max_steps: Option<u64>,
    limits: Limits,
}

impl Runner {
    pub(crate) fn new(options: &Options, limits: Limits) -> Self {
        let kernels = Rc::<Kernels>::default();
        let device = SimulatedDevice::with_kernels(options.schedule, kernels.clone());
        Self { device, kernels, schedule: options.schedule, max_steps: options.max_steps, limits }
    }

    /// In the application's schedule.
    pub fn run(&mut self, command: Command, observer: &mut dyn Observer) -> Result<(), Finding> {
        self.run_in(self.schedule, command, observer)
    }

    /// To its end, or to the limit on steps.
    pub fn run_in(
        &mut self,
        schedule: Schedule,
        command: Command,
        observer: &mut dyn Observer,
    ) -> Result<(), Finding> {
        self.device.set_schedule(schedule);
        self.device.push(command);
        let budget = Budget::new(self.max_steps, self.device.clock());
        loop {
            let until = budget.slice(self.device.clock(), None).map_err(|limit| self.give_up(limit))?;
            match self.device.run(until, observer) {
                Pause::Finished => return Ok(()),
                Pause::Stopped => {}
                Pause::Fault(fault) => return Err(fault),
                Pause::NeedsGpu => return Err(Finding::internal("a simulated device needs no GPU")),
            }
        }
    }

    fn give_up(&mut self, mut limit: Finding) -> Finding {
        limit.span = self.device.abandon();
        limit.with_help("look for a loop that never ends, or raise the simulator's option for the most steps")
    }

    pub fn memory(&self) -> &Memory {
        self.device.memory()
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        self.device.memory_mut()
    }

    pub fn kernels(&self) -> &Rc<Kernels> {
        &self.kernels
    }

    /// The application's.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    pub fn max_steps(&self) -> Option<u64> {
        self.max_steps
    }

    /// Those that the application asked for.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Of all the work so far.
    pub(crate) fn steps(&self) -> u64 {
        self.device.clock().steps
    }
}
