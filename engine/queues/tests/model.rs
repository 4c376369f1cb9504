//! The model against worked cases, and against its own rules on random workloads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use warpscope_queues::{
    Device, Direction, Launch, Outcome, Placement, Ranks, Waits, Work, Workload, chrome_trace, simulate,
    simulate_with,
};

const SLACK: f64 = 1e-6;

fn case(name: &str) -> (Workload, Json) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/cases/queues/{name}.json"));
    let json: Json = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    (Workload::from_json(&json).unwrap(), json["expect"].clone())
}

fn model(json: Json) -> Outcome {
    simulate(&Workload::from_json(&json).unwrap()).unwrap()
}

#[test]
fn the_cases_take_as_long_as_expected() {
    for name in ["one-queue", "hyper-q", "no-overlap", "full-device"] {
        let (workload, expect) = case(name);
        assert_eq!(Some(simulate(&workload).unwrap().makespan_ms), expect["makespan_ms"].as_f64(), "{name}");
    }
}

#[test]
fn each_wait_has_its_reason() {
    let one_queue = simulate(&case("one-queue").0).unwrap().launches;
    assert_eq!(
        (one_queue[1].waits, one_queue[1].needed),
        (Waits { true_dependence_ms: 10.0, ..Waits::default() }, Some(0))
    );
    assert_eq!(
        (one_queue[4].waits, one_queue[4].behind),
        (Waits { false_dependence_ms: 20.0, ..Waits::default() }, Some(3))
    );
    assert_eq!(simulate(&case("hyper-q").0).unwrap().waits().false_dependence_ms, 0.0);
    // More queues would not help these, so their waits must not be blamed on the one queue.
    let full = simulate(&Workload { queues: 1, ..case("full-device").0 }).unwrap();
    assert_eq!(full.launches[7].waits, Waits { full_device_ms: 70.0, ..Waits::default() });
    assert_eq!((full.utilization, full.occupancy), (1.0, 1.0));
}

#[test]
fn copies_shared_memory_and_the_host_take_their_time() {
    let copies = |engines: u32| {
        let launches =
            json!([{"copy": "upload", "bytes": 6e6}, {"stream": 1, "copy": "download", "bytes": 12e6}]);
        model(json!({"device": {"copy_engines": engines}, "launches": launches})).makespan_ms
    };
    assert_eq!((copies(1), copies(2)), (3.0, 2.0));
    let hungry = json!({"blocks": 33, "threads": 32, "shared_bytes": 20_000, "block_ms": 1});
    assert_eq!(model(json!({"device": "Fermi", "launches": [hungry]})).makespan_ms, 2.0);
    let waited_for = json!({"blocks": 1, "threads": 1, "block_ms": 2, "host_ms": 0.5, "host_waits": true});
    let other = json!({"stream": 1, "blocks": 1, "threads": 1, "block_ms": 2, "host_ms": 0.25});
    assert_eq!(model(json!({"launches": [waited_for, other]})).makespan_ms, 4.75);
    assert_eq!(model(json!({"launches": []})), Outcome::default());
}

#[test]
fn queues_help_small_ranks_and_not_large_ones() {
    let speed_up = |ranks: Ranks| {
        let time = |queues| {
            simulate(&Workload { device: Device::K20, queues, launches: ranks.launches() })
                .unwrap()
                .makespan_ms
        };
        time(1) / time(32)
    };
    assert_eq!(speed_up(Ranks::default()), 65.0 / 3.0);
    assert_eq!(speed_up(Ranks { blocks: 104, ..Ranks::default() }), 1.0);
}

#[test]
fn impossible_workloads_are_refused_with_place_and_cause() {
    let kernel = |key: &str, value: Json| {
        let mut launch = json!({"name": "A", "blocks": 1, "threads": 32, "block_ms": 1});
        launch[key] = value;
        json!({"launches": [launch]})
    };
    for (json, keys, words) in [
        (json!({"queues": 0, "launches": []}), "queues", "from 1 to 32, not 0"),
        (json!({"device": {"sms": 0}, "launches": []}), "device.sms", "not 0"),
        (json!({"device": "k21", "launches": []}), "device.preset", "did you mean `k20`?"),
        (json!({"launches": [{"blocks": 1}]}), "launches.0", "`threads` is missing"),
        (kernel("threads", json!(4096)), "launches.0.threads", "a multiprocessor holds only 2048"),
        (kernel("shared_bytes", json!(1 << 20)), "launches.0.shared_bytes", "has only 49152"),
        (kernel("block_ms", json!(-1)), "launches.0.block_ms", "from 0"),
        (kernel("blocks", json!(1.5)), "launches.0.blocks", "whole number"),
        (kernel("after", json!([0])), "launches.0.after", "earlier"),
        (kernel("steam", json!(0)), "launches.0.steam", "did you mean `stream`?"),
    ] {
        let refusal = Workload::from_json(&json).and_then(|workload| simulate(&workload)).unwrap_err();
        assert_eq!(refusal.keys.join("."), keys);
        assert!(refusal.message.contains(words) && !refusal.is_limit, "{}", refusal.message);
    }
    let endless = json!({"launches": [{"blocks": 20_000, "threads": 32, "block_ms": 1e9}]});
    assert!(simulate(&Workload::from_json(&endless).unwrap()).unwrap_err().is_limit);
}

