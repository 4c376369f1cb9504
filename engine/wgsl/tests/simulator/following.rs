//! Which suspect values are used, and which are discarded, in every order.

use warpscope_base::finding::{Finding, Kind};
use warpscope_base::language::Language;
use warpscope_base::machine::{Order, Pause};
use warpscope_base::observer::{Interest, Observer};
use warpscope_checks::faults::FaultReport;
use warpscope_wgsl::WgslLanguage;

use crate::harness::{ORDERS, OUT, Simulation};

/// Of 12 threads, in subgroups of 8 and 4. The last two are out of the bounds of `a`, `f` and `v`.
fn kernel(body: &str) -> String {
    format!(
        "enable subgroups; {OUT}
        @group(0) @binding(1) var<storage> a: array<u32, 10>;
        @group(0) @binding(2) var<storage> f: array<f32, 10>;
        @group(0) @binding(3) var<storage> v: array<vec4u, 10>;
        struct Pair {{ x: u32, y: u32 }}
        var<private> kept: Pair;
        var<workgroup> tile: array<u32, 12>;
        fn either(is_first: bool, first: u32, second: u32) -> u32 {{ if is_first {{ return first; }} return second; }}
        fn share(whole: f32, parts: f32) -> f32 {{ return select(0.0, whole / parts, parts != 0.0); }}
        @compute @workgroup_size(12)
        fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32) {{
            let ok = i < 10u;
            {body}
        }}"
    )
}

struct AsksForArithmetic;

impl Observer for AsksForArithmetic {
    fn interest(&self) -> Interest {
        Interest { arithmetic: true, ..Interest::default() }
    }
}

fn findings(simulation: &mut Simulation) -> Vec<Finding> {
    let mut report = FaultReport::new(WgslLanguage.advice());
    assert_eq!(simulation.run(&mut (&mut report, &mut AsksForArithmetic)), Pause::Finished);
    report.findings()
}

fn assert_kinds(orders: &[Order], bodies: &[&str], expected: &[Kind]) {
    for body in bodies {
        for &order in orders {
            let found = findings(&mut Simulation::new(&kernel(body), 2, order));
            let kinds: Vec<Kind> = found.iter().map(|finding| finding.kind).collect();
            assert_eq!(kinds, expected, "{order:?}: {body}");
        }
    }
}

#[test]
fn reads_that_are_discarded() {
    let bodies = [
        "_ = a[i];",
        "out[i] = select(0u, a[i] + 1u, ok);",
        "let x = a[i]; if ok { out[x] = x; }",
        "let x = a[i]; if !ok { return; } out[i] = x;",
        "var x = a[i]; if !ok { x = 7u; } out[i] = x;",
        "var x = a[i]; for (var k = 0u; k < i; k++) { if k == 9u { x = 0u; } } out[i] = x;",
        "out[i] = either(ok, a[i], 0u);",
        "kept = Pair(a[i], i); out[i] = kept.y;",
        "var row: array<u32, 3>; row[i % 3u] = a[i]; out[i] = row[(i + 1u) % 3u];",
        "var row: array<u32, 3>; row[i % 3u] = a[i]; row[i % 3u] = 1u; out[i] = row[i % 3u];",
        "var row: array<u32, 10>; out[i] = select(0u, row[i], ok);",
        "out[i] = select(0u, vec4u(i)[i], i < 4u);",
        "out[i] = select(vec4u(), v[i], vec4(true, ok, true, true)).y;",
        "let x = a[i]; if ok && x > 3u { out[i] = 1u; }",
        "let x = a[i]; if x > 3u && ok { out[i] = 1u; }",
        "let x = a[i]; if x > 3u || !ok { out[i] = 1u; }",
        "let is_small = a[i] < 3u && out[99] == 0u; if ok && is_small { out[i] = 1u; }",
        "if a[i] < 3u && i < 10u + out[99] { out[i] = 1u; }",
        "out[i] = a[i] * u32(ok) + i;",
        "out[i] = a[i] & select(0u, ~0u, ok);",
        "out[i] = u32(unpack2x16float(i >> 16u | a[i] << 16u).x);",
        "out[i] = u32(select(0lu, u64(a[i]) << 32u, ok) >> 32u);",
        "out[i] = subgroupAdd(select(0u, a[i], ok));",
        "out[i] = select(0u, subgroupInclusiveAdd(a[i]), ok);",
        "out[i] = select(0u, subgroupExclusiveAdd(a[i]), i < 11u);",
        "out[i] = subgroupBroadcastFirst(a[i]);",
        "out[i] = select(0u, countOneBits(subgroupBallot(a[i] > 0u).x & ((1u << lane) - 1u)), i < 11u);",
        "out[i] = subgroupShuffle(a[i], 1u);",
    ];
    assert_kinds(&ORDERS, &bodies, &[Kind::DiscardedRead]);
}

