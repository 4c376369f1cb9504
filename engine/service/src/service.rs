//! The service's state, and the way from a question to its answer.

use std::rc::Rc;

use warpscope_base::invariant;
use warpscope_base::limits::Target;
use warpscope_base::machine::Machine;
use warpscope_base::source::Project;
use warpscope_debug::Debugger;
use warpscope_gpu::render::Renderer;
use warpscope_launch::Recording;
use warpscope_protocol::run::Device;
use warpscope_protocol::wire::{self, Encoded};
use warpscope_protocol::{Ask, Failure, Progress};

use crate::gpu::GpuSlot;
use crate::plan::Plan;
use crate::platform::{Platform, PlatformHandle};
use crate::program::Compiler;
use crate::session::{Checkpoint, LiveRun, Session, Setup};
use crate::sorted_array::SortedArray;

/// Actions that are played again between two reports of progress.
const ACTIONS_PER_PROGRESS: usize = 16;

/// A question that the service can answer. Ask it with [`Service::ask`].
pub trait Answer: Ask {
    fn answer(self, service: &mut Service) -> impl Future<Output = Result<Self::Reply, Failure>>;
}

/// Answers one question at a time.
pub struct Service {
    pub(crate) platform: PlatformHandle,
    pub(crate) gpu: GpuSlot,
    pub(crate) compiler: Compiler,
    /// The run on the screen.
    pub(crate) live_run: Option<LiveRun>,
    pub(crate) debugger: Option<Debugger>,
    /// Draws the live run's pictures, where that is on the GPU.
    pub(crate) renderer: Option<Renderer>,
    /// The array that the panel sorted last.
    pub(crate) sorted_array: Option<SortedArray>,
}

impl Service {
    pub fn new(platform: Rc<dyn Platform>) -> Self {
        let platform = PlatformHandle::new(platform);
        Self {
            compiler: Compiler::new(&platform),
            platform,
            gpu: GpuSlot::default(),
            live_run: None,
            debugger: None,
            renderer: None,
            sorted_array: None,
        }
    }

    pub async fn ask<A: Answer>(&mut self, question: A) -> Result<A::Reply, Failure> {
        if cfg!(debug_assertions) {
            // The way of the page's questions, so that native tests find a type that cannot travel.
            return wire::decode(&self.answer_encoded::<A>(&wire::encode(&question)).await)?;
        }
        self.answer(question).await
    }

    pub(crate) async fn answer_encoded<A: Answer>(&mut self, question: &Encoded) -> Encoded {
        match wire::decode::<A>(question) {
            Ok(question) => wire::encode(&self.answer(question).await),
            Err(failure) => wire::encode(&Err::<(), _>(failure)),
        }
    }

    /// Every question comes through here, so that no answer that rests on a broken invariant gets out.
    async fn answer<A: Answer>(&mut self, question: A) -> Result<A::Reply, Failure> {
        let reply = question.answer(self).await;
        let Some(internal_error) = invariant::take_broken() else { return reply };
        self.forget_results();
        Err(internal_error.into())
    }

    /// Drops all that was computed from a project, since any of it may hold a broken invariant's stand-in.
    fn forget_results(&mut self) {
        // No `..`, so that a new field has to be thought about here.
        let Self { platform, gpu, compiler, live_run, debugger, renderer, sorted_array } = self;
        gpu.forget_pipelines();
        *compiler = Compiler::new(platform);
        *live_run = None;
        *debugger = None;
        *renderer = None;
        *sorted_array = None;
    }
}

/// Making runs, for every feature.
impl Service {
    pub(crate) fn plan(&mut self, recording: &Recording, target: &Target) -> Result<Plan, Failure> {
        Plan::new(&mut self.compiler, recording, target)
    }

    /// A recording wholly on the simulator, in the order that the debugger and the checks share.
    pub async fn machine(&mut self, recording: &Recording) -> Result<Box<dyn Machine>, Failure> {
        let plan = self.plan(recording, &Target::simulator())?;
        Ok(plan.machine(plan.schedule()).await?)
    }

