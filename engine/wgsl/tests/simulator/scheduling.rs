//! Threads that need each other: subgroups, barriers, and loops that wait.

use warpscope_base::finding::Kind;
use warpscope_base::language::Language;
use warpscope_base::machine::{Order, Pause};
use warpscope_base::shader::Shader;
use warpscope_checks::faults::FaultReport;
use warpscope_wgsl::WgslLanguage;

use crate::harness::{ORDERS, OUT, Simulation, results};

fn kernel(size: u32, declarations: &str, body: &str) -> String {
    format!(
        "enable subgroups; {OUT}{declarations}
        @compute @workgroup_size({size})
        fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {{ {body} }}"
    )
}

#[test]
fn narrow_gangs_regroup_in_the_same_iteration_of_a_loop() {
    let body = "for (var turn = 0u; turn < 2u; turn++) {
        if i % 2u == turn { out[group.x * 12u + i] = subgroupAdd(i) * 100u + subgroupExclusiveAdd(1u); }
    }";
    let group = [1200, 1600, 1201, 1601, 1202, 1602, 1203, 1603, 1800, 2000, 1801, 2001];
    assert_eq!(results(&kernel(12, "", body), 3, 36), group.repeat(3));
}

#[test]
fn groups_that_share_a_gang_keep_their_own_memory_and_ids() {
    let text = format!(
        "{OUT}var<workgroup> tile: array<u32, 6>;
        @compute @workgroup_size(3, 2) fn main(@builtin(global_invocation_id) id: vec3u,
                @builtin(local_invocation_index) i: u32, @builtin(global_invocation_index) flat: u32) {{
            tile[i] += id.x + id.y * 100u + id.z * 10000u;
            workgroupBarrier();
            out[flat] = tile[5u - i];
        }}"
    );
    let mirrored = |at: u32, size: u32| at / size * size + size - 1 - at % size;
    let expected: Vec<u32> =
        (0..720).map(|at| mirrored(at % 15, 3) + mirrored(at / 15 % 8, 2) * 100 + at / 120 * 10000).collect();
    for order in ORDERS {
        let mut simulation = Simulation::of(Shader::from_source(&text), [5, 4, 6], order).unwrap();
        assert_eq!(simulation.run(&mut ()), Pause::Finished);
        assert_eq!(simulation.out()[..720], expected, "{order:?}");
    }
}

#[test]
fn a_barrier_that_some_miss_is_a_fault_in_every_order() {
    let bodies = [
        ("if i < 40u { workgroupBarrier(); }", true),
        ("if i == 3u { return; } workgroupBarrier();", true),
        ("if i < 32u { workgroupBarrier(); } else { storageBarrier(); }", true),
        ("for (var turn = 0u; turn < 2u; turn++) { if i / 32u == turn { workgroupBarrier(); } }", true),
        ("if group.x == 1u { return; } for (var k = 0u; k < group.x; k++) { workgroupBarrier(); }", false),
    ];
    for ((body, diverges), order) in bodies.into_iter().flat_map(|case| ORDERS.map(|order| (case, order))) {
        let mut report = FaultReport::new(WgslLanguage.advice());
        assert_eq!(Simulation::new(&kernel(64, "", body), 4, order).run(&mut report), Pause::Finished);
        let kinds: Vec<Kind> = report.findings().iter().map(|finding| finding.kind).collect();
        assert!(kinds.iter().all(|&kind| kind == Kind::BarrierDivergence));
        assert_eq!(!kinds.is_empty(), diverges, "{order:?}: {body}");
    }
}

const FLAG: &str = "@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;";

#[test]
fn a_warp_may_wait_for_another_of_its_group() {
    let body = "if i >= 32u { atomicStore(&flag, 7u); } else { while atomicLoad(&flag) == 0u {} }
        out[i] = atomicLoad(&flag);";
    for order in [Order::Fastest, Order::Warps { lanes: 32 }, Order::Shuffled { lanes: 1, seed: 3 }] {
        let mut simulation = Simulation::new(&kernel(64, FLAG, body), 1, order);
        assert_eq!(simulation.run(&mut ()), Pause::Finished);
        assert_eq!(simulation.out()[..64], [7; 64]);
    }
}

#[test]
fn a_wait_that_holds_up_its_own_cure_is_a_deadlock() {
    let cases = [
        (
            "var spins = 0u; while atomicLoad(&flag) < 64u - group.x * 64u { spins++; } out[i] = spins; atomicAdd(&flag, 1u);",
            "two dispatches",
        ),
        (
            "loop { if atomicCompareExchangeWeak(&flag, 0u, 1u).exchanged { break; } } out[0]++; atomicStore(&flag, 0u);",
            "lockstep",
        ),
        (
            "while i < 32u && atomicLoad(&flag) == 0u {} workgroupBarrier(); atomicStore(&flag, 1u);",
            "barrier",
        ),
    ];
    for ((body, advice), order) in cases.into_iter().flat_map(|case| [(case, ORDERS[0]), (case, ORDERS[1])]) {
        let Pause::Fault(finding) = Simulation::new(&kernel(64, FLAG, body), 2, order).run(&mut ()) else {
            panic!("{order:?}: {body}")
        };
        assert_eq!(finding.kind, Kind::Deadlock);
        assert!(finding.help.as_ref().unwrap().contains(advice), "{finding:?}");
    }
}

