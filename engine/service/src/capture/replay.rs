//! Replays a capture on the simulator a step at a time, keeping to the GPU's course: what the GPU left after a step
//! takes the place of the simulator's result before the next.

use std::rc::Rc;

use warpscope_base::command::Command;
use warpscope_base::finding::Finding;
use warpscope_base::machine::{Clock, Order, Pause, Schedule};
use warpscope_base::memory::BufferId;
use warpscope_base::observer::Observer;
use warpscope_protocol::Failure;
use warpscope_runtime::{Budget, SimulatedDevice};

use crate::launch::WgslLaunch;
use crate::platform::PlatformHandle;
use crate::program::Executable;
use crate::wgsl::{create_buffer, step_commands};

pub(super) struct Replay {
    launch: Rc<WgslLaunch>,
    device: SimulatedDevice,
    budget: Budget,
    platform: PlatformHandle,
    /// The results of the last of these have yet to be written.
    steps_done: usize,
}

impl Replay {
    /// With its buffers made.
    pub async fn start(
        platform: &PlatformHandle,
        program: &Executable,
        order: Order,
        max_steps: Option<u64>,
    ) -> Result<Self, Failure> {
        let launch = program.wgsl_launch()?.clone();
        let schedule = Schedule { order, subgroup_size: launch.subgroup_size };
        let mut replay = Self {
            launch: launch.clone(),
            device: SimulatedDevice::with_kernels(schedule, program.kernels.clone()),
            budget: Budget::new(max_steps, Clock::default()),
            platform: platform.clone(),
            steps_done: 0,
        };
        for (buffer, planned) in (0..).map(BufferId).zip(&launch.buffers) {
            replay.run(create_buffer(buffer, planned), &mut ()).await?;
        }
        Ok(replay)
    }

    /// Leaves the buffers as that step finds them.
    pub async fn run_before(&mut self, step: usize, observer: &mut dyn Observer) -> Result<(), Failure> {
        let Some(last) = step.checked_sub(1) else { return Ok(()) };
        self.run_through(last, observer).await?;
        self.follow_gpu().await
    }

    /// Leaves the buffers as the simulator has them after that step.
    pub async fn run_through(&mut self, last: usize, observer: &mut dyn Observer) -> Result<(), Failure> {
        let launch = self.launch.clone();
        for step in launch.steps.iter().take(last + 1).skip(self.steps_done) {
            self.follow_gpu().await?;
            for _ in 0..step.repeat {
                self.run(step_commands(&launch, step), observer).await?;
            }
            self.steps_done += 1;
        }
        Ok(())
    }

    pub fn bytes(&self, buffer: BufferId) -> Result<&[u8], Finding> {
        let words =
            self.device.read(buffer).ok_or_else(|| Finding::internal("a replay has all its buffers"))?;
        Ok(bytemuck::cast_slice(words))
    }

    /// The dispatches that it has started.
    pub fn launches(&self) -> u64 {
        self.device.ledger().dispatches
    }

    async fn follow_gpu(&mut self) -> Result<(), Failure> {
        let Some(last) = self.steps_done.checked_sub(1) else { return Ok(()) };
        let results = self.launch.steps[last].results.iter().map(|patch| patch.command(None)).collect();
        self.run(results, &mut ()).await
    }

    async fn run(&mut self, commands: Vec<Command>, observer: &mut dyn Observer) -> Result<(), Failure> {
        for command in commands {
            self.device.push(command);
        }
        loop {
            self.platform.yield_now().await?;
            match self.device.run(self.budget.slice(self.device.clock(), None)?, observer) {
                Pause::Finished => return Ok(()),
                Pause::Stopped => {}
                Pause::Fault(finding) => return Err(finding.into()),
                Pause::NeedsGpu => return Err(Finding::internal("a simulated device needs no GPU").into()),
            }
        }
    }
}
