//! Operators, conversions and built-ins.

use fastrand::Rng;
use warpscope_base::machine::Order;

use super::{Trial, numbers};

const THREADS: usize = 64;

const FUNCTIONS: &str =
    "exp(x); exp2(x); log(x); log2(x); pow(x, y); sin(x); cos(x); tan(x); asin(x); acos(x); atan(x);
    atan2(x, y); sinh(x); cosh(x); tanh(x); asinh(x); acosh(x); atanh(x)";

fn count() -> usize {
    std::env::var("WARPSCOPE_OPERANDS").map_or(3000, |count| count.parse().unwrap())
}

fn doubles() -> Vec<[u64; 3]> {
    numbers::doubles(&mut Rng::with_seed(64), count())
}

fn integers() -> Vec<[u64; 3]> {
    numbers::integers(&mut Rng::with_seed(64), count())
}

/// Expressions of `x`, `y` and `z`, and of the vectors `u` and `v`, over many operands.
struct Table<'a> {
    expressions: Vec<&'a str>,
    /// Each of its rows holds the three operands, and then the results.
    trial: Trial,
}

impl<'a> Table<'a> {
    /// Semicolons part the expressions. Each is converted to `result`.
    fn new(operand: &str, result: &str, expressions: &'a str, mut operands: Vec<[u64; 3]>) -> Self {
        let expressions: Vec<&str> = expressions.split(';').map(str::trim).collect();
        let mut statements = String::new();
        for (index, expression) in expressions.iter().enumerate() {
            statements += &format!("rows[id.x].results[{index}] = {result}({expression});\n");
        }
        let count = expressions.len();
        let wgsl = format!(
            "struct Row {{ x: {operand}, y: {operand}, z: {operand}, results: array<{result}, {count}> }}
            @group(0) @binding(0) var<storage, read_write> rows: array<Row>;
            @compute @workgroup_size({THREADS}) fn main(@builtin(global_invocation_id) id: vec3u) {{
                let x = rows[id.x].x; let y = rows[id.x].y; let z = rows[id.x].z;
                let u = vec3(x, y, z); let v = u.zxx;
                {statements}
            }}"
        );
        operands.resize(operands.len().next_multiple_of(THREADS), [0; 3]);
        let data = operands.iter().flat_map(|row| row.iter().copied().chain(vec![0; count])).collect();
        Self { expressions, trial: Trial { wgsl, groups: (operands.len() / THREADS) as u32, data } }
    }

    fn rows<'d>(&self, data: &'d [u64]) -> impl Iterator<Item = &'d [u64]> {
        data.chunks(3 + self.expressions.len())
    }

    fn holds(&self, agrees: impl Fn(u64, u64) -> bool) {
        let expected = self.trial.expected();
        let devices = [
            ("simulator", self.trial.emulated_on_simulator(Order::Fastest)),
            ("GPU", self.trial.emulated_on_gpu()),
        ];
        let mut mistakes = Vec::new();
        for (device, found) in &devices {
            for (column, expression) in (3..).zip(&self.expressions) {
                let mut rows = self.rows(&expected).zip(self.rows(found));
                if let Some((right, wrong)) =
                    rows.find(|(right, found)| !agrees(right[column], found[column]))
                {
                    let (operands, right, wrong) = (&right[..3], right[column], wrong[column]);
                    mistakes
                        .push(format!("{device}: {expression} of {operands:x?} is {wrong:x}, not {right:x}"));
                }
            }
        }
        assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    }
}

/// A NaN's sign and payload are the processor's on the simulator.
fn within_ulps(ulps: u64) -> impl Fn(u64, u64) -> bool {
    move |a, b| match [a, b].map(|bits| f64::from_bits(bits).is_nan()) {
        [false, false] => a.abs_diff(b) <= ulps,
        [first, second] => first == second,
    }
}

