//! One arithmetic: on awkward floats, every evaluator gives the same bits.
//!
//! The evaluators are constant folding, the host machine, the simulator (on a script's kernel and on WGSL) and the
//! debugger's watches. A GPU is not among them, since WGSL lets it flush subnormals and round more loosely.

use warpscope_base::source::Project;
use warpscope_base::value::Value;
use warpscope_protocol::debug::{Direction, Go, Inspect, Move, StartDebugging, Stops};
use warpscope_protocol::run::Device;

use super::script;
use crate::support::{ask, run, words};

#[rustfmt::skip]
const FLOATS: [f32; 26] = [
    0.0, -0.0, 1e-45, -1e-40, f32::MIN_POSITIVE, 0.1, 1.0, -1.0, 2.0, -3.0,
    // Ties, for `round`.
    0.5, -1.5, 2.5, 8388607.5,
    // Angles: near π, and on each side of where `sin` changes its method.
    3.1415925, 9999999.0, -1e7,
    // A square that is a tie, the ends of the integers, and large quotients.
    4097.0, 2147483648.0, -3e9, 1e10, 1e20, f32::MAX,
    f32::INFINITY, f32::NEG_INFINITY, f32::NAN,
];
const CASES: usize = FLOATS.len() * FLOATS.len();

/// The places in [`FLOATS`] of `X`, `Y` and `Z`. Every pair of the first two comes up.
fn operand_indices(case: usize) -> [usize; 3] {
    let (x, y) = (case / FLOATS.len(), case % FLOATS.len());
    [x, y, (x * 5 + y * 7) % FLOATS.len()]
}

/// A formula of `X`, `Y` and `Z`.
#[derive(Clone, Copy)]
struct Operation {
    script: &'static str,
    /// `None` where WGSL has no operation of the same meaning.
    wgsl: Option<&'static str>,
    is_folded: bool,
    is_in_watches: bool,
    gives_float: bool,
    /// Whether a kernel may give its result where CPU code gives another: `(operands, host, kernel)`.
    allows: fn([f32; 3], f32, f32) -> bool,
}

fn function(formula: &'static str) -> Operation {
    Operation {
        script: formula,
        wgsl: Some(formula),
        is_folded: false,
        is_in_watches: false,
        gives_float: true,
        allows: |_, _, _| false,
    }
}

fn operations() -> Vec<Operation> {
    let watched = |formula| Operation { is_in_watches: true, ..function(formula) };
    let operator = |formula| Operation { is_folded: true, ..watched(formula) };
    let to_integer = |script, wgsl| Operation { wgsl: Some(wgsl), gives_float: false, ..operator(script) };
    let renamed = |script, wgsl| Operation { wgsl: Some(wgsl), ..function(script) };

    let mut all = Vec::new();
    all.extend(["X + Y", "X - Y", "X * Y", "X / Y", "-X"].map(operator));
    // C#'s is exact. WGSL's, which a watch has too, is `fmod`.
    all.push(Operation { wgsl: None, is_in_watches: false, ..operator("X % Y") });
    all.push(renamed("fmod(X, Y)", "X % Y"));
    all.extend([
        to_integer("(int)X", "i32(X)"),
        to_integer("(uint)X", "u32(X)"),
        to_integer("X < Y ? 1 : 0", "u32(X < Y)"),
        to_integer("X >= Y ? 1 : 0", "u32(X >= Y)"),
        to_integer("X != Y ? 1 : 0", "u32(X != Y)"),
    ]);
    all.extend(["abs(X)", "min(X, Y)", "max(X, Y)", "floor(X)", "ceil(X)", "sqrt(X)"].map(watched));
    all.extend(["dot(U, V)", "length(U)"].map(watched));
    #[rustfmt::skip]
    all.extend([
        "round(X)", "trunc(X)", "saturate(X)", "clamp(X, Y, Z)", "step(X, Y)", "smoothstep(X, Y, Z)", "fma(X, Y, Z)",
        "exp(X)", "exp2(X)", "log(X)", "log2(X)", "sin(X)", "cos(X)", "tan(X)", "asin(X)", "acos(X)", "atan(X)",
        "atan2(X, Y)", "sinh(X)", "cosh(X)", "tanh(X)", "asinh(X)", "acosh(X)", "atanh(X)",
        "distance(U, V)", "normalize(U).y", "cross(U, V).y", "reflect(U, V).y", "refract(U, V, Z).y",
    ].map(function));
    all.extend([
        renamed("frac(X)", "fract(X)"),
        renamed("rsqrt(X)", "inverseSqrt(X)"),
        renamed("lerp(X, Y, Z)", "mix(X, Y, Z)"),
        Operation { gives_float: false, ..renamed("sign(X)", "i32(sign(X))") },
        // A kernel's `pow` has not C#'s sign for a base of -0 or an infinite exponent, which WGSL leaves open.
        Operation {
            wgsl: None,
            allows: |[base, exponent, _], host, kernel| {
                (base == 0.0 || exponent.is_infinite()) && host == -kernel
            },
            ..function("pow(X, Y)")
        },
        // WGSL has no `log10`, so a kernel scales `log2`, and rounds twice.
        Operation {
            wgsl: None,
            allows: |_, host, kernel| host.to_bits().abs_diff(kernel.to_bits()) <= 2,
            ..function("log10(X)")
        },
    ]);
    all
}

