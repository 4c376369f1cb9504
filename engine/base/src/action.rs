//! What a user can do to a script that has started: change a control, press a button, or play a frame.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::source::DataFile;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Action {
    Set {
        path: String,
        #[serde(with = "crate::json::as_text")]
        value: Json,
    },
    /// One cell of a table.
    SetWord {
        path: String,
        word: u32,
        bits: u32,
    },
    Load {
        path: String,
        file: Arc<DataFile>,
    },
    Call(String),
    Frame(Frame),
}

impl Action {
    /// The field that it changes.
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Set { path, .. } | Self::SetWord { path, .. } | Self::Load { path, .. } => Some(path),
            Self::Call(_) | Self::Frame(_) => None,
        }
    }

    pub fn is_frame(&self) -> bool {
        matches!(self, Self::Frame(_))
    }

    /// Both set one field, as a slider does on its way.
    pub fn is_superseded_by(&self, later: &Self) -> bool {
        matches!((self, later), (Self::Set { path, .. }, Self::Set { path: later_path, .. }) if path == later_path)
    }
}

/// One call of `Update`. Its number and its time follow from the frames before it.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// How long it lasts. A whole number adds up exactly, and takes little room in a link.
    pub ticks: u16,
    pub mouse: Mouse,
    pub keys: Keys,
}

impl Frame {
    pub const TICKS_PER_SECOND: u16 = 6000;
}

/// A sixtieth of a second, with the mouse at rest and no key down.
impl Default for Frame {
    fn default() -> Self {
        Self { ticks: Self::TICKS_PER_SECOND / 60, mouse: Mouse::default(), keys: Keys::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mouse {
    pub position: [f32; 2],
    pub delta: [f32; 2],
    pub down: bool,
    pub right_down: bool,
    pub wheel: f32,
}

impl Hash for Mouse {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { position: [x, y], delta: [dx, dy], down, right_down, wheel } = *self;
        // Adding zero makes -0 the 0 that it equals.
        [x, y, dx, dy, wheel].map(|number| (number + 0.0).to_bits()).hash(hasher);
        [down, right_down].hash(hasher);
    }
}

/// The keys that are down, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Keys(u64);

impl Keys {
    /// As browsers name a key's place on the keyboard, in the order of the standard library's `Key`.
    #[rustfmt::skip]
    pub const CODES: [&str; 59] = [
        "KeyA", "KeyB", "KeyC", "KeyD", "KeyE", "KeyF", "KeyG", "KeyH", "KeyI", "KeyJ", "KeyK", "KeyL",
        "KeyM", "KeyN", "KeyO", "KeyP", "KeyQ", "KeyR", "KeyS", "KeyT", "KeyU", "KeyV", "KeyW", "KeyX",
        "KeyY", "KeyZ", "Digit0", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5", "Digit6", "Digit7",
        "Digit8", "Digit9", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space", "Enter", "Escape",
        "Backspace", "Delete", "ShiftLeft", "ShiftRight", "Home", "End", "PageUp", "PageDown", "Minus",
        "Equal", "Comma", "Period", "Slash", "Semicolon", "BracketLeft", "BracketRight",
    ];

    /// `None` for a key that scripts cannot read.
    pub fn of_code(code: &str) -> Option<Self> {
        Self::CODES.iter().position(|known| *known == code).map(|bit| Self(1 << bit))
    }

    pub fn codes(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(Self::CODES).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, code)| code)
    }

    pub fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The low word first.
    pub fn words(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }
}
