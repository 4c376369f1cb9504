//! Seeking to a step, from anywhere, equals running to it.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;

use pollster::block_on;
use warpscope_base::machine::{HOST, Machine, Until};
use warpscope_base::source::Project;
use warpscope_debug::tape::{CHECKPOINT_BYTES, Tape, Unpaced};
use warpscope_protocol::debug::{Direction, Go, Inspection, Move, StartDebugging, StopReason, Stops};
use warpscope_protocol::run::Device;
use warpscope_service::{Platform, Service};

use super::{go, message, place, value, wgsl};
use crate::support::ask;

const SCRAMBLE: &str = "
struct Body { at: vec3f, hits: u32 }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body, 4096>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
var<workgroup> tile: array<u32, 64>;
var<private> seed: u32;
fn next() -> u32 { seed = seed * 1664525u + 1013904223u; return seed >> 20u; }
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    seed = id.x;
    for (var round = 0u; round < 12u; round++) {
        for (var k = 0u; k < t % 4u; k++) { tile[next() % 64u] += atomicAdd(&count, 1u); }
        workgroupBarrier();
        bodies[next()].at += vec3f(f32(tile[t]));
    }
}";

const PING_PONG: &str = r#"
public class Mix : Script {
    public uint total;
    uint[] values;
    [Kernel(32)] void Stir(uint i, uint round) {
        for (uint k = 0; k < 20; k++) values[i] = values[i] * 31 + round + k;
        Interlocked.Add(ref total, values[i] % 7);
    }
    uint Fold(uint n) { return n == 0 ? 0 : values[n] + Fold(n - 1); }
    void Start() {
        values = new uint[300];
        for (uint round = 0; round < 16; round++) {
            Dispatch(Stir, 300, round);
            values[round] += Fold(40);
            if (round == 8) values = new uint[400];
            Print($"{round}: {total}");
        }
    }
}"#;

const COUNTERS: &str = "
        SET R1, 0
again:  LD R2, R7
        ADD R2, R2, R1
        ST R7, R2
        SHST R6, R2
        SYNCB
        ADD R1, R1, 1
        CMP R1, 300
        BRLT again";

/// All that can be seen of a machine.
fn state(machine: &dyn Machine) -> String {
    let next = machine.next();
    let launch = machine.launch();
    let first = next.map_or(0, |next| next.lanes.first);
    let group = launch.as_ref().map_or(0, |launch| first / launch.threads_per_group());
    let threads = [HOST, 0, 5, first, first.saturating_add(3), first ^ 32].map(|thread| {
        let exists = thread == HOST || launch.as_ref().is_some_and(|launch| thread < launch.thread_count());
        exists.then(|| (machine.thread(thread), machine.stack(thread), machine.globals(thread)))
    });
    let regions = machine.regions();
    let digest =
        |words: &[u32]| words.iter().fold(0u64, |sum, &word| sum.wrapping_mul(1_000_003) ^ u64::from(word));
    let memory: Vec<_> =
        regions.iter().map(|region| (&region.name, machine.read(region.region, group).map(digest))).collect();
    let clock = machine.clock();
    format!(
        "{} {} {:?} {next:?} {threads:?} {memory:?} {:?}",
        clock.position,
        clock.steps,
        machine.cycles(),
        machine.log()
    )
}

fn seeking_equals_running(project: &Project, tight_budget: usize) {
    let mut service = Service::native();
    let mut new_machine = || block_on(service.machine(&project.clone().into())).unwrap();
    let mut straight = new_machine();
    let _ = straight.run(Until::END, &mut ());
    let length = straight.clock().position;
    assert!(length > 10_000, "{length} turns would need no second checkpoint");

    let mut random = fastrand::Rng::with_seed(3);
    let mut positions: Vec<u64> =
        (0..30).map(|_| random.u64(..length)).chain([0, 4095, 4096, length - 1, length]).collect();
    positions.extend(positions.clone().iter().map(|position| position.saturating_sub(1)));
    positions.sort();
    let mut straight = new_machine();
    let mut expected: Vec<_> = (positions.into_iter())
        .map(|position| {
            let _ = straight.run(Until { position, ..Until::END }, &mut ());
            (position, state(&*straight))
        })
        .collect();
    drop(straight);

    let mut sizes = Vec::new();
    for budget in [CHECKPOINT_BYTES, tight_budget] {
        let mut tape = block_on(Tape::new(new_machine(), budget, [].into(), &mut Unpaced)).unwrap();
        random.shuffle(&mut expected);
        for (position, expected) in &expected {
            block_on(tape.seek(*position, &mut Unpaced)).unwrap();
            assert_eq!(state(tape.machine()), *expected, "at {position}");
            assert!(tape.checkpoint_bytes() <= budget, "{} bytes of {budget}", tape.checkpoint_bytes());
        }
        sizes.push(tape.checkpoint_bytes());
    }
    assert!(sizes[0] > tight_budget, "{sizes:?}: the tight budget thinned nothing");
}

