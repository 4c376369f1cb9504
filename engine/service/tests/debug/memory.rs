//! Who wrote a cell, its history, watchpoints, and what a step touches.

use warpscope_base::source::Project;
use warpscope_protocol::debug::Direction::{Back, Forward};
use warpscope_protocol::debug::history::PAGE;
use warpscope_protocol::debug::{History, Move, ReadCells, ReadHistory, Stops, Watchpoint};

use super::{
    cell, exchange, go, line, message, message_of, place, place_after, racy_sum, start, value, wgsl,
    who_wrote,
};
use crate::support::ask;

fn history(expression: &str, around: u64) -> History {
    ask(ReadHistory { cell: cell(expression), around }).unwrap()
}

#[test]
fn a_value_is_traced_back_through_workgroup_memory() {
    start(exchange());
    assert_eq!(message(Move::Writer(cell("tile[3]"))), "nobody has written `tile[3]` yet: it is still zero");
    let (arrival, here) = who_wrote(exchange(), "result", 70);
    assert_eq!(arrival.message.unwrap(), "thread 70 writes `result[70]` on line 15");
    let own: Vec<_> = here.touches.touches.iter().filter(|touch| touch.thread == 70).collect();
    let told: Vec<_> = own.iter().map(|touch| [&touch.name, &touch.before, &touch.value]).collect();
    assert_eq!(told, [["tile[57]", "1242", "1242"], ["result[70]", "0", "1242"]]);
    assert_eq!(place(&go(Move::Writer(own[0].cell))), "thread 121 on line 13");

    let entries = history("tile[57]", 0).entries;
    let told: Vec<_> = entries
        .iter()
        .map(|entry| (entry.thread, entry.follows_barrier, entry.races_with.is_some()))
        .collect();
    assert_eq!(told, [(121, false, false), (70, true, false)]);
}

#[test]
fn the_wrong_sum_leads_to_its_race() {
    let (_, here) = who_wrote(racy_sum(), "total", 0);
    assert_eq!(place(&here), "thread 768 on line 20");
    assert!(
        history("total", 0).entries.iter().all(|entry| entry.races_with.is_none()),
        "atomics do not race"
    );
    assert_eq!(place(&go(Move::Writer(cell("tile[0]")))), "thread 768 on line 18");
    let races: Vec<_> =
        history("tile[1]", 0).entries.into_iter().filter_map(|entry| entry.races_with).collect();
    assert!(races.contains(&"thread 768's read on line 18".to_owned()), "{races:?}");
}

#[test]
fn a_copied_value_is_traced_to_the_last_store_of_the_cpu() {
    let script = "class A : Script {
        int[] data = new int[40], other = new int[1];
        [Kernel] void Use(uint i) => other[0] = data[i];
        [Kernel] void Rest(uint i) => other[0] = 0;
        void Start() {
            data[3] = 8;
            Dispatch(Use, 1);
            for (int k = 0; k < 20; k++) data[k] = k + 5;
            data[7] = 0;
            Dispatch(Rest, 1);
            data[7] = 12;
            data[9] = 1;
            Dispatch(Rest, 1);
            Dispatch(Use, 1);
        }
    }";
    let writer = |index: u32| message_of(who_wrote(Project::single("a.cs", script), "data", index));
    assert_eq!(writer(3), "the CPU writes `data[3]` on line 8");
    assert_eq!(value("k"), "3", "the same value was stored before the first copy too");
    assert!(writer(7).contains("on line 11"), "it held 12 once before");
    assert!(writer(9).contains("on line 12"));
    assert_eq!(writer(30), "nothing has written `data[30]` since `new` made it zero on line 2");
}

#[test]
fn a_watchpoint_stops_at_stores_and_on_request_at_loads() {
    start(exchange());
    let watch = |on_read| Stops {
        breakpoints: Vec::new(),
        watchpoints: vec![Watchpoint { cell: cell("tile[40]"), name: "tile[40]".into(), on_read }],
    };
    let stores = watch(false);
    let all = watch(true);
    let visit = |direction, stops| place_after(Move::Continue(direction), stops);
    assert_eq!(visit(Forward, &stores), "thread 40 on line 13");
    assert_eq!(visit(Forward, &stores), "the end", "the next group has a tile of its own");
    assert_eq!(visit(Back, &all), "thread 23 on line 15");
    assert_eq!(visit(Back, &all), "thread 40 on line 13");
}