fn random_workload(random: &mut Rng) -> Workload {
    let device = Device {
        sms: random.u32(1..6),
        blocks_per_sm: random.u32(1..6),
        threads_per_sm: random.u32(2..16) * 32,
        shared_per_sm: 1000,
        shared_reserved: 0,
        copy_queues: random.bool(),
        max_kernels: random.u32(1..8),
        copy_engines: random.u32(1..=2),
        copy_gb_per_s: 1.0,
    };
    let queues = random.u32(1..=8);
    let count = random.u32(1..40);
    let launch = |index: u32| {
        let work = match random.u8(..5) {
            0 => Work::Copy {
                direction: [Direction::Upload, Direction::Download][random.usize(..2)],
                bytes: random.u64(1..9) * 250_000,
            },
            _ => Work::Kernel {
                blocks: random.u32(1..30),
                threads: random.u32(1..=device.threads_per_sm),
                shared_bytes: random.u32(..3) * random.u32(..=500),
                block_ms: f64::from(random.u8(..30)) / 10.0,
            },
        };
        Launch {
            host_ms: f64::from(random.u8(..3)) / 10.0,
            host_waits: random.u8(..12) == 0,
            after: (0..index).filter(|_| random.u8(..20) == 0).collect(),
            ..Launch::new("\"k\"", random.u32(..10), work)
        }
    };
    Workload { device, queues, launches: (0..count).map(launch).collect() }
}

/// The slots, threads and shared memory that one block of a placement takes.
fn block_size(workload: &Workload, placement: &Placement) -> [u32; 3] {
    match workload.launches[placement.launch as usize].work {
        Work::Kernel { threads, shared_bytes, .. } => [1, threads.next_multiple_of(32), shared_bytes],
        Work::Copy { .. } => panic!("a copy has no blocks"),
    }
}

/// What each multiprocessor has free at a moment, as in [`block_size`]. Panics if one holds more than it can.
fn free_room(workload: &Workload, placements: &[Placement], now: f64) -> Vec<[u32; 3]> {
    let device = workload.device;
    let mut room =
        vec![[device.blocks_per_sm, device.threads_per_sm, device.shared_per_sm]; device.sms as usize];
    for placement in placements {
        if (placement.start_ms..placement.end_ms).contains(&now) {
            for (free, each) in room[placement.sm as usize].iter_mut().zip(block_size(workload, placement)) {
                *free =
                    free.checked_sub(each * placement.blocks).expect("a multiprocessor is over-committed");
            }
        }
    }
    room
}

fn check_resources(workload: &Workload, outcome: &Outcome, placements: &[Placement]) {
    let device = workload.device;
    for placement in placements {
        assert!(placement.sm < device.sms);
        free_room(workload, placements, placement.start_ms);
    }

    for moment in outcome.launches.iter().map(|timing| timing.start_ms) {
        let mut kernels = 0;
        let mut copies = [0, 0];
        for (launch, timing) in workload.launches.iter().zip(&outcome.launches) {
            let is_running = u32::from((timing.start_ms..timing.end_ms).contains(&moment));
            match launch.work {
                Work::Kernel { .. } => kernels += is_running,
                Work::Copy { direction, .. } => copies[direction as usize] += is_running,
            }
        }
        assert!(kernels <= device.max_kernels);
        assert!(copies[0].max(copies[1]) <= 1 && copies[0] + copies[1] <= device.copy_engines);
    }
}

fn check_order(workload: &Workload, outcome: &Outcome, placements: &[Placement]) {
    let mut last_in_stream = BTreeMap::new();
    let mut queue_free = BTreeMap::new();
    // When each launch would end on a device without limits.
    let mut ideal_ends = Vec::<f64>::new();
    let mut ideal_host = 0.0;
    for (index, (launch, timing)) in (0..).zip(workload.launches.iter().zip(&outcome.launches)) {
        let own: Vec<_> = placements.iter().filter(|placement| placement.launch == index).collect();
        let duration = match launch.work {
            Work::Kernel { blocks, block_ms, .. } => {
                assert_eq!(own.iter().map(|placement| placement.blocks).sum::<u32>(), blocks);
                assert_eq!((own[0].start_ms, own[own.len() - 1].end_ms), (timing.start_ms, timing.end_ms));
                block_ms
            }
            Work::Copy { bytes, .. } => workload.device.copy_ms(bytes),
        };

        ideal_host += launch.host_ms;
        let mut ideal_start = ideal_host;
        for &needed in last_in_stream.insert(launch.stream, index).iter().chain(&launch.after) {
            assert!(timing.start_ms >= outcome.launches[needed as usize].end_ms);
            ideal_start = ideal_start.max(ideal_ends[needed as usize]);
        }
        ideal_ends.push(ideal_start + duration);
        if launch.host_waits {
            ideal_host = ideal_start + duration;
        }
        assert!(outcome.makespan_ms >= timing.end_ms && timing.end_ms >= ideal_start + duration - SLACK);

        let all_placed = own.last().map_or(timing.start_ms, |placement| placement.start_ms);
        assert!(queue_free.insert(workload.queue_of(launch), all_placed).unwrap_or(0.0) <= timing.start_ms);
        let waited =
            timing.waits.true_dependence_ms + timing.waits.false_dependence_ms + timing.waits.full_device_ms;
        assert!((timing.issued_ms + waited - timing.start_ms).abs() < SLACK);
        assert_eq!(timing.behind.is_some(), timing.waits.false_dependence_ms > 0.0);
        assert!(timing.behind.is_none_or(|other| workload.launches[other as usize].stream != launch.stream));
    }
}

