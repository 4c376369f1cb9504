//! The Debug button, the toolbar of steps, and their keys.

use leptos::prelude::*;
use warpscope_base::words::capitalized;
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::{Depth, Direction, Line, Move, Standing, Unit};
use warpscope_protocol::run::Device;

use super::inputs::choice;
use super::kernels;
use super::session::{self, choices, go, here, is_assembly, is_open};
use crate::run::{self, state};
use crate::shell::{self, Command, Slot};
use crate::state::{Tone, app};
use crate::widgets::{self, grouped, icon, icon_button, icons, prose};

const INTO: &str = "M2.5 8h8M7.5 4.8 10.7 8l-3.2 3.2M13.5 4v8";
const OVER: &str = "M2.5 9a5.5 5 0 0 1 10.3-1.6M13.4 3.8v4h-4M8 12.4v.2";
const OUT: &str = "M4 13.5V8.5a3.5 3.5 0 0 1 3.5-3.5H13M10.2 2.2 13 5l-2.8 2.8";
const BARRIER: &str = "M2 4.5h7M2 8h7M2 11.5h7M12.5 2v12";
const CONTINUE: &str = "M2.5 3.5v9L8 8zM8.5 3.5v9L14 8z";

/// A way to move: its name and keys forward, its name and keys back, and where it goes.
struct Way {
    names: [&'static str; 2],
    keys: [&'static [&'static str]; 2],
    to: fn(Direction) -> Option<Move>,
}

fn step(direction: Direction, depth: Depth) -> Option<Move> {
    Some(Move::Step(direction, depth, choices().unit.get_untracked()))
}

/// Those of the toolbar, from its middle outwards.
static STEPS: [(&str, Way); 5] = [
    (
        INTO,
        Way { names: ["Step", "Step back"], keys: [&["F11"], &["Alt+F11"]], to: |it| step(it, Depth::Into) },
    ),
    (
        OVER,
        Way {
            names: ["Step over", "Back over"],
            keys: [&["F10"], &["Shift+F10", "Alt+F10"]],
            to: |it| step(it, Depth::Over),
        },
    ),
    (
        OUT,
        Way {
            names: ["Step out", "Back out"],
            keys: [&["Shift+F11"], &["Alt+Shift+F11"]],
            to: |it| step(it, Depth::Out),
        },
    ),
    (
        BARRIER,
        Way {
            names: ["Next barrier", "Previous barrier"],
            keys: [&["F8"], &["Shift+F8"]],
            to: |it| Some(Move::Barrier(it)),
        },
    ),
    (
        CONTINUE,
        Way {
            names: ["Continue", "Reverse"],
            keys: [&["F5"], &["Shift+F5", "Alt+F5"]],
            to: |it| Some(Move::Continue(it)),
        },
    ),
];

/// Those of the "Go to" menu.
static JUMPS: [Way; 6] = [
    Way {
        names: ["Forward to the cursor", "Back to the cursor"],
        keys: [&["Ctrl+F10"], &["Ctrl+Shift+F10"]],
        to: |it| app().line.get_untracked().map(|(file, number)| Move::Line(it, Line { file, number })),
    },
    Way {
        names: ["Next workgroup", "Previous workgroup"],
        keys: [&[], &[]],
        to: |it| Some(Move::Workgroup(it)),
    },
    Way { names: ["Next launch", "Previous launch"], keys: [&[], &[]], to: |it| Some(Move::Launch(it)) },
    Way { names: ["First NaN", "Previous NaN"], keys: [&[], &[]], to: |it| Some(Move::Nan(it)) },
    Way { names: ["Next fault", "Previous fault"], keys: [&[], &[]], to: |it| Some(Move::Fault(it)) },
    Way {
        names: ["End of the recording", "Start of the recording"],
        keys: [&[], &[]],
        to: |it| Some(Move::Seek(if it == Forward { u64::MAX } else { 0 })),
    },
];

impl Way {
    fn take(&self, direction: Direction) {
        match (self.to)(direction) {
            Some(to) => go(to),
            None => app().say(Tone::Warning, "Click a line in the editor first"),
        }
    }
}