#[test]
fn a_long_history_comes_in_pages_around_any_step() {
    let shader = "@group(0) @binding(0) var<storage, read_write> n: atomic<u32>;
        @compute @workgroup_size(32) fn main() { atomicAdd(&n, 1u); }";
    start(wgsl(shader, 100));
    for around in [0, 50, 100] {
        let History { entries, earlier, later, .. } = history("n", around);
        assert_eq!((entries.len(), earlier + later), (PAGE, 3200 - PAGE as u64));
        assert_eq!(entries[0].value, (earlier + 1).to_string());
        assert!(entries.iter().any(|entry| entry.position == around.min(99)));
    }
}

#[test]
fn texels_have_names_values_and_writers() {
    let shader = "@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(image, id.xy, vec4f(1.0, 0.0, f32(id.x % 2u), 1.0));
        }";
    let launch = r#"{"buffers": {"image": {"texture": {"size": [8, 4, 1], "format": "rgba8unorm"}}},
        "dispatches": [{"workgroups": [2, 1, 1]}]}"#;
    assert_eq!(
        message_of(who_wrote(Project::single("a.wgsl", shader).with_launch(launch), "image", 2 * 8 + 5)),
        "thread (5, 2) writes `image(5, 2)` on line 3"
    );
    assert_eq!([value("image[5][2]"), value("image[1][2].b")], ["(0.0, 0.0, 0.0, 0.0)", "1.0"]);
    assert_eq!(history("image[5][2]", 0).entries[0].value, "(1.0, 0.0, 1.0, 1.0)");
}

#[test]
fn a_sample_touches_each_texel_that_its_filter_reads() {
    let touched = |call: &str, sampler: &str| {
        let shader = format!(
            "@group(0) @binding(0) var image: texture_2d<f32>;
            @group(0) @binding(1) var how: sampler;
            @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {{
                let colour = {call};
            }}"
        );
        let launch = format!(
            r#"{{"buffers": {{"how": {{"sampler": {sampler}}},
                "image": {{"texture": {{"size": [4, 2], "format": "r16float"}}, "value": [0, 1, 2, 3, 4, 5, 6, 7]}}}},
                "dispatches": [{{"workgroups": [1, 1, 1]}}]}}"#
        );
        let touches = start(Project::single("a.wgsl", &shader).with_launch(&launch)).touches.touches;
        [0, 1].map(|thread| {
            let own = touches.iter().filter(|touch| touch.thread == thread);
            let mut values: Vec<f32> = own.map(|touch| touch.value.parse().unwrap()).collect();
            values.sort_by(f32::total_cmp);
            values
        })
    };
    // Thread 0 samples at the left edge, and thread 1 in the middle.
    let sample = "textureSampleLevel(image, how, vec2(f32(t) / 2, 0.5), 0)";
    let middle = vec![1.0, 2.0, 5.0, 6.0];
    assert_eq!(touched(sample, "{}"), [vec![4.0], vec![6.0]]);
    assert_eq!(touched(sample, r#"{"filter": "linear"}"#), [vec![0.0, 4.0], middle.clone()]);
    let wrapped = [vec![0.0, 3.0, 4.0, 7.0], middle];
    assert_eq!(touched(sample, r#"{"filter": "linear", "address": "repeat"}"#), wrapped);
    let gather = "textureGather(0, image, how, vec2(f32(t) / 2, 0.5))";
    assert_eq!(touched(gather, r#"{"address": "repeat"}"#), wrapped);
    let readers: Vec<_> = history("image[3][1]", 0).entries.iter().map(|entry| entry.thread).collect();
    assert_eq!(readers, [0]);
}

#[test]
fn cells_skip_padding_and_go_by_the_source_names() {
    let shader = "struct Body { id: u32, at: vec2f }
        @group(0) @binding(0) var<storage, read_write> bodies: array<Body, 2>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {
            bodies[t].at = vec2f(1.5, f32(t));
            bodies[t].id = 7u;
        }";
    start(wgsl(shader, 1));
    go(Move::Line(Forward, line(5)));
    let cells = ask(ReadCells { region: "bodies".into(), from: 16 }).unwrap();
    let told: Vec<_> = cells.iter().map(|cell| format!("{} = {}", cell.name, cell.value)).collect();
    assert_eq!(told, ["bodies[1].id = 0", "bodies[1].at.x = 1.5", "bodies[1].at.y = 1.0"]);
    assert_eq!(message(Move::Writer(cells[2].cell)), "thread 1 writes `bodies[1].at.y` on line 4");
}
