//! What a script can read about the frame that it runs in. A kernel gets each through its uniform.

use warpscope_script::ir::Mouse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Time,
    DeltaTime,
    Frame,
    Mouse(Mouse),
}

impl Input {
    /// As a script spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "Time",
            Self::DeltaTime => "DeltaTime",
            Self::Frame => "Frame",
            Self::Mouse(Mouse::Position) => "Mouse.Position",
            Self::Mouse(Mouse::Delta) => "Mouse.Delta",
            Self::Mouse(Mouse::Down) => "Mouse.Down",
            Self::Mouse(Mouse::RightDown) => "Mouse.RightDown",
            Self::Mouse(Mouse::Wheel) => "Mouse.Wheel",
            Self::Mouse(Mouse::KeysDown) => "Keyboard.IsDown",
            Self::Mouse(Mouse::KeysPressed) => "Keyboard.WasPressed",
        }
    }
}