/// `U` is the vector `(X, Y, Z)`, and `V` is `(Y, Z, X)`.
fn fill(formula: &str, [x, y, z]: [&str; 3], [u, v]: [&str; 2]) -> String {
    let mut text = String::new();
    for letter in formula.chars() {
        match letter {
            'X' => text += x,
            'Y' => text += y,
            'Z' => text += z,
            'U' => text += u,
            'V' => text += v,
            _ => text.push(letter),
        }
    }
    text
}

fn literal(number: f32) -> String {
    match number {
        f32::INFINITY => "float.PositiveInfinity".into(),
        f32::NEG_INFINITY => "float.NegativeInfinity".into(),
        _ if number.is_nan() => "float.NaN".into(),
        _ => format!("({number:e}f)"),
    }
}

/// Every case's `X`, `Y` and `Z`. They go in as bits, so that no reading of text can change them.
fn operand_bits() -> Vec<u32> {
    (0..CASES).flat_map(operand_indices).map(|index| FLOATS[index].to_bits()).collect()
}

/// Members of a script whose arrays `us` and `vs` hold every case's `U` and `V`, once `Fill` has run.
fn script_operands() -> String {
    format!(
        "uint[] bits = {{ {} }};
        float3[] us = new float3[{CASES}], vs = new float3[{CASES}];
        void Fill() {{
            for (int i = 0; i < {CASES}; i++) {{
                us[i] = asfloat(uint3(bits[3 * i], bits[3 * i + 1], bits[3 * i + 2]));
                vs[i] = us[i].yzx;
            }}
        }}",
        operand_bits().iter().map(|bits| format!("{bits}u, ")).collect::<String>()
    )
}

fn on_arrays(formula: &str, index: &str) -> String {
    let [x, y, z] = ["x", "y", "z"].map(|axis| format!("us[{index}].{axis}"));
    fill(formula, [&x, &y, &z], [&format!("us[{index}]"), &format!("vs[{index}]")])
}

/// The results of all the operations, one after another: on the host machine, and in a kernel.
fn by_script(operations: &[Operation]) -> [Vec<u32>; 2] {
    let total = operations.len() * CASES;
    let mut statements = String::new();
    for (number, operation) in operations.iter().enumerate() {
        statements +=
            &format!("into[{number} * {CASES} + i] = asuint({});\n", on_arrays(operation.script, "i"));
    }
    let project = script(&format!(
        "{}
        uint[] host = new uint[{total}], kernel = new uint[{total}];
        void All(int i, uint[] into) {{ {statements} }}
        [Kernel] void Launch(int i) => All(i, kernel);
        void Start() {{ Fill(); for (int i = 0; i < {CASES}; i++) All(i, host); Dispatch(Launch, {CASES}); }}",
        script_operands()
    ));
    run(&project, Device::Simulator);
    [words("host"), words("kernel")]
}