#[test]
fn in_wgsl() {
    seeking_equals_running(&wgsl(SCRAMBLE, 32), 400_000);
}

#[test]
fn in_a_script() {
    seeking_equals_running(&Project::single("mix.cs", PING_PONG), 40_000);
}

#[test]
fn in_assembly() {
    let launch = r#"{"threads": 8, "blocks": 2, "shared": 4, "memory": 4096, "max_cycles": 10000}"#;
    seeking_equals_running(&Project::single("count.tgpu", COUNTERS).with_launch(launch), 40_000);
}

/// Its clock ticks at each look, and it is stopped at a chosen tick.
#[derive(Default)]
struct Impatient {
    ticks: Cell<f64>,
    stop_at: Cell<Option<f64>>,
}

impl Platform for Impatient {
    fn now(&self) -> f64 {
        self.ticks.replace(self.ticks.get() + 1.0)
    }

    fn yield_now(&self) -> Pin<Box<dyn Future<Output = ()> + '_>> {
        Box::pin(async {})
    }

    fn is_cancelled(&self) -> bool {
        self.stop_at.get().is_some_and(|tick| self.ticks.get() >= tick)
    }
}

#[test]
fn an_endless_kernel_opens_and_stops_where_it_has_got_to() {
    let endless = "@group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() { while n != 1u { n += 2u; } }";
    let platform = Rc::new(Impatient::default());
    let mut service = Service::new(platform.clone());
    let start = StartDebugging {
        recording: wgsl(endless, 1).into(),
        most_milliseconds: Some(10.0),
        ..Default::default()
    };
    let first = block_on(service.ask(start)).unwrap().point;
    assert!(!first.is_complete && first.length > 0);

    platform.stop_at.set(Some(platform.now() + 40.0));
    let go = |to| Go { to, stops: Stops::default(), watches: vec!["n".into()] };
    let (arrival, here) = block_on(service.ask(go(Move::Continue(Direction::Forward)))).unwrap();
    assert_eq!(arrival.reason, StopReason::Paused);
    assert_eq!(arrival.message.unwrap(), "paused");
    assert!(here.point.position > first.length);

    platform.stop_at.set(None);
    let (_, again) = block_on(service.ask(go(Move::Seek(here.point.position - 2)))).unwrap();
    let n = |here: &Inspection| here.watches[0].as_ref().unwrap().value.number().unwrap();
    assert_eq!(n(&again) + 2.0, n(&here));
}

#[test]
fn only_kernels_on_the_cpu_are_stepped_and_they_see_what_the_gpu_left() {
    let script = "public class Parts : Script {
        uint[] values;
        [Kernel(32)] void Fill(uint i) { values[i] = i * 3; }
        [Kernel(32), Cpu(Groups = 2)] void Add(uint i) {
            values[i] += 1;
        }
        void Start() { values = new uint[320]; Dispatch(Fill, 320); Dispatch(Add, 320); Print(values[319]); }
    }";
    let start = |simulated_kernels| {
        let project = Project::single("parts.cs", script);
        ask(StartDebugging {
            recording: project.into(),
            device: Device::Gpu,
            simulated_kernels,
            ..Default::default()
        })
        .unwrap()
        .device
    };
    assert_eq!(start(Vec::new()), Device::Gpu);
    for _ in 0..2 {
        let here = go(Move::Open);
        assert_eq!((here.launch.unwrap().name, value("values[100]")), ("Add".into(), "300".into()));
        assert_eq!(place(&go(Move::Follow(63))), "thread 63 on line 5");
        assert_eq!(message(Move::Follow(64)), "thread 64 runs no statement on the simulator");
        assert_eq!(go(Move::Seek(u64::MAX)).log, ["958"]);
    }
    start(vec![("Fill".into(), u32::MAX)]);
    assert_eq!(go(Move::Open).launch.unwrap().name, "Fill");
}
