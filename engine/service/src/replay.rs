//! Running a plan again: as a session, or as a machine that can stop anywhere, from its start or from a checkpoint.

use warpscope_base::finding::Finding;
use warpscope_base::machine::{Machine, Schedule};
use warpscope_base::observer::Observer;
use warpscope_launch::recording::Actions;
use warpscope_protocol::Failure;
use warpscope_protocol::run::Ending;
use warpscope_runtime::{SimulatedDevice, Simulation};

use crate::plan::Plan;
use crate::platform::PlatformHandle;
use crate::session::{Checkpoint, CpuSide, Itinerary, Session};

impl Plan {
    /// Runs on the simulator until it ends or faults.
    pub async fn observe(
        &self,
        platform: &PlatformHandle,
        schedule: Schedule,
        max_steps: Option<u64>,
        observer: &mut dyn Observer,
    ) -> Result<Session, Failure> {
        let mut session = Session::simulated(self.program.clone(), schedule, max_steps)?;
        session.run_observed(platform, observer).await;
        session.follow(platform, Itinerary::whole(self.actions()), observer).await?;
        if session.ending() == Ending::Stopped { Err(Failure::Cancelled) } else { Ok(session) }
    }

    /// Runs on the simulator through the actions that it has time for, and gives those too. It may have been stopped.
    pub async fn observe_in_time(
        &self,
        platform: &PlatformHandle,
        max_steps: Option<u64>,
        observer: &mut dyn Observer,
    ) -> Result<(Session, Actions), Failure> {
        let mut session = self.session(max_steps)?;
        session.run_observed(platform, observer).await;
        let itinerary = Itinerary::new(self.actions(), 0, session.clock());
        let taken = session.follow(platform, itinerary, observer).await?;
        Ok((session, taken))
    }

    /// On the simulator, with nothing run yet.
    pub fn session(&self, max_steps: Option<u64>) -> Result<Session, Failure> {
        Session::simulated(self.program.clone(), self.schedule(), max_steps)
    }

    /// The order of threads that the debugger and the checks share.
    pub fn schedule(&self) -> Schedule {
        Schedule::warps(self.program.subgroup_size())
    }

    /// All of it on the simulator, from its start.
    pub async fn machine(&self, schedule: Schedule) -> Result<Box<dyn Machine>, Finding> {
        self.machine_from(None, schedule, None).await
    }

    /// With `simulated_kernels`, it simulates only those and `[Cpu]` kernels, and pauses with `NeedsGpu` for the
    /// rest: answer with `GpuSlot::serve`.
    pub async fn machine_from(
        &self,
        from: Option<&Checkpoint>,
        schedule: Schedule,
        simulated_kernels: Option<&[(String, u32)]>,
    ) -> Result<Box<dyn Machine>, Finding> {
        let program = &self.program;
        if let Some(machine) = program.standalone_machine() {
            return Ok(machine);
        }

        let driver = CpuSide::of(program, simulated_kernels.unwrap_or_default());
        let device = SimulatedDevice::with_kernels(schedule, program.kernels.clone());
        let mut simulation = Simulation::new(driver, device);
        let mut first_action = 0;
        if let Some(checkpoint) = from {
            simulation.start_from(&checkpoint.run).await?;
            first_action = checkpoint.actions;
        }
        let actions = self.actions().clone();
        simulation.go_on_with(first_action, move |index| actions.get(index));

        if simulated_kernels.is_some() {
            // No kernel is compiled ahead, since those that stay on the GPU may be more than the simulator can read.
            return Ok(Box::new(simulation.hybrid()));
        }
        program.compile_kernels()?;
        Ok(Box::new(simulation))
    }
}
