//! Text that is wrong, or far too deep, gets a finding and never a panic.

use std::path::Path;

use warpscope_base::finding::Kind;
use warpscope_base::shader::Shader;

use crate::harness::{ORDERS, OUT, Simulation, results};
use crate::plain::taken_by_naga;

fn kernel(declarations: &str, body: &str) -> String {
    format!("{OUT}{declarations} @compute @workgroup_size(1) fn main() {{ let x = out[1] + 1u; {body} }}")
}

/// Each kind of depth, so many deep. Each sets `out[0]` to 1, and comes with a depth that is allowed.
fn deep(count: usize) -> [(String, usize); 7] {
    let links = |link: &dyn Fn(usize) -> String| (0..count).map(link).collect::<String>();
    let functions = links(&|n| format!("fn f{n}() -> u32 {{ return f{}(); }}", n + 1));
    let constants = links(&|n| format!("const c{n} = c{};", n + 1));
    [
        (kernel("", &format!("{} {{ out[0] = 1u; }}", "if x == 0u {} else ".repeat(count))), 150),
        (kernel("", &format!("out[0] = x{};", " + x * 0u".repeat(count))), 500),
        (kernel("", &format!("out[0] = u32(x > 0u{});", " && bool(x)".repeat(count))), 500),
        (kernel("", &format!("out[0] = {}x{};", "(".repeat(count), ")".repeat(count))), 55),
        (kernel("", &format!("{} out[0] = 1u; {}", "if x > 0u {".repeat(count), "}".repeat(count))), 55),
        (kernel(&format!("{functions} fn f{count}() -> u32 {{ return 1u; }}"), "out[0] = f0();"), 250),
        (kernel(&format!("{constants} const c{count} = 1u;"), "out[0] = c0;"), 250),
    ]
}

#[test]
fn long_chains_run_and_endless_ones_run_or_are_refused() {
    let try_each = || {
        for (kind, (text, allowed)) in deep(10_000).into_iter().enumerate() {
            assert_eq!(results(&deep(allowed)[kind].0, 1, 1), [1]);
            match warpscope_wgsl::compile(&Shader::from_source(&text), "main") {
                Ok(_) => assert_eq!(results(&text, 1, 1), [1]),
                Err(findings) => {
                    let finding = &findings[0];
                    assert!(finding.kind == Kind::Limit && finding.span.is_some(), "{finding:?}");
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(try_each).unwrap().join().unwrap();
}

#[test]
fn depth_is_counted_through_calls() {
    let nestings = [("abs(", ")"), ("1u * (", ")"), ("vec2(", ").x"), ("out[", "]")];
    let in_values =
        nestings.map(|(open, close)| format!("return {}NEXT{};", open.repeat(50), close.repeat(50)));
    let in_loops = format!("{} return NEXT; {}", "loop {".repeat(50), "}".repeat(50));
    let try_each = move || {
        for body in in_values.iter().chain([&in_loops]) {
            let function =
                |n| format!("fn f{n}() -> u32 {{ {} }}", body.replace("NEXT", &format!("f{}()", n + 1)));
            let functions: String = (0..40).map(function).collect();
            let text = kernel(&format!("{functions} fn f40() -> u32 {{ return 1u; }}"), "out[0] = f0();");
            let finding = &warpscope_wgsl::compile(&Shader::from_source(&text), "main").unwrap_err()[0];
            assert!(finding.message.contains("more than 1000 deep") && finding.span.is_some(), "{finding:?}");
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(try_each).unwrap().join().unwrap();
}

#[test]
fn calls_that_double_at_every_level_are_refused() {
    let functions: String = (0..40).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }}", n + 1)).collect();
    let text = kernel(&format!("{functions} fn f40() {{ out[0]++; }}"), "f0();");
    let finding = &warpscope_wgsl::compile(&Shader::from_source(&text), "main").unwrap_err()[0];
    assert!(finding.message.contains("with its calls inlined"), "{finding:?}");
}

pub fn wgsl_cases() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/wgsl");
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "wgsl"));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// Cuts the text off at a token, or drops one, or puts another in its place.
fn mutate(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let odd = [
        "0",
        "0u",
        "-1",
        "4294967295u",
        "1e38",
        "{",
        "}",
        "(",
        ")",
        ";",
        "&",
        "*",
        "é",
        "else",
        "for",
        "let",
        "@",
        "<",
    ];
    let tokens = warpscope_wgsl::tokens(text);
    let token = random.choice(&tokens)?;
    let alike: Vec<_> = tokens.iter().filter(|other| other.kind == token.kind).collect();
    let (range, new) = match random.u8(..12) {
        0 => (token.start..text.len(), ""),
        1 => (token.range(), ""),
        2 | 3 => (token.range(), random.choice(odd).unwrap()),
        _ => (token.range(), random.choice(alike).unwrap().text),
    };
    Some([&text[..range.start], new, &text[range.end..]].concat())
}

#[test]
fn mutated_cases_never_panic() {
    let texts = wgsl_cases();
    let count = std::env::var("WARPSCOPE_SEEDS").map_or(1500, |count| count.parse().unwrap());
    let mut ran = 0;
    for seed in 0..count {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = random.choice(&texts).unwrap().clone();
        for _ in 0..random.u8(1..3) {
            let Some(mutant) = mutate(&text, &mut random) else { break };
            text = mutant;
        }

        let attempt = || {
            let shader = Shader::from_source(&text);
            taken_by_naga(&shader, "main");
            let mut simulation = Simulation::of(shader, [2, 1, 1], ORDERS[seed as usize % 2]).ok()?;
            simulation.clock.stop_steps = 5000;
            Some((simulation.run(&mut ()), simulation.launch.stack(0)))
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt));
        ran += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")).is_some());
    }
    assert!(ran > count / 20, "only {ran} mutants compiled");
}