/// No kernel under way leaves blocks unplaced while a multiprocessor has room for one.
fn check_no_room_is_wasted(workload: &Workload, placements: &[Placement]) {
    for now in placements.iter().map(|placement| placement.end_ms) {
        let room = free_room(workload, placements, now);
        let (past, future): (Vec<&Placement>, Vec<_>) =
            placements.iter().partition(|placement| placement.start_ms <= now);
        let started: BTreeSet<u32> = past.iter().map(|placement| placement.launch).collect();
        for later in future.iter().filter(|placement| started.contains(&placement.launch)) {
            let fits = |free: &[u32; 3]| {
                free.iter().zip(block_size(workload, later)).all(|(free, needed)| *free >= needed)
            };
            assert!(!room.iter().any(fits));
        }
    }
}

fn check_trace(text: &str, launches: usize) {
    let trace: Json = serde_json::from_str(text).unwrap();
    let slices: Vec<_> =
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").collect();
    assert_eq!(slices.iter().filter(|slice| slice["cat"] == "launch").count(), launches);
    let mut ends = BTreeMap::new();
    for slice in slices {
        let [start, duration] = ["ts", "dur"].map(|key| slice[key].as_f64().unwrap());
        assert!(
            ends.insert(slice["tid"].as_u64(), start + duration).unwrap_or(0.0) <= start + SLACK,
            "{slice} overlaps"
        );
    }
}

#[test]
fn no_resource_is_over_committed_no_dependence_broken_and_no_run_beats_its_critical_path() {
    let mut random = Rng::with_seed(10);
    for round in 0..400 {
        let workload = random_workload(&mut random);
        let mut placements = Vec::new();
        let outcome = simulate_with(&workload, |placement| placements.push(placement)).unwrap();
        check_resources(&workload, &outcome, &placements);
        check_order(&workload, &outcome, &placements);
        assert_eq!(
            Workload::from_json(&serde_json::from_str(&workload.to_file()).unwrap()).unwrap(),
            workload
        );
        if round % 8 == 0 {
            check_no_room_is_wasted(&workload, &placements);
            check_trace(&chrome_trace(&workload, &outcome, &placements), workload.launches.len());
        }
    }
}

#[test]
fn fermi_copies_beside_its_kernels_though_it_has_one_queue_for_them() {
    let stages = |stream: u32| {
        [
            json!({"stream": stream, "copy": "upload", "bytes": 12e6}),
            json!({"stream": stream, "blocks": 1, "threads": 32, "block_ms": 2}),
            json!({"stream": stream, "copy": "download", "bytes": 12e6}),
        ]
    };
    let launches: Vec<Json> = (0..3).flat_map(stages).collect();
    let makespan =
        |device: Json| model(json!({"device": device, "queues": 1, "launches": launches})).makespan_ms;
    assert_eq!(makespan(json!("fermi")), 10.0);
    assert_eq!(makespan(json!({"preset": "fermi", "copy_queues": false})), 14.0);
}

#[test]
fn a_block_takes_whole_warps_and_what_the_device_reserves() {
    let waves = |device: Json, blocks: u32, threads: u32, shared_bytes: u32| {
        let kernel =
            json!({"blocks": blocks, "threads": threads, "shared_bytes": shared_bytes, "block_ms": 1});
        model(json!({"device": device, "launches": [kernel]})).makespan_ms
    };
    let k20 = json!({"preset": "k20", "sms": 1});
    assert_eq!([waves(k20.clone(), 12, 129, 0), waves(k20, 13, 129, 0)], [1.0, 2.0]);
    let h100 = json!({"preset": "h100", "sms": 1});
    assert_eq!([waves(h100.clone(), 2, 32, 113 << 10), waves(h100, 2, 32, 114 << 10)], [1.0, 2.0]);
}

#[test]
fn a_workload_has_cudas_eight_queues_unless_it_says_otherwise() {
    let queues = |json: Json| Workload::from_json(&json).unwrap().queues;
    assert_eq!(queues(json!({"launches": []})), 8);
    assert_eq!(queues(json!({"device": "h100", "launches": []})), 8);
    assert_eq!(queues(json!({"device": "fermi", "launches": []})), 1);
}