#[test]
fn reads_that_are_used() {
    let bodies = [
        "out[i] = select(0u, a[i], i < 11u);",
        "out[i] = select(1u, 2u, a[i] > 3u);",
        "tile[i] = a[i];",
        "_ = out[a[i]];",
        "var row: array<u32, 3>; row[a[i]] = 1u;",
        "if a[i] > 3u { out[i] = 1u; }",
        "if a[i] < 3u && out[99] == 0u { out[i] = 1u; }",
        "if a[i] > 3u && out[99] == 0u { out[i] = 1u; }",
        "_ = a[i] > 3u || subgroupAny(ok);",
        "switch a[i] { case 1u: { out[i] = 1u; } default: {} }",
        "for (var k = 0u; k < a[i]; k++) {}",
        "var x = a[i]; if i == 10u { x = 7u; } out[i] = x;",
        "out[i] = either(ok, 0u, a[i]);",
        "kept = Pair(a[i], i); out[i] = kept.x;",
        "var row: array<u32, 3>; row[i % 3u] = a[i]; out[i] = row[2];",
        "var row: array<u64, 10>; out[i] = u32(row[i] >> 32u);",
        "out[i] = select(vec4u(), v[i], vec4(true, ok, true, true)).z;",
        "out[i] = u32(f[i] * f32(ok));",
        "let x = a[i]; out[i] = x * x;",
        "let x = a[i]; out[i] = x & x;",
        "out[i] = u32(unpack2x16float(i >> 16u | a[i] << 16u).y);",
        "let sum = subgroupAdd(a[i]); if ok { out[i] = sum; }",
        "out[i] = select(0u, subgroupInclusiveAdd(a[i]), i < 11u);",
        "out[i] = select(0u, subgroupBallot(a[i] > 0u).x, ok);",
        "out[i] = subgroupBallot(a[i] > 0u).x & 8u;",
        "out[i] = select(0u, subgroupShuffle(a[i], 3u), ok);",
        "out[i] = subgroupShuffle(i, a[i]);",
    ];
    assert_kinds(&ORDERS, &bodies, &[Kind::OutOfBounds]);
}

#[test]
fn every_read_that_makes_up_a_used_value_is_an_error() {
    let bodies = ["out[i] = a[i] + v[i].x;", "out[i] = a[i] * v[i].x;"];
    assert_kinds(&ORDERS, &bodies, &[Kind::OutOfBounds, Kind::OutOfBounds]);
}

#[test]
fn arithmetic_and_shuffles_count_only_where_they_are_used() {
    // The fastest order looks for none of these.
    let orders = &ORDERS[1..];
    let discarded = [
        "out[i] = select(0u, 12u / i, i > 0u);",
        "out[i] = (vec2(12u) % vec2(i, 1u)).y;",
        "out[i] = u32(select(0.0, log(f32(i)), i > 0u));",
        "let n = normalize(vec2(f32(i))); if i > 0u { out[i] = u32(n.y); }",
        "let x = f32(i); out[i] = u32(select(1.0, sin(x) / x, x != 0.0));",
        "out[i] = u32(share(0.0, 0.0));",
        "let zero = 0.0; out[i] = u32(select(0.0, zero * log(zero), zero > 0.0));",
        "let zero = 0lu; out[i] = u32(select(0lu, 12lu / zero, zero > 0lu));",
        "var x = i; for (var d = 1u; d < 8u; d *= 2u) { let y = subgroupShuffleUp(x, d); if lane >= d { x += y; } }
         out[i] = x;",
        "var x = i; for (var d = 2u; d > 0u; d /= 2u) { x += subgroupShuffleDown(x, d); }
         if lane == 0u { out[i] = x; }",
    ];
    assert_kinds(orders, &discarded, &[]);
    assert_kinds(orders, &["out[i] = (vec2(12u) % vec2(i, 1u)).x;"], &[Kind::DivisionByZero]);
    assert_kinds(orders, &["let zero = 0u; out[i] = 12u / zero;"], &[Kind::DivisionByZero]);
    assert_kinds(orders, &["out[i] = u32(normalize(vec2(f32(i))).y);"], &[Kind::Nan]);
    let two_alike = "let spare = select(0u, 12u / i, i > 0u);\nout[i] = spare + 12u / i;";
    assert_kinds(orders, &[two_alike], &[Kind::DivisionByZero]);
    let nans = [
        "let below = -1.0; if sqrt(below) > 0.0 { out[i] = 1u; }",
        // The NaN that is discarded must not hide the one beside it.
        "let huge = exp(200.0 + f32(i)); out[i] = u32((vec2(sqrt(-huge), huge) - huge).y);",
        "let huge = exp(200.0 + f32(i)); out[i] = u32(dot(vec2(sqrt(-huge), huge), vec2(1.0, 0.0)));",
    ];
    assert_kinds(orders, &nans, &[Kind::Nan]);
    let from_missing_lanes = [
        "out[i] = subgroupShuffleUp(i, 1u);",
        "out[i] = subgroupShuffleXor(i, 4u);",
        "if i % 2u == 1u { out[i] = subgroupBroadcast(i, 0u); }",
        "if i % 2u == 1u { out[i] = quadSwapX(i); }",
        "var x = i; for (var d = 4u; d > 0u; d /= 2u) { x += subgroupShuffleDown(x, d); }
         if lane == 0u { out[i] = x; }",
    ];
    assert_kinds(orders, &from_missing_lanes, &[Kind::InactiveLane]);
}

