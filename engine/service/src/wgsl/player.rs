//! Plays a WGSL launch: makes its buffers, then issues its steps, frame after frame, and reads what they print.

use std::rc::Rc;

use warpscope_base::action::Action;
use warpscope_base::command::{Command, Dispatch};
use warpscope_base::driver::{Driver, Output, OutputData, Section, Yield};
use warpscope_base::finding::Finding;
use warpscope_base::layout::Type;
use warpscope_base::log::LogMeter;
use warpscope_base::machine::{Clock, Snapshot};
use warpscope_base::memory::{BufferId, BufferInfo};
use warpscope_base::observer::Observer;
use warpscope_launch::wgsl::{Planned, Work};
use warpscope_wgsl::printing::Log;

use super::frames::Frames;
use crate::launch::{Step, WgslLaunch};

pub(crate) struct Player {
    launch: Rc<WgslLaunch>,
    /// The kernels that stay off the GPU.
    simulated: Vec<String>,
    /// Lines past those of `state.log_meter` are those of a future that was stepped back from.
    log: Vec<String>,
    state: State,
}

#[derive(Clone, Default)]
struct State {
    buffers_made: usize,
    frames: Frames,
    /// A frame has begun, and may have steps left.
    is_in_frame: bool,
    /// Its rounds of all the steps that are done.
    round: u32,
    step: usize,
    repeats_done: u32,
    log_is_unread: bool,
    log_meter: LogMeter,
    /// The clock's, when the last step was issued.
    steps_at_issue: Option<u64>,
    failure: Option<Finding>,
}

impl Player {
    pub fn new(launch: Rc<WgslLaunch>, simulated: &[(String, u32)]) -> Self {
        // A user's shader cannot skip its first groups, so a kernel runs wholly on one device.
        let simulated =
            simulated.iter().filter(|(_, groups)| *groups > 0).map(|(name, _)| name.clone()).collect();
        let state = State { frames: Frames::new(&launch), ..State::default() };
        Self { launch, simulated, log: Vec::new(), state }
    }

    /// Puts a dispatch on its device.
    fn placed(&self, command: Command) -> Command {
        match command {
            Command::Dispatch(dispatch) if self.simulated.contains(&dispatch.name) => {
                Command::Dispatch(Rc::new(Dispatch {
                    simulated_groups: u32::MAX,
                    ..Dispatch::clone(&dispatch)
                }))
            }
            other => other,
        }
    }

    /// That of the step in progress, if it is a dispatch of a module that prints or asserts. Also its group's size.
    fn step_log(&self) -> Option<(&Log, [u32; 3])> {
        let planned = self.launch.steps[self.state.step].dispatch()?;
        Some((planned.module.log.as_ref()?, planned.dispatch.group_size))
    }

    /// Makes the next of the launch's buffers, if one is left.
    fn make_buffer(&mut self, commands: &mut Vec<Command>) -> bool {
        let Some(planned) = self.launch.buffers.get(self.state.buffers_made) else { return false };
        commands.extend(create_buffer(BufferId(self.state.buffers_made as u64), planned));
        self.state.buffers_made += 1;
        true
    }

    /// Moves on to a step that has repeats left, if any round of this frame has one.
    fn find_step(&mut self) -> bool {
        let steps = &self.launch.steps;
        let state = &mut self.state;
        while state.round < self.launch.rounds {
            let is_first_round = state.frames.begun == 1 && state.round == 0;
            let repeat = |step: &Step| if step.is_once && !is_first_round { 0 } else { step.repeat };
            match steps.get(state.step) {
                Some(step) if state.repeats_done < repeat(step) => return true,
                Some(_) => state.step += 1,
                // Every further round would be as empty.
                None if steps.iter().all(|step| repeat(step) == 0) => return false,
                None => {
                    state.step = 0;
                    state.round += 1;
                }
            }
            state.repeats_done = 0;
        }
        false
    }

    /// Begins the next frame, if the launch or the user has asked for one.
    fn begin_frame(
        &mut self,
        clock: &Clock,
        observer: &mut dyn Observer,
        commands: &mut Vec<Command>,
    ) -> bool {
        let state = &mut self.state;
        state.is_in_frame = state.frames.begin_next(&self.launch, commands);
        if !state.is_in_frame {
            return false;
        }
        state.round = 0;
        state.step = 0;
        state.repeats_done = 0;
        if let Some(frame) = self.frame() {
            observer.frame_changed(clock.position, Some(frame));
        }
        true
    }
}

/// With what it starts with.
pub(crate) fn create_buffer(buffer: BufferId, planned: &Planned) -> Vec<Command> {
    let mut commands = vec![Command::Create { buffer, info: planned.info.clone() }];
    let runs = planned.contents.runs(&planned.info);
    if !runs.is_empty() {
        commands.push(Command::Write { buffer, runs, cause: Some(planned.span) });
    }
    commands
}

fn output_of(buffer: BufferId, planned: &Planned) -> Output<'static> {
    Output {
        name: planned.info.name.clone(),
        section: if planned.is_writable { Section::Buffer } else { Section::Input },
        texture: planned.info.texture,
        file: planned.file.clone(),
        data: OutputData::Device { ty: planned.info.ty.clone(), buffer, words: 0..planned.info.bytes / 4 },
    }
}

