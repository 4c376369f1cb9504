//! What observers hear, and what a debugger sees.

use std::ops::ControlFlow;

use expect_test::expect;
use warpscope_base::machine::{Order, Pause};
use warpscope_base::observer::{Access, Barrier, Fault, Interest, Observer, Statement};

use crate::harness::{OUT, Simulation};

struct Transcript<'a> {
    text: &'a str,
    lines: String,
}

impl Observer for Transcript<'_> {
    fn interest(&self) -> Interest {
        Interest { statements: true, accesses: true, arithmetic: true, ..Interest::default() }
    }

    fn statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        let threads: Vec<u64> = statement.lanes.threads().collect();
        self.lines += &format!("{} {threads:?} {}\n", statement.position, &self.text[statement.span.range()]);
        ControlFlow::Continue(())
    }

    fn access(&mut self, access: &Access) {
        let lanes: Vec<_> =
            access.lanes.lanes().map(|lane| (access.addresses[lane], access.values[lane])).collect();
        let vector = access.whole_vector.map_or(String::new(), |(at, size)| format!(" in {size} at {at:?}"));
        self.lines += &format!(
            "  {:?} {} of {} {lanes:?}{vector}\n",
            access.kind,
            access.size,
            &self.text[access.span.range()]
        );
    }

    fn barrier(&mut self, barrier: &Barrier) {
        self.lines += &format!("  released in turn {}\n", barrier.position);
    }

    fn fault(&mut self, fault: &Fault) {
        self.lines += &format!("  thread {}: {:?}\n", fault.thread, fault.cause);
    }
}

#[test]
fn warps_run_to_their_barrier_and_announce_all_that_they_do() {
    let text = format!(
        "{OUT}var<workgroup> points: array<vec3u, 2>; var<workgroup> total: atomic<u32>;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {{
            points[i].y = 6u / i;
            workgroupBarrier();
            if i == 0u {{ atomicAdd(&total, 2u); }} else if i == 1u {{ out[i] = u32(sqrt(-f32(points[i].y))); }}
        }}"
    );
    let mut transcript = Transcript { text: &text, lines: String::new() };
    assert_eq!(Simulation::new(&text, 1, Order::Warps { lanes: 2 }).run(&mut transcript), Pause::Finished);
    expect![[r#"
        0 [0, 1] points[i].y = 6u / i
          thread 0: DivisionByZero { is_float: false }
          Write 4 of points[i].y [(4, 6), (20, 6)] in 12 at [0, 16]
        1 [0, 1] workgroupBarrier()
        2 [2] points[i].y = 6u / i
          thread 2: OutOfBounds { variable: "points", region: Some(Shared(1)), index: 2, length: 2, stride: 16, is_store: true }
        3 [2] workgroupBarrier()
          released in turn 3
        4 [0, 1] if i == 0u
        5 [0] atomicAdd(&total, 2u)
          AtomicUpdate { result_used: false } 4 of total [(0, 2)]
        6 [1] if i == 1u
        7 [1] out[i] = u32(sqrt(-f32(points[i].y)))
          Read 4 of points[i].y [(20, 6)]
          thread 1: Domain { function: "sqrt", arguments: [-6.0], rule: "an argument of zero or more" }
          Write 4 of out[i] [(4, 0)]
        8 [2] if i == 0u
        9 [2] if i == 1u
    "#]].assert_eq(&transcript.lines);
}

#[test]
fn a_debugger_sees_the_sources_own_statements_scopes_and_names() {
    let text = format!(
        "enable f16; {OUT}var<private> seed = 9u;
        fn bump(by: u32, count: ptr<function, u32>) -> u32 {{ *count += by; return by; }}
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {{
            const K = 2u;
            let folded = K + 1u;
            let same = i;
            var größe = vec2h(0.1);
            for (var k = 0u; k < same; k++) {{ let i = bump(5u, &k); _ = i; }}
            let cell = &out[i];
            *cell = folded + seed;
        }}"
    );
    let mut simulation = Simulation::new(&text, 1, Order::Warps { lanes: 32 });
    let mut seen = String::new();
    simulation.clock.stop_position = 0;
    while simulation.run(&mut ()) == Pause::Stopped {
        // A clone is a snapshot, so it must show the same.
        let launch = simulation.launch.clone();
        let next = launch.next(simulation.clock.position).unwrap();
        seen += &format!(
            "{} (depth {}, thread 0 {:?})\n",
            &text[next.span.range()],
            next.depth,
            launch.thread(0).status
        );
        for frame in launch.stack(1) {
            let variables: Vec<_> = frame
                .variables
                .iter()
                .map(|variable| format!("{} = {}", variable.name, variable.value))
                .collect();
            seen += &format!("    {}({})\n", frame.function, variables.join(", "));
        }
        assert_eq!(launch.globals(1, &simulation.memory)[0].value.to_string(), "9");
        simulation.clock.stop_position += 1;
    }
    expect![[r#"
        let folded = K + 1u (depth 0, thread 0 Running)
            main(i = 1)
        let same = i (depth 0, thread 0 Running)
            main(i = 1, folded = 3)
        var größe = vec2h(0.1) (depth 0, thread 0 Running)
            main(i = 1, folded = 3, same = 1)
        var k = 0u (depth 0, thread 0 Running)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586))
        k < same (depth 0, thread 0 Running)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 0)
        let i = bump(5u, &k) (depth 0, thread 0 MaskedOff)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 0)
        *count += by (depth 1, thread 0 MaskedOff)
            bump(by = 5, count = 0)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 0)
        return by (depth 1, thread 0 MaskedOff)
            bump(by = 5, count = 5)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 5)
        _ = i (depth 0, thread 0 MaskedOff)
            main(folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 5, i = 5)
        k++ (depth 0, thread 0 MaskedOff)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 5)
        k < same (depth 0, thread 0 MaskedOff)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), k = 6)
        let cell = &out[i] (depth 0, thread 0 Running)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586))
        *cell = folded + seed (depth 0, thread 0 Running)
            main(i = 1, folded = 3, same = 1, größe = (0.099975586, 0.099975586), cell = &out[1])
    "#]]
    .assert_eq(&seen);
}