#[test]
fn in_warps_a_wait_on_a_plain_variable_is_a_deadlock_only_if_it_holds_up_its_cure() {
    let outcome = |body: &str| {
        let mut simulation = Simulation::new(&kernel(64, "var<workgroup> ready: u32;", body), 2, ORDERS[1]);
        simulation.clock.stop_steps = 500_000;
        match simulation.run(&mut ()) {
            Pause::Fault(finding) => Err(finding.kind),
            pause => Ok(pause),
        }
    };
    for body in [
        "if i == 0u { while ready == 0u {} } else { ready = u32(i == 1u); } ready = 0u;",
        "if i == 0u { loop { let seen = ready; if seen == 1u { break; } } } workgroupBarrier(); ready = 1u;",
        "if group.x == 0u { while out[0] == 0u {} } else { out[0] = 1u; }",
    ] {
        assert_eq!(outcome(body), Err(Kind::Deadlock), "{body}");
    }
    assert_eq!(outcome("if i < 32u { while ready == 0u {} } else { ready = 1u; }"), Ok(Pause::Finished));
    // The index was meant to count up. That is no wait for another thread.
    let forgetful = "var k = 0u; var sum = 0u; while out[k] == 0u { sum += out[k]; } out[i] = sum;";
    assert_eq!(outcome(forgetful), Ok(Pause::Stopped));
}

#[test]
fn a_lock_released_inside_its_loop_works() {
    let body = "var done = false;
        while !done { if atomicExchange(&flag, 1u) == 0u { out[0]++; atomicStore(&flag, 0u); done = true; } }";
    assert_eq!(results(&kernel(64, FLAG, body), 3, 1), [192]);
}

#[test]
fn groups_that_overlap_keep_their_own_memory_and_can_be_stopped_anywhere() {
    let body = "tile[i] += group.x * 10u + i; workgroupBarrier();
        let ticket = atomicAdd(&flag, 1u) + atomicAdd(&flag, 0u); workgroupBarrier();
        out[group.x * 8u + i] = tile[7u - i]; out[512u + group.x * 8u + i] = ticket;";
    let text = kernel(8, &format!("{FLAG} var<workgroup> tile: array<u32, 8>;"), body);
    let expected: Vec<u32> = (0..160).map(|thread| thread / 8 * 10 + 7 - thread % 8).collect();
    assert_eq!(results(&text, 20, 160), expected);

    for seed in 0..4 {
        let order = Order::Overlapped { lanes: 4, seed };
        let mut whole = Simulation::new(&text, 20, order);
        assert_eq!(whole.run(&mut ()), Pause::Finished);
        let mut stepped = Simulation::new(&text, 20, order);
        stepped.clock.stop_position = 0;
        while stepped.run(&mut ()) == Pause::Stopped {
            assert!(stepped.launch.next(stepped.clock.position).is_some());
            stepped.clock.stop_position += 1;
        }
        assert_eq!(stepped.out(), whole.out(), "{order:?}");
    }
}

#[test]
fn an_endless_loop_stops_when_its_fuel_ends() {
    for body in ["loop {}", "for (;;) { {} }", "while out[0] == 0u {}", "while atomicLoad(&flag) == 0u {}"] {
        for order in ORDERS {
            let mut simulation = Simulation::new(&kernel(40, FLAG, body), 1, order);
            simulation.clock.stop_steps = 20_000;
            assert_eq!(simulation.run(&mut ()), Pause::Stopped, "{order:?}: {body}");
        }
    }
}

#[test]
fn a_fault_names_its_thread_after_lanes_have_changed_places() {
    let body = "let id = group.x * 64u + i;
        for (var k = 0u; k < 100u + 900u * u32(id % 50u == 27u); k++) { out[k * u32(id == 377u) * 2u] = k; }";
    let mut report = FaultReport::new(WgslLanguage.advice());
    assert_eq!(Simulation::new(&kernel(64, "", body), 8, Order::Fastest).run(&mut report), Pause::Finished);
    let finding = &report.findings()[0];
    assert_eq!((finding.moment.unwrap().thread, finding.count), (377, 488));
}

#[test]
fn rows_that_count_up_stop_at_the_edge_of_an_array_and_of_a_mask() {
    let text = format!(
        "{OUT}@group(0) @binding(1) var<storage, read_write> pairs: array<vec2u, 90>;
        @compute @workgroup_size(50) fn main(@builtin(global_invocation_id) id: vec3u) {{
            var at = id.x;
            if id.x >= 7u {{ at += 3u; pairs[at] = vec2(id.x, 1000u); }}
            let pair = pairs[at];
            if id.x != 20u {{ out[id.x - 2u] = pair.x + pair.y + arrayLength(&out); }}
        }}"
    );
    let expected: Vec<u32> = (2..101)
        .map(|id| match id {
            20 | 100 => 0,
            7..87 => id + 2024,
            _ => 1024,
        })
        .collect();
    assert_eq!(results(&text, 2, 99), expected);
}

#[test]
fn a_launch_holds_no_more_for_sixteen_million_threads_than_for_a_thousand() {
    let bytes = |groups| {
        Simulation::new(&kernel(256, "", "out[i] = group.x;"), groups, Order::Fastest).launch.bytes()
    };
    assert_eq!(bytes(65_535), bytes(4));
}
