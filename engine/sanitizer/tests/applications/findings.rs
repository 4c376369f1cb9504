//! What is found in dispatches, how it is told, and how often.

use expect_test::expect;
use warpscope_sanitizer::{Policy, Settings};

use crate::support::{App, LAST_WINS, RACE};

fn with_policy(allow: &[&str], deny: &[&str]) -> App {
    App::with(Settings { policy: Policy::parse(allow, deny).unwrap(), ..Settings::default() })
}

#[test]
fn a_finding_has_the_applications_names_and_a_barrier_that_was_tried() {
    let app = App::new();
    app.run("reverse", RACE, &[0; 64]);
    let news = app.sanitizer.take_new();
    assert!(news.has_failure && app.sanitizer.has_failed());
    let manual = include_str!("../../../../docs/applications.md");
    let (_, section) = manual.split_once("\n## Checking\n").unwrap();
    assert_eq!(section.split("```").nth(1).unwrap(), format!("text\n{}\n", news.text.trim_end()));
    expect![[r#"
        {
          "findings": [
            {
              "kind": "data-race",
              "severity": "error",
              "file": "reverse",
              "line": 4,
              "column": 3,
              "other_file": "reverse",
              "other_line": 5,
              "other_column": 13,
              "variable": "tile",
              "message": "thread 32 writes `tile[32]`, which thread 31 reads on line 5",
              "help": "put `workgroupBarrier()` after line 4 (tried: the race is gone)",
              "count": 64,
              "source": "tile[i] = i + 1u;",
              "shader": "reverse",
              "entry": "main",
              "pipeline": "reverse pipeline",
              "buffers": {
                "data": "values"
              },
              "recorded_at": "app.js:20:3",
              "commands": 1
            }
          ]
        }"#]]
    .assert_eq(&serde_json::to_string_pretty(&app.sanitizer.to_json()).unwrap());
}

#[test]
fn it_is_told_once_whatever_the_module_the_size_or_the_label() {
    let app = App::new();
    app.run("reverse", RACE, &[0; 64]);
    let count = app.sanitizer.findings()[0].finding.count;
    assert_ne!(app.sanitizer.take_new().text, "");

    app.run("reverse", RACE, &[0; 128]);
    app.run("another label", RACE, &[0; 64]);
    app.run("reverse", &format!("// Another shader from the same generator.\n{RACE}"), &[0; 64]);
    assert_eq!(app.sanitizer.take_new().text, "");
    let [race] = &app.sanitizer.findings()[..] else { panic!("{:?}", app.kinds()) };
    assert_eq!((race.commands, race.finding.count), (4, 4 * count));
    assert_eq!(app.sanitizer.summary(), "warpscope: checked 4 dispatches: 1 error, 0 warnings, 0 notes");

    app.run("unrelated", &format!("// Not the same shader.\n{RACE}"), &[0; 64]);
    assert_eq!(app.kinds(), ["data-race", "data-race"]);
}

#[test]
fn a_buffer_without_a_label_is_given_none() {
    let app = App::new();
    let data = app.buffer("", &[0; 64]);
    app.submit(|encoder| app.record(encoder, &app.pipeline("last", LAST_WINS), &[data.as_entire_binding()]));
    let reported = &app.sanitizer.findings()[0];
    assert_eq!(reported.scene.buffers, []);
    assert!(reported.finding.message.contains("`data[0]` ends as"), "{}", reported.text());
}

#[test]
fn every_dispatch_is_checked_on_its_own_data() {
    let app = App::new();
    let scatter = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[data[0]] = 1u; }";
    app.run("scatter", scatter, &[1, 0]);
    assert!(app.kinds().is_empty());
    app.run("scatter", scatter, &[2, 0]);
    assert_eq!(app.kinds(), ["out-of-bounds"]);
}

#[test]
fn reruns_are_made_once_for_a_shader_and_size_and_again_after_a_clear() {
    let app = App::new();
    for words in [1, 1, 1, 2] {
        app.run("last", LAST_WINS, &vec![0; words]);
    }
    assert_eq!(app.kinds(), ["order-dependent"]);
    assert_eq!(app.sanitizer.findings()[0].commands, 2);
    assert!(!app.sanitizer.has_failed());

    app.sanitizer.clear();
    assert!(app.kinds().is_empty());
    app.run("last", LAST_WINS, &[0]);
    assert_eq!(app.kinds(), ["order-dependent"]);
}

#[test]
fn other_subgroup_widths_are_tried() {
    let app = App::new();
    let assumes_32 = "@group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
          let sum = subgroupAdd(i);
          if i % 32u == 0u { atomicAdd(&total, sum); }
        }";
    let total = app.run("sum", assumes_32, &[0]);
    assert_eq!(app.read(&total), [2016]);
    assert!(app.kinds().contains(&"subgroup-dependent"), "{:?}", app.kinds());
}