#[test]
fn doubles_have_the_simulators_bits() {
    let expressions = "x + y; x - y; x * y; x / y; x % y; sqrt(x); -x; abs(x); sign(x); min(x, y); max(x, y); clamp(x, y, z);
        saturate(x); step(x, y); floor(x); ceil(x); round(x); trunc(x); fract(x); fma(x, y, z); mix(x, y, z); inverseSqrt(x);
        smoothstep(x, y, z); radians(x); degrees(x); ldexp(x, i32(y)); frexp(x).fract; frexp(u).exp.y; modf(u).fract.z;
        modf(x).whole; x < y; x <= y; x > y; x >= y; x == y; x != y; bool(x); f32(x); i32(x); u32(x); select(x, 0.1, y < z)";
    Table::new("f64", "f64", expressions, doubles()).holds(within_ulps(0));
    let to_integers = "i64(x); u64(x); i64(f32(x)); u64(f32(x)); bitcast<i64>(x)";
    Table::new("f64", "u64", to_integers, doubles()).holds(|a, b| a == b);
}

/// Not every GPU has `f16`, or rounds to the nearest one.
#[test]
fn halves_are_rounded_once() {
    let Table { mut trial, .. } = Table::new("f64", "f64", "f16(x); f16(i64(x))", doubles());
    trial.wgsl.insert_str(0, "enable f16;");
    let found = trial.emulated_on_simulator(Order::Fastest);
    assert!(found.into_iter().zip(trial.expected()).all(|(found, right)| within_ulps(0)(found, right)));
}

#[test]
fn vectors_have_the_simulators_bits() {
    let expressions = "dot(u, v); length(x); distance(u.xy, v.xy); normalize(u.yz).x; cross(u, v).y; reflect(u.xy, v.xy).y;
        faceForward(u.xy, v.xy, u.zy).x; refract(u.xy, v.xy, z).y; (z - u.xy).y; (-u)[u32(x > y)]; any(u < v);
        select(u, v, u > v).z; select(u, v, x > y).y; vec4(u.yz, 1, x).y; vec3<f32>(u).y; vec2<f64>(vec2<i32>(u.zy)).x";
    Table::new("f64", "f64", expressions, doubles()).holds(within_ulps(0));
}

#[test]
fn integers_have_the_simulators_bits() {
    let expressions = "x + y; x - y; x * y; x / y; x % y; x & y; x | y; x ^ y; ~x; x << u32(y); x >> u32(y); abs(x); min(x, y);
        max(x, y); clamp(x, y, z); x < y; x <= y; x > y; x >= y; x == y; x != y; countOneBits(x); countLeadingZeros(x);
        countTrailingZeros(x); firstLeadingBit(x); firstTrailingBit(x); reverseBits(x); dot(u, v); (u >> vec3<u32>(v)).y;
        extractBits(x, u32(y) % 70, u32(z) % 70); insertBits(u, v, u32(y) % 70, u32(z) % 70).x; bool(x); i32(x); u32(x);
        bitcast<u64>(f64(x)); bitcast<u32>(f32(x)); x / -7000000000; x % 10";
    Table::new("u64", "u64", &expressions.replace("-7", "7"), integers()).holds(|a, b| a == b);
    Table::new("i64", "i64", &format!("{expressions}; -x; sign(x)"), integers()).holds(|a, b| a == b);
}

/// The simulator's are the `libm` crate's, which errs by up to about as much.
#[test]
fn functions_are_within_two_ulps() {
    Table::new("f64", "f64", FUNCTIONS, doubles()).holds(within_ulps(2));
}

#[test]
#[ignore = "prints what tests/accuracy/doubles.py measures"]
fn print_functions() {
    let table = Table::new("f64", "f64", FUNCTIONS, doubles());
    for row in table.rows(&table.trial.emulated_on_gpu()) {
        for (expression, result) in table.expressions.iter().zip(&row[3..]) {
            println!("{expression};{};{};{result}", row[0], row[1]);
        }
    }
}
