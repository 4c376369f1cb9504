//! "Who wrote this?" in scripts: the CPU's stores, arrays that change hands, and what a history calls things.

use warpscope_base::source::Project;
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::chart::{Mark, Request, View, Window};
use warpscope_protocol::debug::{MakeChart, Move, ReadHistory, Stops, Watchpoint};

use super::{cell, go, message_of, place, place_after, start, value, who_wrote};
use crate::support::ask;

fn script(text: &str) -> Project {
    Project::single("a.cs", text)
}

const SWAPS: &str = "class A : Script {
    int[] front = new int[16], back = new int[16];
    [Kernel] void Shift(int i) => back[(i + 1) % 16] = front[i] + 100;
    void Start() {
        for (int i = 0; i < 16; i++) front[i] = i;
        for (int round = 0; round < 3; round++) {
            Dispatch(Shift, 16);
            (front, back) = (back, front);
        }
    }
}";

const BOTH_SIDES: &str = "class A : Script {
    int[] data = new int[8], notes = new int[4];
    [Kernel] void Fill(int i) => data[i] = i * 2;
    void Start() {
        data[5] = 70;
        data[5] = 71;
        Dispatch(Fill, 8);
        data[5] = -1;
        data[6] = data[6] + 1000;
        notes[2] = 9;
        notes[2] = 9;
    }
}";

#[test]
fn an_array_is_followed_through_swaps() {
    let (arrival, here) = who_wrote(script(SWAPS), "front", 8);
    assert_eq!(
        arrival.message.unwrap(),
        "thread 7 writes `back[8]` on line 3; that array ends up as `front`"
    );
    let store = here.touches.touches.iter().find(|touch| touch.thread == 7 && touch.kind.writes()).unwrap();
    assert_eq!(store.value, "305");
}

#[test]
fn the_stores_of_the_cpu_are_found_without_a_copy() {
    let writer = |array, index| message_of(who_wrote(script(BOTH_SIDES), array, index));
    assert_eq!(writer("data", 5), "the CPU writes `data[5]` on line 8");
    assert_eq!(writer("data", 6), "the CPU writes `data[6]` on line 9");
    assert_eq!(writer("notes", 2), "the CPU writes `notes[2]` on line 11");
    assert_eq!(writer("notes", 0), "nothing has written `notes[0]` since `new` made it zero on line 2");
}

#[test]
fn histories_watchpoints_and_timelines_show_each_store_of_the_cpu() {
    start(script(BOTH_SIDES));
    let watched = cell("data[5]");
    let history = ask(ReadHistory { cell: watched, around: 0 }).unwrap();
    let stores = history.entries.iter().filter(|entry| !entry.value.is_empty());
    let stores: Vec<_> = stores.map(|entry| (entry.line.unwrap().number, entry.value.as_str())).collect();
    assert_eq!(stores, [(2, "0"), (5, "70"), (6, "71"), (3, "10"), (8, "-1")]);

    let watchpoint = Watchpoint { cell: watched, name: "data[5]".into(), on_read: false };
    let stops = Stops { breakpoints: Vec::new(), watchpoints: vec![watchpoint] };
    let visit = |direction| place_after(Move::Continue(direction), &stops);
    assert_eq!([visit(Forward), visit(Forward)], ["the CPU on line 8", "the end"]);
    assert_eq!(
        [visit(Back), visit(Back), visit(Back)],
        ["the CPU on line 8", "thread 5 on line 3", "the CPU on line 6"]
    );
    assert_eq!(value("data[5]"), "70");

    let chart = |view| ask(MakeChart(Request { view, window: Some(Window::ALL), by_cycle: false })).unwrap();
    let values = chart(View::Values("data".into())).heatmap;
    let mut seen: Vec<_> =
        (0..values.x.count).filter_map(|column| values.value_text(values.mark(column, 5))).collect();
    seen.dedup();
    assert_eq!(seen, ["0", "70", "71", "10", "-1"]);
    let accesses = chart(View::Accesses("notes".into()));
    let marked =
        (0..accesses.heatmap.x.count).filter(|&column| accesses.heatmap.mark(column, 2) != Mark::Empty);
    let last = u64::from(marked.max().unwrap());
    assert!(accesses.describe(last, 2).unwrap().ends_with("write by the CPU"));
    go(Move::Seek(accesses.target(last, 2).unwrap().position.unwrap()));
    assert_eq!(place(&go(Move::Play(Forward, 0))), "the CPU on line 11");
}

#[test]
fn a_store_is_found_in_an_array_that_shares_its_binding() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "j", "k"];
    let fields = names.map(|name| format!("{name} = new int[4]")).join(", ");
    let stores = names.map(|name| format!("{name}[i] = i + 1;")).join("\n");
    let text = format!(
        "class A : Script {{ int[] {fields}; [Kernel] void Fill(int i) {{\n{stores}\n}} void Start() => Dispatch(Fill, 4); }}"
    );
    for (line, name) in (2..).zip(names) {
        assert_eq!(
            message_of(who_wrote(script(&text), name, 3)),
            format!("thread 3 writes `{name}[3]` on line {line}")
        );
    }
}

#[test]
fn a_history_names_each_dispatch_and_calls_only_barriers_barriers() {
    let text = "class A : Script {
        int[] data = new int[2];
        [Kernel(2)] void Exchange(int i) { data[i] = i; Group.Sync(); int seen = data[1 - i]; }
        [Kernel(2)] void Bump(int i) => data[i] += 1;
        void Start() => Dispatch(Exchange, 2);
        void Update() => Dispatch(Bump, 2);
    }";
    start(script(text).with_launch(r#"{"frames": 2}"#));
    let entries = ask(ReadHistory { cell: cell("data[1]"), around: 0 }).unwrap().entries;
    let told: Vec<_> = entries.iter().map(|entry| (entry.part.as_str(), entry.follows_barrier)).collect();
    let bump = |part| [(part, false); 2];
    let first = [("On the CPU", false), ("Dispatch 1: `Exchange`", false), ("Dispatch 1: `Exchange`", true)];
    assert_eq!(
        told,
        [&first[..], &bump("Dispatch 2: `Bump`, frame 0"), &bump("Dispatch 3: `Bump`, frame 1")].concat()
    );
}
