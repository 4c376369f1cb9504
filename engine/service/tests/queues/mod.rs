//! The work-queue model on a script's own run, and the places of a workload file's mistakes.

use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::queues::{CompareQueues, Part, ReadWorkload, RecordWorkload, Work, Workload};

use crate::support::{DEVICES, ask, frames, press, render, set, use_on};

fn record(text: &str, launch: &str) -> Workload {
    let recording = Project::single("test.cs", text).with_launch(launch).into();
    ask(RecordWorkload { recording, ..RecordWorkload::default() }).unwrap().workload
}

#[test]
fn dependences_come_from_the_words_that_launches_touch() {
    let workload = record(
        "public class Test : Script {
            int[] data = new int[256];
            int[] other = new int[256];
            [Kernel(32)] void Fill(uint i, uint phase) { data[i * 2 + phase] += 1; }
            [Kernel(32)] void Read(uint i) { other[i] = data[i * 2 + 1]; }
            void Start() {
                data[3] = 1;
                Stream(1).Dispatch(Fill, 128, 0u);
                Stream(2).Dispatch(Fill, 128, 1u);
                Stream(3).Dispatch(Read, 128);
                Stream(4).Dispatch(Fill, 128, 1u);
                Print($\"{other[0]}\");
            }
        }",
        "",
    );
    let seen: Vec<_> = workload
        .launches
        .iter()
        .map(|launch| (launch.name.as_str(), launch.stream, &launch.after[..], launch.host_waits))
        .collect();
    assert_eq!(
        seen,
        [
            ("upload data", 1, &[][..], false),
            ("Fill", 1, &[], false),
            ("Fill", 2, &[0], false),
            ("Read", 3, &[2], false),
            ("Fill", 4, &[2, 3], false),
            ("download other", 3, &[], true),
        ]
    );
}

#[test]
fn a_block_costs_what_its_slowest_warp_does() {
    let text = "public class Test : Script {
        int[] data = new int[128];
        [Kernel(64)] void Work(uint i, int turns) { if (i % 64 == 0) for (int t = 0; t < turns; t++) data[i] += t; }
        void Start() { Dispatch(Work, 128, 100); Dispatch(Work, 64, 1000); }
    }";
    let cost = |work| match work {
        Work::Kernel { blocks, threads: 64, block_ms, .. } => (blocks, block_ms),
        other => panic!("{other:?}"),
    };
    let [(2, short), (1, long)] =
        record(text, "").launches.iter().map(|launch| cost(launch.work)).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert!((9.5..10.0).contains(&(long / short)), "{short} ms and {long} ms");
}

#[test]
fn queues_help_the_ranks_example_unless_its_ranks_are_chained_or_its_kernels_tiny() {
    let speed_up = |launch| {
        let workload = record(include_str!("../../../../shaders/examples/script/ranks.cs"), launch);
        let makespans = ask(CompareQueues(workload)).unwrap().makespans_ms;
        makespans[0] / makespans[31]
    };
    let (apart, chained) = (speed_up(""), speed_up(r#"{"set": {"chained": true}}"#));
    assert!(apart > 8.0 && chained < 1.01, "{apart} and {chained}");
    assert!(speed_up(r#"{"set": {"turns": 4}}"#) < 1.01);
}

#[test]
fn an_impossible_workload_is_refused_at_its_place() {
    let text = "{\"launches\": [\n{\"blocks\": 1, \"threads\": 1, \"block_ms\": 1},\n{\"blocks\": 1, \"threads\": 4096, \"block_ms\": 1}]}";
    let Err(Failure::Refused(findings)) = ask(ReadWorkload { text: text.into(), device: None, queues: None })
    else {
        panic!()
    };
    let message = render(&Project::single("w.json", text), &findings);
    assert!(
        message.starts_with("w.json:3:15: launch-error: launch 1 (`kernel`) has blocks of 4096 threads"),
        "{message}"
    );
}

#[test]
fn a_changed_control_is_modelled_once() {
    let ranks = Project::single("ranks.cs", include_str!("../../../../shaders/examples/script/ranks.cs"));
    let recording = use_on(DEVICES[0], &ranks, &[set("chained", true)]);
    let recorded = ask(RecordWorkload { recording, part: Part::Latest, max_steps: None }).unwrap();
    assert_eq!((recorded.workload.launches.len(), recorded.part.as_str()), (96, "the change of `chained`"));
    let sides = ask(CompareQueues(recorded.workload)).unwrap().sides;
    assert_eq!(sides.map(|side| format!("{:.1}", side.outcome.makespan_ms)), ["23.6", "23.6"]);
}

#[test]
fn the_latest_work_is_the_last_action_that_launched_any() {
    let script = "class A : Script { public int unused; int[] data = new int[4];
        [Kernel] void K(int i) => data[i] += 1;
        public void Twice() { Dispatch(K, 4); Dispatch(K, 4); }
        void Update() { if (Frame < 20) Dispatch(K, 4); } }";
    let actions = [vec![press("Twice")], frames(60), vec![set("unused", 1)]].concat();
    for device in DEVICES {
        let recording = use_on(device, &Project::single("a.cs", script), &actions);
        let model = |part| {
            let recorded =
                ask(RecordWorkload { recording: recording.clone(), part, max_steps: None }).unwrap();
            format!("{} in {}", recorded.workload.launches.len(), recorded.part)
        };
        assert_eq!(model(Part::Latest), "1 in frame 19");
        assert_eq!(model(Part::Whole), "22 in the start, then 1 change, 1 press and 60 frames");
    }
}

#[test]
fn a_stream_waits_for_anothers_event() {
    let workload = record(
        "public class Test : Script {
            int[] a = new int[8], b = new int[8];
            [Kernel] void Fill(int i, int[] into) { into[i] = i; }
            void Start() {
                Stream(1).Dispatch(Fill, 8, a);
                Stream(2).Wait(Stream(1).Record());
                Stream(2).Dispatch(Fill, 8, b);
            }
        }",
        "",
    );
    assert_eq!(workload.launches[1].after, [0]);
}