pub fn install() {
    for way in STEPS.iter().map(|it| &it.1).chain(&JUMPS) {
        for direction in [Forward, Back] {
            let keys = way.keys[direction as usize];
            // The keys that go forward start a session too.
            let starts = direction == Forward && (!keys.is_empty() || way.names[0] == "First NaN");
            for keys in if keys.is_empty() { &[""] } else { keys } {
                let command = Command::new(way.names[direction as usize], move || way.take(direction));
                command.keys(keys).enabled(move || starts || is_open()).add();
            }
        }
    }
    Command::new("Debug", session::start_as_asked).add();
    Command::new("End the debugging session", session::end).enabled(is_open).add();
    shell::add(Slot::BarMiddle, 10, || {
        view! {
            <button class="quiet" title="Step through every thread, forward and back (F5)" on:click=|_| session::start_as_asked()>
                {icon(icons::BUG)} "Debug"
            </button>
        }
    });
    shell::add(Slot::UnderBar, 10, || || is_open().then(|| untrack(toolbar)));
}

fn step_button(direction: Direction, (path, way): &'static (&'static str, Way)) -> AnyView {
    let (name, is_main) = (way.names[direction as usize], *path == INTO);
    let label = (is_main || (direction == Forward && *path != OUT && *path != OVER)).then_some(name);
    view! {
        <button
            class:quiet=!is_main
            class:icon-only=label.is_none()
            class:mirrored=direction == Back
            aria-label=name
            title=format!("{name} ({})", way.keys[direction as usize][0])
            on:click=move |_| way.take(direction)
        >
            {icon(path)} {label}
        </button>
    }
    .into_any()
}

fn play_button(direction: Direction) -> AnyView {
    let is_playing = move || state().playing.get() == Some(direction);
    let name = move || if is_playing() { "Pause" } else { ["Play", "Play backward"][direction as usize] };
    view! {
        <button class="quiet icon-only" class:mirrored=direction == Back aria-label=name title=name on:click=move |_| session::play(direction)>
            {move || icon(if is_playing() { icons::PAUSE } else { icons::PLAY })}
        </button>
    }
    .into_any()
}

fn jump_menu() -> AnyView {
    let is_open = RwSignal::new(false);
    let item = move |way: &'static Way, direction: Direction| {
        let press = move |_| {
            is_open.set(false);
            way.take(direction);
        };
        view! {
            <button class="item" on:click=press>
                <span>{way.names[direction as usize]}</span>
                <kbd>{way.keys[direction as usize].first().copied()}</kbd>
            </button>
        }
    };
    let items = move || {
        let items = JUMPS.iter().flat_map(|way| [item(way, Forward), item(way, Back)]);
        view! {
            <div class="backdrop" on:click=move |_| is_open.set(false)></div>
            <div class="items">{items.collect_view()}</div>
        }
    };
    let on_key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
        "Escape" => is_open.set(false),
        _ => widgets::move_focus(event),
    };
    view! {
        <div class="menu" on:keydown=on_key>
            <button class="quiet" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.set(!is_open.get_untracked())>
                "Go to" {icon(icons::CHEVRON_DOWN)}
            </button>
            {move || is_open.get().then(items)}
        </div>
    }
    .into_any()
}

