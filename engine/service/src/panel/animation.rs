//! What the page must know of a program to play it.

use warpscope_launch::wgsl::{Input, Play};
use warpscope_protocol::panel::Animation;
use warpscope_script::ir::{self, Intrinsic, Mouse};

use crate::program::{Code, Executable};
use crate::reach::Reach;

/// `None` for a program that takes no frames.
pub(super) fn of(program: &Executable) -> Option<Animation> {
    match &program.code {
        _ if !program.takes_frames() => None,
        Code::Script(launch) => Some(of_script(launch.compiled.ir())),
        Code::Wgsl(launch) => Some(of_shader(&launch.play)),
        Code::Assembly(_) => None,
    }
}

fn of_script(script: &ir::Program) -> Animation {
    let update = Reach::of(script, script.update);
    let reads = |part| update.mouse.contains(&part);
    // A button's method sees the mouse and the keys of the last frame.
    let reads_anywhere = |is_of_keyboard: bool| {
        Reach::uses_anywhere(
            script,
            |used| matches!(used, Intrinsic::Mouse(part) if part.is_of_keyboard() == is_of_keyboard),
        )
    };
    let reads_keys = reads_anywhere(true);
    Animation {
        plays_at_once: true,
        reads_mouse: reads_anywhere(false),
        reads_keys,
        // A program that follows drags has no use for a plain click, which then opens the debugger. But to one
        // that reads keys, a click is the way to take the focus from the editor.
        takes_clicks: (reads(Mouse::Down) && !reads(Mouse::Delta)) || reads_keys,
        takes_wheel: reads(Mouse::Wheel),
        takes_keys: false,
    }
}

fn of_shader(play: &Play) -> Animation {
    let follows_drags = play.feeds(&Input::OF_DRAGS);
    Animation {
        plays_at_once: play.is_animation,
        reads_mouse: follows_drags || play.feeds(&[Input::Mouse, Input::Button, Input::Zoom]),
        reads_keys: false,
        takes_clicks: play.feeds(&[Input::Button]) && !follows_drags,
        takes_wheel: play.feeds(&[Input::Zoom]),
        takes_keys: play.feeds(&[Input::Keys]),
    }
}
