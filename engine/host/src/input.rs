//! What a script can read about the frame that it runs in.

use warpscope_script::ir::{Intrinsic, Mouse};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameInput {
    pub time: f32,
    pub delta_time: f32,
    pub frame: u32,
    pub mouse_position: [f32; 2],
    pub mouse_delta: [f32; 2],
    pub mouse_down: bool,
    pub mouse_right_down: bool,
    pub mouse_wheel: f32,
}

/// One part of a [`FrameInput`], by the word at which it starts. The host machine's memory begins with these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Input(pub u32);

pub const INPUT_WORDS: usize = 10;

impl Input {
    pub fn of(intrinsic: Intrinsic) -> Option<Self> {
        Some(Self(match intrinsic {
            Intrinsic::Time => 0,
            Intrinsic::DeltaTime => 1,
            Intrinsic::Frame => 2,
            Intrinsic::Mouse(Mouse::Down) => 3,
            Intrinsic::Mouse(Mouse::RightDown) => 4,
            Intrinsic::Mouse(Mouse::Wheel) => 5,
            Intrinsic::Mouse(Mouse::Position) => 6,
            Intrinsic::Mouse(Mouse::Delta) => 8,
            _ => return None,
        }))
    }

    pub fn name(self) -> &'static str {
        let names =
            ["Time", "DeltaTime", "Frame", "Mouse.Down", "Mouse.RightDown", "Mouse.Wheel", "Mouse.Position"];
        names.get(self.0 as usize).unwrap_or(&"Mouse.Delta")
    }
}

impl FrameInput {
    pub(crate) fn words(&self) -> [u32; INPUT_WORDS] {
        let [time, delta_time, wheel] = [self.time, self.delta_time, self.mouse_wheel].map(f32::to_bits);
        let [[x, y], [dx, dy]] = [self.mouse_position, self.mouse_delta].map(|it| it.map(f32::to_bits));
        [
            time,
            delta_time,
            self.frame,
            self.mouse_down.into(),
            self.mouse_right_down.into(),
            wheel,
            x,
            y,
            dx,
            dy,
        ]
    }
}