fn by_folding(formula: &str) -> Vec<u32> {
    let mut results = String::new();
    for case in 0..CASES {
        let [x, y, z] = operand_indices(case).map(|index| literal(FLOATS[index]));
        results += &format!("asuint({}),\n", fill(formula, [&x, &y, &z], ["", ""]));
    }
    run(&script(&format!("uint[] folded = {{ {results} }};")), Device::Simulator);
    words("folded")
}

fn by_wgsl(formula: &str) -> Vec<u32> {
    let text = format!(
        "@group(0) @binding(0) var<storage, read> bits: array<u32>;
        @group(0) @binding(1) var<storage, read_write> results: array<u32, {CASES}>;
        @compute @workgroup_size({}) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let u = bitcast<vec3f>(vec3u(bits[3 * id.x], bits[3 * id.x + 1], bits[3 * id.x + 2]));
            results[id.x] = bitcast<u32>({});
        }}",
        FLOATS.len(),
        fill(formula, ["u.x", "u.y", "u.z"], ["u", "u.yzx"])
    );
    let launch = serde_json::json!({
        "buffers": { "bits": { "u32": operand_bits() } },
        "dispatches": [{ "entry": "main", "workgroups": [FLOATS.len()] }],
    });
    run(&Project::single("a.wgsl", &text).with_launch(&launch.to_string()), Device::Simulator);
    words("results")
}

/// Takes the debugger to the end of a script that has filled in the operands.
fn start_debugging() {
    let project = script(&format!("{} void Start() => Fill();", script_operands()));
    ask(StartDebugging { recording: project.into(), ..StartDebugging::default() }).unwrap();
    ask(Go { to: Move::Continue(Direction::Forward), stops: Stops::default(), watches: Vec::new() }).unwrap();
}

fn by_watches(formula: &str) -> Vec<u32> {
    let watches = (0..CASES).map(|case| on_arrays(formula, &case.to_string())).collect();
    let inspection = ask(Inspect { frame: 0, watches }).unwrap();
    let values = inspection.watches.into_iter().map(|watch| watch.unwrap().value);
    values
        .map(
            |value| {
                if let Value::Scalar(_, bits) = value { bits as u32 } else { panic!("{formula} is {value}") }
            },
        )
        .collect()
}

/// A line about the cases in which an evaluator differs from the host machine, if there are any.
fn difference(operation: &Operation, evaluator: &str, host: &[u32], found: &[u32]) -> Option<String> {
    assert_eq!(found.len(), CASES, "{} by {evaluator}", operation.script);
    let operands = |case| operand_indices(case).map(|index| FLOATS[index]);
    let differs = |&case: &usize| {
        let (expected, given) = (f32::from_bits(host[case]), f32::from_bits(found[case]));
        // Processors differ in the sign and payload of a NaN.
        let are_nan = operation.gives_float && expected.is_nan() && given.is_nan();
        host[case] != found[case] && !are_nan && !(operation.allows)(operands(case), expected, given)
    };
    let cases: Vec<usize> = (0..CASES).filter(differs).collect();
    let &first = cases.first()?;
    Some(format!(
        "{} differs by {evaluator} in {} cases: of {:?} it is {:#x}, and on the host machine {:#x}\n",
        operation.script,
        cases.len(),
        operands(first),
        found[first],
        host[first],
    ))
}

#[test]
fn every_evaluator_gives_the_same_bits() {
    let operations = operations();
    let [host, kernel] = by_script(&operations);
    let expected = || operations.iter().zip(host.chunks(CASES));

    let mut differences = String::new();
    for ((operation, host), kernel) in expected().zip(kernel.chunks(CASES)) {
        differences.extend(difference(operation, "a kernel", host, kernel));
        if operation.is_folded {
            differences.extend(difference(operation, "folding", host, &by_folding(operation.script)));
        }
        if let Some(formula) = operation.wgsl {
            differences.extend(difference(operation, "WGSL", host, &by_wgsl(formula)));
        }
    }
    start_debugging();
    for (operation, host) in expected().filter(|(operation, _)| operation.is_in_watches) {
        differences.extend(difference(operation, "a watch", host, &by_watches(operation.script)));
    }
    assert!(differences.is_empty(), "\n{differences}");
}