/// One repetition of a step. A dispatch that prints or asserts gets an empty log first.
pub(crate) fn step_commands(launch: &WgslLaunch, step: &Step) -> Vec<Command> {
    let cause = Some(step.caption.span);
    let mut commands = Vec::new();
    match &step.work {
        Work::Dispatch(planned) => {
            if let Some(log) = &planned.module.log {
                let ty = Type::array(Type::U32, None);
                let info = BufferInfo { name: "(log)".into(), ty, bytes: log.words() * 4, texture: None };
                let buffer = log_buffer(launch);
                commands.extend([Command::Free(buffer), Command::Create { buffer, info: Rc::new(info) }]);
            }
            commands.push(Command::Dispatch(planned.dispatch.clone()));
        }
        Work::Transfer(command) => commands.push(command.clone()),
        Work::Upload(patch) => commands.push(patch.command(cause)),
        Work::Skipped(_) => commands.extend(step.results.iter().map(|patch| patch.command(cause))),
    }
    commands.extend(step.then.clone());
    commands
}

/// It follows the launch's own buffers.
fn log_buffer(launch: &WgslLaunch) -> BufferId {
    BufferId(launch.buffers.len() as u64)
}

/// In thread-steps. A dispatch counts its own.
fn cost_of(command: &Command) -> u64 {
    match command {
        Command::Copy { length, .. } | Command::Clear { length, .. } => u64::from(*length).max(1),
        Command::Write { runs, .. } => runs.iter().map(|(_, words)| words.len() as u64).sum::<u64>().max(1),
        Command::CopyTexels(copy) => copy.texel_count().max(1),
        Command::Create { .. } | Command::Dispatch(_) | Command::Free(_) => 0,
    }
}

impl Driver for Player {
    fn advance(
        &mut self,
        clock: &mut Clock,
        observer: &mut dyn Observer,
        commands: &mut Vec<Command>,
    ) -> Yield {
        if let Some(failure) = &self.state.failure {
            return Yield::Fault(failure.clone());
        }
        // One buffer at a time, so that only one is ever held twice.
        if self.make_buffer(commands) {
            return Yield::Dispatched;
        }
        if self.state.log_is_unread {
            return Yield::Read { buffer: log_buffer(&self.launch), cause: None };
        }
        if !self.state.is_in_frame || !self.find_step() {
            // What a frame is given takes effect before its first step is looked for.
            return if self.begin_frame(clock, observer, commands) { Yield::Dispatched } else { Yield::Idle };
        }

        // A step in which no statement was seen to run counts too, so that a limit ends a loop of them.
        let step = &self.launch.steps[self.state.step];
        let issued = step_commands(&self.launch, step);
        let is_transfer = matches!(step.work, Work::Transfer(_) | Work::Upload(_));
        let was_idle = !is_transfer && self.state.steps_at_issue == Some(clock.steps);
        let cost = u64::from(was_idle) + issued.iter().map(cost_of).sum::<u64>();
        if cost > 0 && clock.steps >= clock.stop_steps {
            return Yield::Paused;
        }
        clock.steps += cost;
        self.state.steps_at_issue = Some(clock.steps);

        self.state.log_is_unread = self.step_log().is_some();
        self.state.frames.begin_repetition(&self.launch, self.state.repeats_done, commands);
        self.state.repeats_done += 1;
        commands.extend(issued.into_iter().map(|command| self.placed(command)));
        Yield::Dispatched
    }

    fn act(&mut self, action: &Action) -> Result<(), Finding> {
        self.state.frames.queue(&self.launch, action)
    }

    fn frames_queued(&self) -> u32 {
        self.state.frames.queued
    }

    /// A plain run is not spoken of as a frame.
    fn frame(&self) -> Option<u32> {
        let play = &self.launch.play;
        let frame = self.state.frames.begun.checked_sub(1)?;
        (frame > 0 || play.is_animation || play.frames > 1).then_some(frame)
    }

    fn supply(&mut self, _: BufferId, words: Vec<u32>) {
        let Some((log, group_size)) = self.step_log() else { return };
        let (lines, failure) = log.read(&words, group_size);
        for line in &lines {
            let kept = self.state.log_meter.admit(line);
            // A replay prints again what the log already holds.
            if self.state.log_meter.lines() > self.log.len() {
                self.log.extend(kept);
            }
        }
        self.state.log_is_unread = false;
        self.state.failure = failure;
    }

    fn log(&self) -> &[String] {
        &self.log[..self.state.log_meter.lines().min(self.log.len())]
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        let made = (0..).zip(&self.launch.buffers[..self.state.buffers_made]);
        made.map(|(id, planned)| output_of(BufferId(id), planned)).collect()
    }

    /// A capture has thousands of outputs, and to read each by way of the list of all would take minutes.
    fn output_named(&self, name: &str) -> Option<Output<'_>> {
        let made = &self.launch.buffers[..self.state.buffers_made];
        let index = made.iter().position(|planned| planned.info.name == name)?;
        Some(output_of(BufferId(index as u64), &made[index]))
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
