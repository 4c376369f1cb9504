//! Going on with the live run, and remembering how, so that the debugger and the checks can do the same.

use std::rc::Rc;

use warpscope_base::driver::{OutputData, Section};
use warpscope_base::json;
use warpscope_base::layout::Type;
use warpscope_base::source::{Project, SourceFile};
use warpscope_host::FrameInput;
use warpscope_protocol::Failure;
use warpscope_protocol::panel::{Act, Action, Capture, Frame};
use warpscope_protocol::run::{Ending, RunReport};

use super::{no_script, with_session};
use crate::launch::Step;
use crate::program::Program;
use crate::run::Session;
use crate::{Answer, Service};

/// The simulator may be a thousand times slower than the run, so a replay ends after a few frames or presses.
const MAX_FRAMES: usize = 2;
const MAX_STEPS: usize = 200;

/// What follows the launch of a script with these files.
#[derive(Clone, Default)]
struct Replay {
    files: Vec<SourceFile>,
    steps: Vec<Step>,
    is_closed: bool,
}

/// What the panel has done to the live run, if that is of this project's code.
pub(crate) fn replay<'a>(service: &'a mut Service, project: &Project) -> &'a [Step] {
    service.kept::<Replay>().filter(|it| it.files == project.files).map_or(&[], |it| &it.steps)
}

pub(crate) fn forget_replay(service: &mut Service) {
    if service.take::<Replay>().is_some() {
        service.take::<Rc<Program>>();
    }
}

fn remember(service: &mut Service, replay: Replay) {
    service.take::<Rc<Program>>();
    service.keep(replay);
}

impl Replay {
    fn of(session: &Session) -> Self {
        Self { files: session.program.project.files.clone(), ..Self::default() }
    }

    fn push(&mut self, step: Step) {
        let is_frame = |step: &&Step| matches!(step, Step::Frame(_));
        self.is_closed |= self.steps.len() >= MAX_STEPS
            || self.steps.iter().chain([&step]).filter(is_frame).count() > MAX_FRAMES;
        if !self.is_closed {
            // A slider's way to its value does not matter.
            self.steps.pop_if(
                |last| matches!((&*last, &step), (Step::Set(last, _), Step::Set(next, _)) if last == next),
            );
            self.steps.push(step);
        }
    }
}

fn frame_step(Frame { time, delta_time, number, mouse }: Frame) -> Step {
    Step::Frame(FrameInput {
        time,
        delta_time,
        frame: number,
        mouse_position: mouse.position,
        mouse_delta: mouse.delta,
        mouse_down: mouse.down,
        mouse_right_down: mouse.right_down,
        mouse_wheel: mouse.wheel,
    })
}

impl Answer for Act {
    async fn answer(self, service: &mut Service) -> Result<Option<RunReport>, Failure> {
        with_session(service, async |service, session| {
            for action in self.actions {
                let host = session.host().ok_or_else(no_script)?;
                let step = match action {
                    Action::Set { path, value } => Step::Set(path, value),
                    Action::SetWord { path, word, bits } => Step::Word { path, word, bits },
                    Action::Load { path, file } => {
                        Step::load(host.compiled().ir(), &path, &file).map_err(Failure::because)?
                    }
                    Action::Call(path) => Step::Call(path),
                    Action::Frame(frame) => frame_step(frame),
                };
                step.queue(host)?;
                let mut replay = service.take().unwrap_or_else(|| Replay::of(session));
                replay.push(step);
                remember(service, replay);
            }
            let is_finished = session.run(service).await == Ending::Finished;
            Ok(if self.wants_report || !is_finished { Some(session.report().await) } else { None })
        })
        .await
    }
}

impl Answer for Capture {
    async fn answer(self, service: &mut Service) -> Result<(), Failure> {
        with_session(service, async |service, session| {
            let mut replay = Replay { is_closed: true, ..Replay::of(session) };
            for output in session.outputs() {
                let (ty, words) = match output.data {
                    OutputData::Json(json) => {
                        replay.steps.push(Step::Set(output.name, json));
                        continue;
                    }
                    OutputData::Host { ty, words } => (ty, words.into_owned()),
                    OutputData::Device { ty, buffer, words } => (ty, session.read(buffer, words).await?),
                };
                let ty = ty.sized(words.len() as u32 * 4);
                replay.steps.push(match output.texture {
                    _ if output.section == Section::Field => {
                        Step::Set(output.name, json::decode(&ty, &words))
                    }
                    Some(info) => {
                        Step::Array { path: output.name, shape: info.size[..2].into(), words: words.into() }
                    }
                    None => Step::Array { path: output.name, shape: lengths(&ty), words: words.into() },
                });
            }
            replay.steps = replay.steps.into_iter().map(|step| Step::Restore(Box::new(step))).collect();
            replay.steps.push(frame_step(self.0));
            remember(service, replay);
            Ok(())
        })
        .await
    }
}

/// Of nested arrays, outermost first.
fn lengths(ty: &Type) -> Vec<u32> {
    let Type::Array { element, .. } = ty else { return Vec::new() };
    [vec![ty.part_count()], lengths(element)].concat()
}