    /// Compiles a project for a device, and runs nothing yet.
    pub(crate) async fn open_session(
        &mut self,
        project: &Project,
        setup: &Setup<'_>,
    ) -> Result<Session, Failure> {
        let target = self.gpu.target(setup.device).await?;
        let program = self.compiler.program(project, &target)?;
        match setup.device {
            Device::Simulator => Session::fastest_simulated(program, setup.max_steps),
            Device::Gpu => Ok(Session::on_gpu(program, self.gpu.get().await?, setup, &self.platform)),
        }
    }

    /// Lends the live run to some work, and keeps it whatever comes of that.
    pub(crate) async fn with_live_run<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Self, &mut LiveRun) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut live = self.live_run.take().ok_or_else(|| Failure::because("nothing has run yet"))?;
        let result = work(self, &mut live).await;
        self.live_run = Some(live);
        result
    }

    /// Lends the live run's session to some work that only looks at it.
    pub(crate) async fn with_live_session<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Self, &mut Session) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.with_live_run(async |service, live| work(service, &mut live.session).await).await
    }

    /// The live run's checkpoints that a plan passes too, newest first.
    pub(crate) fn checkpoints_along(&self, plan: &Plan) -> Vec<Rc<Checkpoint>> {
        match &self.live_run {
            Some(live) => live.checkpoints_along(&plan.recording),
            None => Vec::new(),
        }
    }

    /// A plan's run after so many actions. What lies between the nearest checkpoint and there runs at full speed.
    pub(crate) async fn checkpoint_at(
        &mut self,
        plan: &Plan,
        actions: usize,
        setup: &Setup<'_>,
    ) -> Result<Rc<Checkpoint>, Failure> {
        let nearest =
            self.checkpoints_along(plan).into_iter().find(|checkpoint| checkpoint.actions <= actions);
        if let Some(checkpoint) = &nearest
            && checkpoint.actions == actions
        {
            return Ok(checkpoint.clone());
        }

        let mut session = self.open_session(plan.recording.project(), setup).await?;
        let mut first = 0;
        if let Some(checkpoint) = nearest {
            session.restore(&checkpoint).await?;
            first = checkpoint.actions;
        } else {
            session.run(&self.platform).await;
        }

        for (index, action) in plan.actions().iter().enumerate().take(actions).skip(first) {
            session.outcome()?;
            if index.is_multiple_of(ACTIONS_PER_PROGRESS) {
                let fraction = Some((index - first) as f64 / (actions - first) as f64);
                self.platform.progress(Progress { text: "playing the run again".into(), fraction });
            }
            session.begin(&action)?;
            session.run(&self.platform).await;
        }
        session.outcome()?;
        Ok(Rc::new(session.save()))
    }
}

/// Lists the questions that a feature answers. It makes the feature's `route`, for `router` to call.
macro_rules! routes {
    ($($ask:ty),* $(,)?) => {
        pub(crate) async fn route(
            service: &mut $crate::Service,
            name: &str,
            question: &warpscope_protocol::wire::Encoded,
        ) -> Option<warpscope_protocol::wire::Encoded> {
            $(if name == <$ask as warpscope_protocol::Ask>::NAME {
                // Boxed, so that the router's future is not as large as the largest answer's.
                return Some(Box::pin(service.answer_encoded::<$ask>(question)).await);
            })*
            None
        }
    };
}
pub(crate) use routes;

#[cfg(test)]
mod tests {
    use pollster::block_on;
    use warpscope_base::finding::Kind;
    use warpscope_protocol::run::{ReadOutput, Run};

    use super::*;

    #[test]
    fn a_broken_invariant_takes_the_place_of_the_answer_and_of_the_live_run() {
        let mut service = Service::native();
        let project = Project::single("a.cs", "class A : Script { public int number = 7; }");
        let run = || Run { recording: project.clone().into(), ..Run::default() };
        let read = || ReadOutput { name: "number".into(), words: 0..1 };
        block_on(service.ask(run())).unwrap();

        // With debug assertions it panics too, once it is recorded.
        let panicked = std::panic::catch_unwind(|| invariant::broken("this test breaks nothing")).is_err();
        assert_eq!(panicked, cfg!(debug_assertions));
        let Err(Failure::Refused(findings)) = block_on(service.ask(read())) else { panic!("it answered") };
        assert_eq!(findings[0].kind, Kind::InternalError);
        assert!(service.live_run.is_none());

        block_on(service.ask(run())).unwrap();
        assert_eq!(block_on(service.ask(read())).unwrap().0, [7]);
    }
}