#[test]
fn checking_leaves_the_results_of_an_unchecked_run() {
    let allowed_race = RACE.replace("i + 1u;", "i + 1u; // warpscope: allow(data-race)");
    let increment = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { data[i] += 1u; }";
    let tickets = "@group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;
        @compute @workgroup_size(63) fn main(@builtin(local_invocation_index) i: u32) {
          atomicAdd(&data[63], 1u);
          atomicAdd(&data[i], atomicAdd(&data[63], 1u));
        }";
    let words: Vec<u32> = (0..64).collect();
    for wgsl in [RACE, &allowed_race, LAST_WINS, increment, tickets] {
        let results = |app: App| app.read(&app.run("kernel", wgsl, &words));
        let unchecked = results(App::unchecked());
        assert_eq!(results(App::new()), unchecked, "{wgsl}");
        assert_eq!(results(with_policy(&["data-race"], &[])), unchecked, "{wgsl}");
    }
}

#[test]
fn comments_and_the_policy_silence_and_deny() {
    let commented = App::new();
    commented.run("reverse", &RACE.replace("i + 1u;", "i + 1u; // warpscope: allow(data-race)"), &[0; 64]);
    assert!(!commented.kinds().contains(&"data-race"));

    let lax = with_policy(&["data-race", "warnings"], &[]);
    lax.run("reverse", RACE, &[0; 64]);
    lax.run("last", LAST_WINS, &[0]);
    assert!(lax.kinds().is_empty() && !lax.sanitizer.has_failed());

    let strict = with_policy(&[], &["warnings"]);
    strict.run("last", LAST_WINS, &[0]);
    assert!(strict.sanitizer.has_failed());
}

#[test]
fn the_profiles_notes_come_only_when_asked_for() {
    let strided = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) { data[i * 32u] = 1u; }";
    let text = |app: App| {
        app.run("strided", strided, &[0; 1024]);
        app.sanitizer.take_new().text
    };
    assert_eq!(text(App::new()), "");
    assert!(text(App::with(Settings { notes: true, ..Settings::default() })).contains("note[uncoalesced]"));
    assert!(text(with_policy(&[], &["uncoalesced"])).contains("note[uncoalesced]"));
}

#[test]
fn what_only_a_browser_refuses_is_told_once() {
    let app = App::new();
    let maybe_skipped = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(4) fn main() { if data[0] == 0u { workgroupBarrier(); } }";
    app.run("barrier", maybe_skipped, &[0]);
    app.run("barrier", maybe_skipped, &[0]);
    assert_eq!(app.kinds(), ["non-uniform-barrier"]);
    assert_eq!(app.sanitizer.findings()[0].finding.count, 1);
}

#[test]
fn a_fault_that_loses_the_device_fails_the_check_and_is_left_to_its_notice() {
    let app = App::new();
    let waits = "@group(0) @binding(0) var<storage, read_write> flag: atomic<u32>;
        @compute @workgroup_size(4) fn main() {
          while atomicExchange(&flag, 1u) == 1u {}
          atomicStore(&flag, 0u);
        }";
    app.run("waits", waits, &[0]);
    assert_eq!(app.kinds(), ["deadlock"]);
    let news = app.sanitizer.take_new();
    assert_eq!((news.has_failure, news.text.as_str()), (true, ""));
}

#[test]
fn a_branch_that_one_dispatch_does_not_take_is_worth_no_note() {
    let app = App::with(Settings { notes: true, ..Settings::default() });
    let idle = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { if data[0] == 1u { data[0] = 2u; } }
        @compute @workgroup_size(1) fn other() {}";
    app.run("idle", idle, &[0]);
    assert_eq!(app.sanitizer.take_new().text, "");
}
