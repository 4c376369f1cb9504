//! The host machine by itself.

use std::rc::Rc;

use expect_test::{Expect, expect};
use serde_json::json;
use warpscope_base::command::Command;
use warpscope_base::driver::{Driver, Yield};
use warpscope_base::json_text::JsonText;
use warpscope_base::limits::Target;
use warpscope_base::machine::Clock;
use warpscope_base::source::Sources;
use warpscope_host::{Compiled, Host};
use warpscope_protocol::run::Device;

use super::script;
use crate::support::{complaints, run, value};

fn started(members: &str) -> Host {
    let mut sources = Sources::new(&script(members));
    let checked = warpscope_script::check(&mut sources, &[]);
    let program = checked.program.unwrap_or_else(|| panic!("{:?}", checked.findings));
    let mut host = Host::new(Rc::new(Compiled::new(program, &sources, &Target::simulator()).unwrap()));
    host.start();
    host
}

/// The commands of all the work that is queued, which must need nothing from a device.
fn commands(host: &mut Host) -> Vec<Command> {
    let mut commands = Vec::new();
    loop {
        match host.advance(&mut Clock::unlimited(), &mut (), &mut commands) {
            Yield::Idle => return commands,
            Yield::Dispatched => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn any_snapshot_replays_to_the_same_states() {
    let mut host = started(
        r#"int[] list = new int[3000]; string text = "";
        int Fib(int n) { if (n < 2) return n; int sum = Fib(n - 1) + Fib(n - 2); return sum; }
        void Start() { for (int i = 0; i < 300; i++) { list[i * 7] = Fib(i % 4); text = $"{i}"; Print(text); if (i % 50 == 0) list = new int[3000]; } }"#,
    );
    let state_at = |host: &mut Host, clock: &mut Clock, position| {
        clock.stop_position = position;
        assert!(matches!(host.advance(clock, &mut (), &mut Vec::new()), Yield::Paused));
        (host.stack(&Default::default()), host.globals(&Default::default()), host.log().to_vec())
    };

    let mut clock = Clock::unlimited();
    let mut history = Vec::new();
    for position in (5..3000).step_by(97) {
        history.push((state_at(&mut host, &mut clock, position), host.snapshot(), clock));
    }

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let from = random.usize(..history.len());
        let (expected, _, to) = &history[random.usize(from..history.len())];
        let (_, snapshot, clock) = &history[from];
        host.restore(snapshot);
        assert_eq!(state_at(&mut host, &mut clock.clone(), to.position), *expected);
    }
}

#[test]
fn an_animation_moves_no_array_and_frees_what_it_drops() {
    let mut host = started(
        "Image picture = new Image(8, 8); float[] scratch;
         [Kernel(8, 8)] void Paint(uint2 id) => picture[id] = float4(Time, Mouse.Position, scratch[0]);
         void Update() { scratch = new float[4]; Dispatch(Paint, picture.Size); }",
    );
    for frame in 0..3 {
        host.play_frame(Default::default());
        let commands = commands(&mut host);
        let is_expected =
            matches!(commands[..], [Command::Create { .. }, Command::Dispatch(_), Command::Free(_)]);
        assert!(frame == 0 || is_expected, "{commands:?}");
    }
}

#[test]
fn controls_call_their_handlers_and_conditions() {
    let mut host = started(
        r#"[OnChange(Changed)] public int n; [ShowIf(n > 2)] public float extra;
        void Changed() => Print($"n = {n}");"#,
    );
    host.set("n", JsonText::of_valid("3")).unwrap();
    host.evaluate_conditions();
    commands(&mut host);
    assert_eq!(host.log(), ["n = 3"]);
    assert_eq!(host.conditions().values().collect::<Vec<_>>(), [&1]);
    assert!(host.set("n", JsonText::of_valid("0.5")).unwrap_err().message.contains("a whole number"));
    assert_eq!(
        host.set("extro", JsonText::of_valid("1")).unwrap_err().help.as_deref(),
        Some("did you mean `extra`?")
    );
}

#[test]
fn any_field_survives_being_set_and_read() {
    let members = "public struct Row { public string name; public double cost; public int[] parts; }
        public Row[] rows; public float3[,] grid; public long big;";
    let set = json!({
        "rows": [{"name": "é", "cost": 0.1, "parts": [1, 2]}, {"name": "", "cost": -2.5, "parts": null}],
        "grid": [[[1.0, 2.0, 3.0]], [[4.0, 5.0, 6.0]]],
        "big": 9007199254740993_i64,
    });
    let report = run(&script(members).with_launch(&json!({ "set": set }).to_string()), Device::Simulator);
    for (name, expected) in set.as_object().unwrap() {
        assert_eq!(value(&report, name), *expected);
    }
}

#[test]
fn faults_name_their_cause() {
    let fault = |start: &str, expected: Expect| {
        let members = format!(
            "int[] list = new int[3], none; int n = -1; int Down() => Down() + 1;\nvoid Start() {{ {start} }}"
        );
        expected.assert_eq(&complaints(&script(&members), Device::Simulator));
    };
    fault(
        "list[n] = 1;",
        expect![[r#"
            test.cs:3:16: out-of-bounds: index -1 is outside `list`, which has 3 elements
        "#]],
    );
    fault(
        "n = none[0];",
        expect![[r#"
            test.cs:3:20: out-of-bounds: `none` is null
              make it with `new` first
        "#]],
    );
    fault(
        "list = new int[n];",
        expect![[r#"
            test.cs:3:23: out-of-bounds: an array cannot have a length of -1
              a length is from 0 to 2147483647
        "#]],
    );
    fault(
        "list = new int[2000000000];",
        expect![[r#"
            test.cs:3:23: limit: this needs 7.5 GiB of memory beside the 524 bytes in use, and the limit is 2 GiB
              use smaller arrays, or set those no longer needed to `null`
        "#]],
    );
    fault(
        "Array.Copy(list, 1, list, 0, 3);",
        expect![[r#"
            test.cs:3:16: out-of-bounds: 3 elements from index 1 do not lie within an array of 3
              the last index is the length less one
        "#]],
    );
    fault(
        "Down();",
        expect![[r#"
            test.cs:2:58: limit: the recursion of `Down` is 50000 calls deep, which is the limit
              check that the recursion ends, or write it as a loop
        "#]],
    );
    fault(
        "n /= list[0];",
        expect![[r#"
            test.cs:3:16: division-by-zero: an integer is divided by zero
              as on a GPU, `x / 0` gives `x` and `x % 0` gives 0; test the divisor first
        "#]],
    );
}