#[test]
fn a_value_stays_with_its_thread_when_a_wide_gang_compacts_its_lanes() {
    for (user, kind) in [(377, Kind::OutOfBounds), (327, Kind::DiscardedRead)] {
        let text = format!(
            "{OUT}@compute @workgroup_size(64) fn main(@builtin(global_invocation_index) id: u32) {{
                var last = 0u;
                for (var k = 0u; k < 100u + 900u * u32(id % 50u == 27u); k++) {{
                    last += out[select(0u, 2000u + id, k == 500u && id > 350u)];
                }}
                if id == {user}u {{ out[1] = last; }}
            }}"
        );
        let found = findings(&mut Simulation::new(&text, 8, Order::Fastest));
        assert_eq!(found[0].kind, kind);
        assert!(found[0].message.contains("reads index 2377"), "{}", found[0].message);
        assert_eq!(found[0].moment.unwrap().thread, 377);
    }
}

/// Writes statements over the variables `x0` to `x2` and the array `row`.
struct Generator(fastrand::Rng);

impl Generator {
    fn value(&mut self, depth: u32) -> String {
        let choice = self.0.u32(..if depth == 0 { 4 } else { 14 });
        let mut operand = || self.value(depth - 1);
        match choice {
            0 | 1 => format!("x{}", self.0.u32(..3)),
            2 => ["i", "row[i % 3u]", "row[1]", "u32(ok)"][self.0.usize(..4)].into(),
            3 => format!("(i * 0u + {}u)", [0, 1, 16, 0xff][self.0.usize(..4)]),
            4 => format!("({} + {})", operand(), operand()),
            5 => format!("({} * {})", operand(), operand()),
            6 => format!("({} & {})", operand(), operand()),
            7 => format!("({} | {})", operand(), operand()),
            8 => format!("({} << {})", operand(), operand()),
            9 => format!("({} >> 16u)", operand()),
            10 => format!("subgroupShuffleXor({}, 2u)", operand()),
            11 => format!("subgroupExclusiveAdd({})", operand()),
            12 => format!("either(ok, {}, {})", operand(), operand()),
            _ => format!("select({}, {}, {})", operand(), operand(), self.condition(depth - 1)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.0.u32(..7) {
            0 | 1 => "ok".into(),
            2 => format!("i % {}u == 0u", self.0.u32(2..6)),
            3 => format!("{} > 2u", self.value(depth)),
            4 => format!("{} > 2u && ok", self.value(depth)),
            5 => format!("{} > 2u || row[i % 2u] == 0u", self.value(depth)),
            _ => format!("!ok || {} > 2u", self.value(depth)),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.0.u32(..if depth == 0 { 3 } else { 5 }) {
            0 | 1 => format!("x{} = {};", self.0.u32(..3), self.value(2)),
            2 => format!("row[(i + {}u) % 3u] = {};", self.0.u32(..3), self.value(1)),
            3 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.condition(0),
                self.statement(0),
                self.statement(0)
            ),
            _ => format!("for (var k = 0u; k < i % 4u; k++) {{ {} }}", self.statement(depth - 1)),
        }
    }
}

#[test]
fn a_read_that_is_called_discarded_cannot_change_the_result() {
    let mut discarded = 0;
    for seed in 0..300 {
        let mut generator = Generator(fastrand::Rng::with_seed(seed));
        let statements: String = (0..4).map(|_| generator.statement(2)).collect();
        let result = generator.value(2);
        let order = ORDERS[seed as usize % ORDERS.len()];
        let simulate = |read: &str| {
            let start = format!("var x0 = {read}; var x1 = x0 + i; var x2 = i; var row: array<u32, 3>;");
            Simulation::new(&kernel(&format!("{start} {statements} out[i] = {result};")), 1, order)
        };

        let mut real = simulate("a[i]");
        if findings(&mut real).iter().any(|finding| finding.kind == Kind::OutOfBounds) {
            continue;
        }
        discarded += 1;
        for rubbish in ["~0u", "i * 2654435761u"] {
            let mut other = simulate(&format!("select({rubbish}, 0u, ok)"));
            assert_eq!(other.run(&mut ()), Pause::Finished);
            assert_eq!(other.out()[..12], real.out()[..12], "{statements} out[i] = {result};");
        }
    }
    assert!((50..250).contains(&discarded), "{discarded} reads were discarded");
}
