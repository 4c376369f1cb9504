//! The debugger's place in a share link.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use warpscope_base::finding::Moment;
use warpscope_base::machine::HOST;
use warpscope_base::source::FileId;
use warpscope_protocol::debug::{Breakpoint, Line, Move, Sequel, Stops};
use warpscope_protocol::run::Device;

use super::session::{self, state};
use crate::projects;
use crate::shell::{self, Notice};
use crate::state::{Tone, app};

const KEY: &str = "debug";
const VERSION: u32 = 1;

/// The stored shape. Fields may be added, and none may change its meaning.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    version: u32,
    /// Absent outside a session.
    step: Option<u64>,
    /// Absent for the CPU.
    thread: Option<u64>,
    breakpoints: Vec<StoredBreakpoint>,
    watches: Vec<String>,
    /// Present if the other kernels ran on the GPU: those that did not, beside `[Cpu]`, with their groups.
    simulated: Option<Vec<(String, u32)>>,
    /// For a script: the buttons pressed and the frames played after the launch.
    calls: Vec<String>,
    frames: u64,
    approximate: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredBreakpoint {
    file: u16,
    line: u32,
    condition: String,
    threads: String,
}

fn store() -> Option<serde_json::Value> {
    let state = state();
    let standing = state.here.get().filter(|_| !state.is_stale.get()).map(|it| it.standing.clone());
    let store = |Breakpoint { line, condition, threads }| StoredBreakpoint {
        file: line.file.0,
        line: line.number,
        condition,
        threads,
    };
    let Sequel { calls, frames, is_approximate } = state.sequel.get();
    let stored = Stored {
        version: VERSION,
        calls,
        frames,
        approximate: is_approximate,
        step: standing.as_ref().map(|it| it.position),
        thread: standing.as_ref().map(|it| it.thread).filter(|&thread| thread != HOST),
        breakpoints: state.stops.get().breakpoints.into_iter().map(store).collect(),
        watches: state.watches.get(),
        simulated: (standing.is_some() && state.device.get() == Device::Gpu)
            .then(|| app().simulated_kernels.get()),
    };
    (stored.step.is_some() || !stored.breakpoints.is_empty()).then(|| serde_json::to_value(stored).ok())?
}

/// Drops what belonged to the last project, and takes up what this one brings.
fn restore() {
    let (app, state) = (app(), state());
    session::end();
    shell::dismiss(KEY);
    let is_brought = app.extras.read_untracked().contains_key(KEY);
    let brought = is_brought.then(|| app.extras.write().remove(KEY)).flatten();
    let stored = match brought.map(serde_json::from_value::<Stored>) {
        Some(Ok(stored)) if stored.version <= VERSION => stored,
        Some(_) => {
            shell::notify(Notice::new(
                KEY,
                Tone::Warning,
                "The link's place in the debugger cannot be read. The program itself is whole.",
            ));
            Stored::default()
        }
        None => Stored::default(),
    };
    let restore = |StoredBreakpoint { file, line, condition, threads }| Breakpoint {
        line: Line { file: FileId(file), number: line },
        condition,
        threads,
    };
    state.stops.set(Stops {
        breakpoints: stored.breakpoints.into_iter().map(restore).collect(),
        watchpoints: Vec::new(),
    });
    state.watches.set(stored.watches);
    app.simulated_kernels.set(stored.simulated.clone().unwrap_or_default());
    let Some(position) = stored.step else { return };
    let moment = Moment { position, thread: stored.thread.unwrap_or(HOST) };
    let sequel = Sequel { calls: stored.calls, frames: stored.frames, is_approximate: stored.approximate };
    let open = move |device| session::start_with(device, Move::Moment(moment), sequel.clone());
    if stored.approximate {
        let text = "This link does not hold its author's frame times, mouse or earlier control values, so values may differ from theirs.";
        shell::notify(Notice::new(KEY, Tone::Plain, text));
    }
    if stored.simulated.is_none() {
        return open(Device::Simulator);
    }
    // Nothing of a stranger's starts on the GPU unasked.
    let notice = Notice::new(
        KEY,
        Tone::Plain,
        "This link holds a step of a recording that was made partly on the GPU.",
    );
    shell::notify(notice.action("Open it there", move || {
        app.trusted.set(true);
        open(Device::Gpu);
    }));
}

pub fn install() {
    projects::add_to_links(KEY, "the debugger's step, thread and breakpoints", store);
    Effect::watch(|| app().opened.get(), |_, _, _| restore(), true);
}