fn toolbar() -> AnyView {
    let units = || {
        let units: &[_] = match is_assembly() {
            true => &[
                ("thread", Unit::Thread),
                ("block", Unit::Workgroup),
                ("instruction", Unit::Instruction),
                ("cycle", Unit::Cycle),
            ],
            false => &[
                ("thread", Unit::Thread),
                ("warp", Unit::Warp),
                ("workgroup", Unit::Workgroup),
                ("any thread", Unit::Instruction),
            ],
        };
        units.iter().map(|&(name, unit)| (format!("by {name}"), unit)).collect()
    };
    let speeds = || [1, 4, 15, 60, 600, 6000, 600_000].map(|it| (format!("{}/s", grouped(it)), it)).into();
    let standing = Memo::new(|_| here(|here| Some(here.standing.clone())));
    let place = move || standing.read().as_ref().map(describe_place);
    let last_place = move || {
        let end = standing.get()?;
        Some(describe_place(&Standing {
            position: end.length,
            cycles: end.cycles.map(|(_, all)| (all, all)),
            ..end
        }))
    };
    // Apart, so that a longer recording never resets the handle.
    let length = Memo::new(|_| here(|it| it.standing.length));
    view! {
        <div class="debug-bar" role="toolbar" aria-label="Stepping">
            {STEPS.iter().rev().map(|it| step_button(Back, it)).collect_view()}
            {STEPS.iter().map(|it| step_button(Forward, it)).collect_view()}
            {choice("Whose statements a step counts", choices().unit, units)} {jump_menu()}
            <span class="divider"></span>
            {play_button(Back)} {play_button(Forward)} {choice("Speed of play", choices().speed, speeds)}
            <input
                type="range"
                aria-label="Position in the recording"
                min="0"
                max=move || length.get()
                prop:value=move || here(|it| it.standing.position as f64)
                on:input=|event| _ = event_target_value(&event).parse().map(|position| go(Move::Seek(position)))
            />
            <span class="debug-place" data-widest=last_place>{place}</span>
            {icon_button(icons::CLOSE, "End the session", session::end)}
        </div>
        <div class="debug-news" class:stale=|| choices().change.get().is_some()>
            <div aria-live="polite">{news}</div>
            {origin}
        </div>
    }
    .into_any()
}

fn describe_place(standing: &Standing) -> String {
    let more = if standing.is_complete { "" } else { "+" };
    let of = |unit: &str, (now, all)| format!("{unit} {} of {}{more}", grouped(now), grouped(all));
    let steps = of("step", (standing.position, standing.length));
    standing.cycles.map_or(steps.clone(), |cycles| format!("{}, {steps}", of("cycle", cycles)))
}

fn news() -> AnyView {
    let again =
        view! { <button class="link" on:click=|_| session::start_as_asked()>"Record it again"</button> };
    let stale = choices().change.get().map(|change| format!("{} since this recording.", change.in_words()));
    if session::is_edited() {
        return view! { <span>{stale} " The next step records it again."</span> {again} }.into_any();
    }
    let faults = here(|here| here.touches.faults.iter().map(|fault| capitalized(fault)).collect::<Vec<_>>());
    let news = state().news.get().filter(|news| !faults.contains(news));
    let advice = "Click a memory cell to see who wrote it, or left of a line number for a breakpoint.";
    let is_quiet = stale.is_none() && news.is_none() && faults.is_empty();
    view! {
        {stale.map(|sentence| view! { <span>{sentence}</span> {again} })}
        <span>{news.as_deref().map(prose)}</span>
        <span class="error">{prose(&faults.join(". "))}</span>
        <span class="dim">{is_quiet.then_some(advice)}</span>
    }
    .into_any()
}

/// What the session holds of its run, and the ways to the rest.
fn origin() -> Option<AnyView> {
    let session = state().session.get()?;
    let hybrid = (session.device == Device::Gpu).then(|| {
        view! { <button class="link" on:click=|_| kernels::open()>"Part on the CPU: the other kernels ran on the GPU"</button> }
    });
    let start = session.starts_at.map(|place| {
        view! {
            <span class="dim">"Starts at " {prose(&place)}</span>
            <button class="link" on:click=|_| session::start_as_asked()>"Record from the start"</button>
        }
    });
    Some(view! { {hybrid} {start} {session.has_frames.then(frame_box)} }.into_any())
}

fn frame_box() -> AnyView {
    let frame = Memo::new(|_| here(|here| here.standing.frame));
    let enter = |event| {
        if let Ok(frame) = event_target_value(&event).parse() {
            run::intend(|controller| controller.debug_frame(frame));
        }
    };
    view! {
        <label class="debug-frame">
            "Frame"
            <input
                type="number"
                min="0"
                aria-label="Go to frame"
                placeholder="none"
                prop:value=move || frame.get().map(|frame| frame.to_string()).unwrap_or_default()
                on:change=enter
            />
        </label>
    }
    .into_any()
}
