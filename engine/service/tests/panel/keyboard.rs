//! What `Keyboard` tells a script of its frames' keys.

use warpscope_base::action::{Action, Frame, Keys};
use warpscope_protocol::check::Check;
use warpscope_protocol::panel::Inspect;
use warpscope_protocol::run::Device;

use super::script;
use crate::support::{DEVICES, act, ask, recording, run, words};

fn frame(codes: &[&str]) -> Action {
    let keys = codes.iter().map(|code| Keys::of_code(code).unwrap()).fold(Keys::default(), Keys::with);
    Action::Frame(Frame { keys, ..Frame::default() })
}

#[test]
fn a_key_is_down_while_it_is_held_and_pressed_in_its_first_frame() {
    let project = script(
        "uint[] seen = new uint[4];
        uint Both(Key key) => (Keyboard.IsDown(key) ? 10u : 0u) + (Keyboard.WasPressed(key) ? 1u : 0u);
        [Kernel] void Note(uint i) => seen[Frame] = Both(Key.Left);
        void Update() { Dispatch(Note, 1); Print(Both(Key.W)); }",
    );
    for device in DEVICES {
        run(&project, device);
        let report = act([&["KeyW"][..], &["KeyW", "ArrowLeft"], &["ArrowLeft"], &["KeyW"]].map(frame));
        assert_eq!(report.log, ["11", "10", "0", "11"]);
        assert_eq!(words("seen"), [0, 11, 10, 0]);
    }
    let animation = ask(Inspect).unwrap().animation.unwrap();
    assert!(animation.reads_keys && !animation.reads_mouse);
}

#[test]
fn each_key_has_the_name_of_its_code() {
    run(
        &script("void Update() { for (int k = 0; k < 70; k++) if (Keyboard.IsDown((Key)k)) Print((Key)k); }"),
        Device::Simulator,
    );
    let name = |code: &str| match ["Left", "Right"].into_iter().find(|side| code.ends_with(side)) {
        Some(side) => format!("{side}{}", code.trim_end_matches(side).trim_start_matches("Arrow")),
        None => code.trim_start_matches("Key").trim_start_matches("Arrow").to_owned(),
    };
    assert_eq!(act(Keys::CODES.map(|code| frame(&[code]))).log, Keys::CODES.map(name));
}

#[test]
fn check_replays_the_keys() {
    let project = script(
        "uint[] last = new uint[1];
        [Kernel] void Note(uint i) { if (Keyboard.IsDown(Key.Space)) last[0] = i; }
        void Update() => Dispatch(Note, 2);",
    );
    let races = |codes| {
        let recording = recording(&project, &[frame(&[]), frame(codes)]);
        let findings = ask(Check { recording, ..Check::default() }).unwrap().run.findings;
        findings.iter().any(|finding| finding.kind.name() == "data-race")
    };
    assert_eq!((races(&["Enter"]), races(&["Space"])), (false, true));
}
