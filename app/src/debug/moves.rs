//! The moves that the page offers, with their names, icons and keys.

use leptos::prelude::*;
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::{Depth, Direction, Line, Move};

use super::session::{choices, go, is_open};
use crate::shell::Command;
use crate::state::{Tone, app};

/// What one direction of a move is called, and its keys, the main one first.
pub struct Binding {
    pub name: &'static str,
    pub keys: &'static [&'static str],
}

/// A move and its reverse.
pub struct Reversible {
    forward: Binding,
    back: Binding,
    /// Outside a session, going forward starts one.
    starts_session: bool,
    /// `None` where it needs a line in the editor, and there is none.
    to: fn(Direction) -> Option<Move>,
}

/// A move with two buttons in the toolbar.
pub struct Tool {
    pub icon: &'static str,
    pub emphasis: Emphasis,
    pub moves: Reversible,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    IconsOnly,
    NamedForward,
    /// Both buttons are named, and stand out.
    Main,
}

fn step(direction: Direction, depth: Depth) -> Option<Move> {
    Some(Move::Step(direction, depth, choices().unit.get_untracked()))
}

fn to_cursor(direction: Direction) -> Option<Move> {
    let (file, number) = app().line.get_untracked()?;
    Some(Move::Line(direction, Line { file, number }))
}

/// From the middle of the toolbar outwards.
pub static TOOLS: [Tool; 5] = [
    Tool {
        icon: "M2.5 8h8M7.5 4.8 10.7 8l-3.2 3.2M13.5 4v8",
        emphasis: Emphasis::Main,
        moves: Reversible {
            forward: Binding { name: "Step", keys: &["F11"] },
            back: Binding { name: "Step back", keys: &["Alt+F11"] },
            starts_session: true,
            to: |direction| step(direction, Depth::Into),
        },
    },
    Tool {
        icon: "M2.5 9a5.5 5 0 0 1 10.3-1.6M13.4 3.8v4h-4M8 12.4v.2",
        emphasis: Emphasis::IconsOnly,
        moves: Reversible {
            forward: Binding { name: "Step over", keys: &["F10"] },
            back: Binding { name: "Back over", keys: &["Shift+F10", "Alt+F10"] },
            starts_session: true,
            to: |direction| step(direction, Depth::Over),
        },
    },
    Tool {
        icon: "M4 13.5V8.5a3.5 3.5 0 0 1 3.5-3.5H13M10.2 2.2 13 5l-2.8 2.8",
        emphasis: Emphasis::IconsOnly,
        moves: Reversible {
            forward: Binding { name: "Step out", keys: &["Shift+F11"] },
            back: Binding { name: "Back out", keys: &["Alt+Shift+F11"] },
            starts_session: true,
            to: |direction| step(direction, Depth::Out),
        },
    },
    Tool {
        icon: "M2 4.5h7M2 8h7M2 11.5h7M12.5 2v12",
        emphasis: Emphasis::NamedForward,
        moves: Reversible {
            forward: Binding { name: "Next barrier", keys: &["F8"] },
            back: Binding { name: "Previous barrier", keys: &["Shift+F8"] },
            starts_session: true,
            to: |direction| Some(Move::Barrier(direction)),
        },
    },
    Tool {
        icon: "M2.5 3.5v9L8 8zM8.5 3.5v9L14 8z",
        emphasis: Emphasis::NamedForward,
        moves: Reversible {
            forward: Binding { name: "Continue", keys: &["F5"] },
            back: Binding { name: "Reverse", keys: &["Shift+F5", "Alt+F5"] },
            starts_session: true,
            to: |direction| Some(Move::Continue(direction)),
        },
    },
];

/// Those of the "Go to" menu.
pub static JUMPS: [Reversible; 6] = [
    Reversible {
        forward: Binding { name: "Forward to the cursor", keys: &["Ctrl+F10"] },
        back: Binding { name: "Back to the cursor", keys: &["Ctrl+Shift+F10"] },
        starts_session: true,
        to: to_cursor,
    },
    Reversible {
        forward: Binding { name: "Next workgroup", keys: &[] },
        back: Binding { name: "Previous workgroup", keys: &[] },
        starts_session: false,
        to: |direction| Some(Move::Workgroup(direction)),
    },
    Reversible {
        forward: Binding { name: "Next launch", keys: &[] },
        back: Binding { name: "Previous launch", keys: &[] },
        starts_session: false,
        to: |direction| Some(Move::Launch(direction)),
    },
    Reversible {
        forward: Binding { name: "First NaN", keys: &[] },
        back: Binding { name: "Previous NaN", keys: &[] },
        starts_session: true,
        to: |direction| Some(Move::Nan(direction)),
    },
    Reversible {
        forward: Binding { name: "Next fault", keys: &[] },
        back: Binding { name: "Previous fault", keys: &[] },
        starts_session: false,
        to: |direction| Some(Move::Fault(direction)),
    },
    Reversible {
        forward: Binding { name: "End of the recording", keys: &[] },
        back: Binding { name: "Start of the recording", keys: &[] },
        starts_session: false,
        to: |direction| Some(Move::Seek(if direction == Forward { u64::MAX } else { 0 })),
    },
];

impl Reversible {
    pub fn binding(&self, direction: Direction) -> &Binding {
        match direction {
            Forward => &self.forward,
            Back => &self.back,
        }
    }

    pub fn take(&self, direction: Direction) {
        match (self.to)(direction) {
            Some(to) => go(to),
            None => app().say(Tone::Warning, "Click a line in the editor first"),
        }
    }

    /// A command has one key or none, so a move has a command for each of its keys.
    fn add_commands(&'static self, direction: Direction) {
        let Binding { name, keys } = *self.binding(direction);
        let starts_session = self.starts_session && direction == Forward;
        for keys in if keys.is_empty() { &[""] } else { keys } {
            let command = Command::new(name, move || self.take(direction));
            command.keys(keys).enabled(move || starts_session || is_open()).add();
        }
    }
}

pub fn install() {
    for moves in TOOLS.iter().map(|tool| &tool.moves).chain(&JUMPS) {
        moves.add_commands(Forward);
        moves.add_commands(Back);
    }
}
