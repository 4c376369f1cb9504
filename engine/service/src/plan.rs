//! A recording made ready to be run again: its program compiled, and its actions those that fit that program.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use warpscope_base::action::{Action, Frame};
use warpscope_base::json_text::JsonText;
use warpscope_base::limits::Target;
use warpscope_base::source::Project;
use warpscope_host::Host;
use warpscope_launch::recording::Actions;
use warpscope_launch::{Launch, Recording, Section};
use warpscope_protocol::Failure;

use crate::launch::give_setting;
use crate::program::{self, Code, Compiler, Executable};

/// What Check and Compare play of an animation that has played none: enough for a pair of swapped arrays to come
/// round again.
pub(crate) const UNASKED_FRAMES: u32 = 3;

#[derive(Clone)]
pub(crate) struct Plan {
    pub program: Rc<Executable>,
    pub recording: Recording,
    /// The actions that an edit has left with no field or method, in words.
    pub dropped: Vec<String>,
}

impl Plan {
    pub fn new(compiler: &mut Compiler, recording: &Recording, target: &Target) -> Result<Self, Failure> {
        let project = without_outdated_settings(compiler, recording, target)?;
        let program = compiler.program(&project, target)?;

        // A driver refuses an action when it is queued, so this one never has to run.
        let mut trial = program.driver(&[]);
        let mut actions = Actions::default();
        let mut dropped = Vec::new();
        for action in recording.actions().iter() {
            let fits = if action.is_frame() { program.takes_frames() } else { trial.act(&action).is_ok() };
            if fits {
                actions.push(action);
                continue;
            }
            let name = name_of(&action, None);
            if !dropped.contains(&name) {
                dropped.push(name);
            }
        }
        Ok(Self { recording: recording.with_project(project, actions), program, dropped })
    }

    pub fn actions(&self) -> &Actions {
        self.recording.actions()
    }

    pub fn with_actions(&self, actions: Actions) -> Self {
        Self { recording: self.recording.with_actions(actions), ..self.clone() }
    }

    /// `None` where the launch does not say.
    fn frames_of_launch(&self) -> Option<u32> {
        match &self.program.code {
            Code::Script(launch) => launch.frames,
            Code::Wgsl(launch) => Some(launch.play.frames),
            Code::Assembly(_) => None,
        }
    }

    /// Whether its run is worth speaking of in frames. Every WGSL run has one, and most have no use for another.
    pub fn has_frames(&self) -> bool {
        match &self.program.code {
            Code::Wgsl(launch) => launch.play.is_animation || self.frames() > 1,
            Code::Script(_) | Code::Assembly(_) => self.program.takes_frames(),
        }
    }

    /// Those of its launch and those that were played.
    pub fn frames(&self) -> u32 {
        self.frames_of_launch().unwrap_or(0) + self.actions().tally().frames as u32
    }

    /// Plays on until it has so many frames.
    pub fn play_until(&mut self, frames: u32) {
        for _ in self.frames()..frames {
            self.recording.push(Action::Frame(Frame::default()));
        }
    }

    /// An animation does its work in its frames, so one that has played none gets some, unless its launch asks
    /// for none.
    pub fn with_some_frames(mut self, frames: u32) -> Self {
        if self.program.takes_frames() && self.frames_of_launch().is_none() && self.frames() == 0 {
            self.play_until(frames);
        }
        self
    }

    /// The index of the action that plays a frame. `None` for one of the launch's.
    pub fn action_of_frame(&self, frame: u32) -> Option<usize> {
        let played_before = frame.checked_sub(self.frames_of_launch().unwrap_or(0))?;
        let mut frames = self.actions().iter().enumerate().filter(|(_, action)| action.is_frame());
        frames.nth(played_before as usize).map(|(index, _)| index)
    }

    /// "frame 12", or "the press of `Add`".
    pub fn name_of_action(&self, index: usize) -> Option<String> {
        let played_before = self.actions().iter().take(index).filter(Action::is_frame).count() as u32;
        let frame = self.frames_of_launch().unwrap_or(0) + played_before;
        Some(name_of(&self.actions().get(index)?, Some(frame)))
    }
}

/// The recording's project, without the settings of moved controls that no longer fit the script.
///
/// The value that a control had before it was moved is in no file that the user sees, so where an edit has made it
/// wrong it goes as the control's actions do, and is no mistake to report.
fn without_outdated_settings(
    compiler: &mut Compiler,
    recording: &Recording,
    target: &Target,
) -> Result<Arc<Project>, Failure> {
    let mut project = recording.project().clone();
    let moved: BTreeSet<&str> = recording.actions().without_frames().filter_map(Action::field).collect();
    let is_script = project.language().is_some_and(|language| language.capabilities().has_host_code);
    if moved.is_empty() || !is_script {
        return Ok(project);
    }

    // Refuses a project that is too large to compile.
    program::language(&project)?;
    // Any mistake in the script or the launch is reported when the whole program is compiled.
    let Some(compiled) = compiler.script(&project, target).compiled.clone() else { return Ok(project) };
    let Ok(launch) = Launch::of(&project) else { return Ok(project) };

    let mut trial = Host::new(compiled);
    for (path, value) in launch.entries(Section::Set).filter(|(path, _)| moved.contains(path.as_str())) {
        let fits = give_setting(&mut trial, &project, path, JsonText::of_valid(&value.to_string())).is_ok();
        if !fits {
            Launch::edit(Arc::make_mut(&mut project), |launch| launch.put(Section::Set, path, None))?;
        }
    }
    Ok(project)
}

/// `frame` is the number that it has, if it is one.
pub(crate) fn name_of(action: &Action, frame: Option<u32>) -> String {
    match (action, frame) {
        (Action::Frame(_), Some(frame)) => format!("frame {frame}"),
        (Action::Frame(_), None) => "frames".into(),
        (Action::Call(path), _) => format!("the press of `{path}`"),
        (Action::Set { path, .. } | Action::SetWord { path, .. } | Action::Load { path, .. }, _) => {
            format!("the change of `{path}`")
        }
    }
}
