//! The Debug button, the toolbar of a session, and the line under it that says why it stopped.

use leptos::prelude::*;
use warpscope_base::words::capitalized;
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::{Direction, ExecutionPoint, Move, Unit};
use warpscope_protocol::run::Device;

use super::inputs::choice;
use super::kernels;
use super::moves::{Binding, Emphasis, JUMPS, Reversible, TOOLS, Tool};
use super::session::{self, choices, go, has_cycles, here, is_open};
use crate::run::{self, state};
use crate::shell::{self, Command, Slot};
use crate::widgets::{self, grouped, icon, icon_button, icons, prose};

/// In turns a second.
const SPEEDS: [u64; 7] = [1, 4, 15, 60, 600, 6000, 600_000];

pub fn install() {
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

fn step_button(direction: Direction, tool: &'static Tool) -> AnyView {
    let Binding { name, keys } = *tool.moves.binding(direction);
    let is_main = tool.emphasis == Emphasis::Main;
    let is_named = is_main || (tool.emphasis == Emphasis::NamedForward && direction == Forward);
    let label = is_named.then_some(name);
    view! {
        <button
            class:quiet=!is_main
            class:icon-only=label.is_none()
            class:mirrored=direction == Back
            aria-label=name
            title=format!("{name} ({})", keys[0])
            on:click=move |_| tool.moves.take(direction)
        >
            {icon(tool.icon)} {label}
        </button>
    }
    .into_any()
}

fn play_button(direction: Direction) -> AnyView {
    let is_playing = move || state().playing.get() == Some(direction);
    let name = move || match direction {
        _ if is_playing() => "Pause",
        Forward => "Play",
        Back => "Play backward",
    };
    view! {
        <button class="quiet icon-only" class:mirrored=direction == Back aria-label=name title=name on:click=move |_| session::play(direction)>
            {move || icon(if is_playing() { icons::PAUSE } else { icons::PLAY })}
        </button>
    }
    .into_any()
}

fn jump_menu() -> AnyView {
    let is_open = RwSignal::new(false);
    let item = move |jump: &'static Reversible, direction: Direction| {
        let Binding { name, keys } = *jump.binding(direction);
        let press = move |_| {
            is_open.set(false);
            jump.take(direction);
        };
        view! {
            <button class="item" on:click=press>
                <span>{name}</span>
                <kbd>{keys.first().copied()}</kbd>
            </button>
        }
    };
    let items = move || {
        let items = JUMPS.iter().flat_map(|jump| [item(jump, Forward), item(jump, Back)]);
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

/// What a step can count, on the session's machine.
fn units() -> Vec<(String, Unit)> {
    let has_warps = state().here.get().is_none_or(|here| here.has_warps());
    let mut units = vec![("thread", Unit::Thread)];
    if has_warps {
        units.extend([
            ("warp", Unit::Warp),
            ("workgroup", Unit::Workgroup),
            ("any thread", Unit::Instruction),
        ]);
    } else {
        units.extend([("block", Unit::Workgroup), ("instruction", Unit::Instruction)]);
    }
    if has_cycles() {
        units.push(("cycle", Unit::Cycle));
    }
    units.into_iter().map(|(name, unit)| (format!("by {name}"), unit)).collect()
}

fn toolbar() -> AnyView {
    let speeds = || SPEEDS.map(|speed| (format!("{}/s", grouped(speed)), speed)).into();
    let point = Memo::new(|_| here(|here| Some(here.point.clone())));
    let place = move || point.read().as_ref().map(describe_place);
    // The label keeps the width of its longest text, so that the scrubber beside it stands still.
    let last_place = move || {
        let point = point.get()?;
        Some(describe_place(&ExecutionPoint {
            position: point.length,
            cycle: point.length_in_cycles,
            ..point
        }))
    };
    // Apart, so that a longer recording never resets the handle.
    let length = Memo::new(|_| here(|here| here.point.length));
    let scrub = |event| {
        if let Ok(position) = event_target_value(&event).parse() {
            go(Move::Seek(position));
        }
    };
    view! {
        <div class="debug-bar" role="toolbar" aria-label="Stepping">
            {TOOLS.iter().rev().map(|tool| step_button(Back, tool)).collect_view()}
            {TOOLS.iter().map(|tool| step_button(Forward, tool)).collect_view()}
            {choice("Whose statements a step counts", choices().unit, units)} {jump_menu()}
            <span class="divider"></span>
            {play_button(Back)} {play_button(Forward)} {choice("Speed of play", choices().speed, speeds)}
            <input
                type="range"
                aria-label="Position in the recording"
                min="0"
                max=move || length.get()
                prop:value=move || here(|here| here.point.position as f64)
                on:input=scrub
            />
            <span class="debug-place" data-widest=last_place>{place}</span>
            {icon_button(icons::CLOSE, "End the session", session::end)}
        </div>
        <div class="debug-news" class:stale=|| choices().change.get().is_some()>
            <div aria-live="polite">{stop_message}</div>
            {origin}
        </div>
    }
    .into_any()
}

/// "cycle 2 of 31, step 96 of 1,500+".
fn describe_place(point: &ExecutionPoint) -> String {
    let more = if point.is_complete { "" } else { "+" };
    let out_of = |unit: &str, now, all| format!("{unit} {} of {}{more}", grouped(now), grouped(all));
    let turns = out_of("step", point.position, point.length);
    match (point.cycle, point.length_in_cycles) {
        (Some(cycle), Some(cycles)) => format!("{}, {turns}", out_of("cycle", cycle, cycles)),
        _ => turns,
    }
}

fn stop_message() -> AnyView {
    let again =
        view! { <button class="link" on:click=|_| session::start_as_asked()>"Record it again"</button> };
    let stale = choices().change.get().map(|change| format!("{} since this recording.", change.in_words()));
    if session::is_edited() {
        return view! { <span>{stale} " The next step records it again."</span> {again} }.into_any();
    }

    let faults = here(|here| here.touches.faults.iter().map(|fault| capitalized(fault)).collect::<Vec<_>>());
    // A move to a fault says what the list of this turn's faults says too, and once is enough.
    let message = state().stop_message.get().filter(|message| !faults.contains(message));
    let advice = "Click a memory cell to see who wrote it, or left of a line number for a breakpoint.";
    let is_quiet = stale.is_none() && message.is_none() && faults.is_empty();
    view! {
        {stale.map(|sentence| view! { <span>{sentence}</span> {again} })}
        <span>{message.as_deref().map(prose)}</span>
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
    let frame = Memo::new(|_| here(|here| here.point.frame));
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
