//! The debugger's place in a share link.

use std::cell::RefCell;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use warpscope_base::action::{Action, Frame};
use warpscope_base::finding::Moment;
use warpscope_base::machine::{HOST, Schedule};
use warpscope_base::source::Project;
use warpscope_launch::{Launch, Recording};
use warpscope_protocol::link::recording;
use warpscope_protocol::run::Device;

use super::saved::{self, Marks};
use super::session;
use crate::notices::{self, Notice};
use crate::projects;
use crate::run::{self, Bookmark, Cue, state};
use crate::state::{Tone, app};

const KEY: &str = "debug";
const VERSION: u32 = 2;
/// As many as a launch may ask for, which is where version 1 put them.
const MOST_OLD_FRAMES: usize = 100_000;

/// The stored shape. Fields may be added, and none may change its meaning.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    /// The position. Absent outside a session.
    step: Option<u64>,
    /// Absent for the CPU.
    thread: Option<u64>,
    /// Present if the other kernels ran on the GPU: those that did not, beside `[Cpu]`, with their groups.
    simulated: Option<Vec<(String, u32)>>,
    /// From version 2: what the session is of, unless that is the link's own recording.
    recording: Option<Json>,
    /// From version 2: the actions before step 0, for a session that starts at a checkpoint.
    skipped: Option<u32>,
    /// Present for a session of one of Check's reruns.
    #[serde(skip_serializing_if = "Option::is_none")]
    schedule: Option<Schedule>,
    /// In version 1: the buttons pressed and then the frames played, and whether there was more to the run.
    #[serde(skip_serializing)]
    calls: Vec<String>,
    #[serde(skip_serializing)]
    frames: usize,
    #[serde(skip_serializing)]
    approximate: bool,
}

thread_local! {
    /// A link's place, while its run is being replayed.
    static WAITING: RefCell<Option<Bookmark>> = RefCell::default();
}

/// `None` if there is neither a place nor a breakpoint to share.
fn store(shared: &Project) -> Option<Json> {
    let marks = Marks::now();
    let mut stored = Stored { version: VERSION, ..Stored::default() };
    if let Some((session, here)) = state().session.get().zip(state().here.get())
        && !session::is_edited()
    {
        stored.step = Some(here.point.position);
        stored.thread = Some(here.point.thread).filter(|&thread| thread != HOST);
        stored.skipped = session.skipped;
        stored.schedule = session.schedule;
        if session.device == Device::Gpu {
            stored.simulated = Some(app().simulated_kernels.get());
        }
        let is_the_links_run = session.recording.identity() == state().now.get().run;
        if !is_the_links_run {
            stored.recording = Some(projects::store_recording(&session.recording, shared));
        }
    } else if !marks.has_breakpoints() {
        return None;
    }

    // The fields of both lie in one object.
    let mut json = serde_json::to_value(stored).ok()?;
    let marks = serde_json::to_value(marks).ok()?;
    json.as_object_mut()?.extend(marks.as_object()?.clone());
    Some(json)
}

/// Takes up what a project that has just been opened brings.
fn restore() {
    notices::dismiss(KEY);
    WAITING.take();

    // It is taken out, so that it is not saved with the project. Writing would count as a change even if it is absent.
    let is_brought = app().extras.read().contains_key(KEY);
    let brought = if is_brought { app().extras.write().remove(KEY) } else { None };
    saved::restore(brought.as_ref().and_then(|json| Marks::deserialize(json).ok()));

    let Some(brought) = brought else { return };
    let Some(stored) = Stored::deserialize(&brought).ok().filter(|stored| stored.version <= VERSION) else {
        return say_unreadable();
    };
    app().simulated_kernels.set(stored.simulated.clone().unwrap_or_default());
    let Some(position) = stored.step else { return };
    let Some(recording) = stored.recording() else { return say_unreadable() };
    if stored.approximate {
        let text = "This link does not hold its author's frame times, mouse or earlier control values, so values may differ from theirs.";
        notices::notify(Notice::new(KEY, Tone::Plain, text));
    }

    let bookmark = Bookmark {
        recording,
        skipped: stored.skipped,
        device: if stored.simulated.is_some() { Device::Gpu } else { Device::Simulator },
        schedule: stored.schedule,
        moment: Moment { position, thread: stored.thread.unwrap_or(HOST) },
    };
    if state().is_starting.get() { WAITING.set(Some(bookmark)) } else { open(bookmark) }
}

fn say_unreadable() {
    let text = "The link's place in the debugger cannot be read. The program itself is whole.";
    notices::notify(Notice::new(KEY, Tone::Warning, text));
}

impl Stored {
    fn recording(&self) -> Option<Recording> {
        let mut project = Project::clone(&app().project.get());
        if self.version < 2 {
            // Its presses came before its launch's own frames, so they are that launch's calls.
            _ = Launch::edit(&mut project, |launch| launch.add_calls(&self.calls));
            let frames =
                std::iter::repeat_n(Action::Frame(Frame::default()), self.frames.min(MOST_OLD_FRAMES));
            return Some(Recording::new(project.into(), frames.collect()));
        }
        match &self.recording {
            Some(json) => recording::restore(json, &project).ok(),
            None => Some(run::intend(|controller| controller.recording())),
        }
    }
}

fn open(bookmark: Bookmark) {
    if bookmark.device == Device::Simulator {
        return run::intend(|controller| controller.debug_at(bookmark));
    }
    // Nothing of a stranger's starts on the GPU unasked.
    let notice = Notice::new(
        KEY,
        Tone::Plain,
        "This link holds a step of a recording that was made partly on the GPU.",
    );
    notices::notify(notice.action("Open it there", move || {
        app().trusted.set(true);
        run::intend(|controller| controller.debug_at(bookmark.clone()));
    }));
}

/// A place after a checkpoint needs the run up to there, so it waits until the user has that replayed.
fn open_after_replay(cue: &Cue) {
    let Cue::Replayed { is_whole } = *cue else { return };
    let can_open = |bookmark: &mut Bookmark| is_whole || bookmark.skipped.is_none();
    if let Some(bookmark) = WAITING.with_borrow_mut(|waiting| waiting.take_if(can_open)) {
        open(bookmark);
    }
}

pub fn install() {
    projects::add_to_links(KEY, "the debugger's place", store);
    projects::on_open(restore);
    run::on_cue(open_after_replay);
}
