//! What a program can be told while it plays.

use warpscope_base::layout::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Seconds played before this frame.
    Time,
    /// This frame's seconds.
    Delta,
    /// The frames before this one.
    Frame,
    /// How often the step has run already, of its `repeat`.
    Repetition,
    /// Where the pointer is, in pixels. A third component is the button.
    Mouse,
    /// As browsers number them: 0 for none, 1 for the left and 3 for the right.
    Button,
    /// Where the pointer last was with a button down.
    Drag,
    DragStart,
    /// How far that was from the frame before.
    DragDelta,
    /// Grows and shrinks with the wheel.
    Zoom,
    /// A bit for each key code.
    Keys,
}

impl Input {
    pub const ALL: [Self; 11] = [
        Self::Time,
        Self::Delta,
        Self::Frame,
        Self::Repetition,
        Self::Mouse,
        Self::Button,
        Self::Drag,
        Self::DragStart,
        Self::DragDelta,
        Self::Zoom,
        Self::Keys,
    ];
    pub const OF_DRAGS: [Self; 3] = [Self::Drag, Self::DragStart, Self::DragDelta];
    pub const KEY_CODES: u32 = 256;

    /// In a launch.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Delta => "delta",
            Self::Frame => "frame",
            Self::Repetition => "repetition",
            Self::Mouse => "mouse",
            Self::Button => "button",
            Self::Drag => "drag",
            Self::DragStart => "drag_start",
            Self::DragDelta => "drag_delta",
            Self::Zoom => "zoom",
            Self::Keys => "keys",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|input| input.name() == name)
    }

    pub(super) fn in_words(self) -> String {
        match self {
            Self::Delta => "the time step".into(),
            Self::Frame => "the frame's number".into(),
            Self::Button => "the mouse's button".into(),
            other => format!("the {}", other.name()),
        }
    }

    /// The error says what it needs.
    pub(super) fn fits(self, ty: &Type) -> Result<(), &'static str> {
        let (fits, needed) = match self {
            Self::Time | Self::Delta | Self::Zoom => {
                (matches!(ty, Type::Scalar(scalar) if scalar.is_float()), "a float")
            }
            Self::Repetition => {
                (matches!(ty, Type::Scalar(Scalar::U32 | Scalar::I32)), "a `u32` or an `i32`")
            }
            Self::Frame | Self::Button => (matches!(ty, Type::Scalar(_)), "a number"),
            Self::Mouse | Self::Drag | Self::DragStart | Self::DragDelta => {
                (matches!(ty, Type::Vector { .. }), "a vector")
            }
            Self::Keys => {
                let words = (Self::KEY_CODES / u32::BITS) as usize;
                let leaves = ty.leaves(words + 1);
                let fits = leaves.len() == words && leaves.iter().all(|leaf| leaf.scalar == Scalar::U32);
                (fits, "eight `u32`s")
            }
        };
        if fits { Ok(()) } else { Err(needed) }
    }
}
