//! What a script can read about the frame that it runs in. The host machine's memory begins with it.

use warpscope_base::action::Frame;
use warpscope_codegen::Input;
use warpscope_script::ir::Mouse;

pub const INPUT_WORDS: usize = 14;

/// The word at which an input starts.
pub fn address(input: Input) -> usize {
    match input {
        Input::Time => 0,
        Input::DeltaTime => 1,
        Input::Frame => 2,
        Input::Mouse(Mouse::Down) => 3,
        Input::Mouse(Mouse::RightDown) => 4,
        Input::Mouse(Mouse::Wheel) => 5,
        Input::Mouse(Mouse::Position) => 6,
        Input::Mouse(Mouse::Delta) => 8,
        Input::Mouse(Mouse::KeysDown) => 10,
        Input::Mouse(Mouse::KeysPressed) => 12,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FrameInput {
    pub number: u32,
    /// Of all the frames before it.
    pub ticks_before: u64,
    pub frame: Frame,
}

impl FrameInput {
    pub fn store(&self, memory: &mut [u32]) {
        let seconds = |ticks: u64| ((ticks as f64 / f64::from(Frame::TICKS_PER_SECOND)) as f32).to_bits();
        // The memory still holds the frame before.
        let down = self.frame.keys.words();
        let pressed = [0, 1].map(|word| down[word] & !memory[address(Input::Mouse(Mouse::KeysDown)) + word]);

        let mut put = |input, words: &[u32]| memory[address(input)..][..words.len()].copy_from_slice(words);
        let mouse = self.frame.mouse;
        put(Input::Time, &[seconds(self.ticks_before)]);
        put(Input::DeltaTime, &[seconds(self.frame.ticks.into())]);
        put(Input::Frame, &[self.number]);
        put(Input::Mouse(Mouse::Down), &[mouse.down.into()]);
        put(Input::Mouse(Mouse::RightDown), &[mouse.right_down.into()]);
        put(Input::Mouse(Mouse::Wheel), &[mouse.wheel.to_bits()]);
        put(Input::Mouse(Mouse::Position), &mouse.position.map(f32::to_bits));
        put(Input::Mouse(Mouse::Delta), &mouse.delta.map(f32::to_bits));
        put(Input::Mouse(Mouse::KeysDown), &down);
        put(Input::Mouse(Mouse::KeysPressed), &pressed);
    }
}
