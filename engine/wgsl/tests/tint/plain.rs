//! Whatever runs here, with a warning or without, is taken by Tint and by naga as the plain text that they are given.

use std::panic::catch_unwind;

use fastrand::Rng;
use warpscope_base::shader::Shader;
use warpscope_wgsl::{Platform, device_code, reflect, uniformity};
use warpscope_wgsl_typed::ir::{Builtin, Family};

use crate::judge::{Answer, Tint};
use crate::programs::Grammar;
use crate::{naga_judge, seeds};

/// Only what a compute entry point reaches is written, and only a value that is kept.
fn as_kernel(program: &str) -> String {
    let program = program.replace("@fragment fn f()", "fn f()").replacen("_ = ", "let kept = ", 1);
    if program.contains("@compute") {
        return program;
    }
    program + "\n@compute @workgroup_size(1) fn caller() { f(); }"
}

/// What is wrong with the plain texts of a program, and how many entry points have them.
fn faults(tint: &mut Tint, program: &str) -> (Vec<String>, u32) {
    let shader = Shader::from_source(program);
    let mut faults = Vec::new();
    let mut written = 0;
    for entry in reflect(&shader).map_or(Vec::new(), |reflection| reflection.entries) {
        let code = |platform| device_code(&shader, &entry.name, platform).ok();
        let Some((native, browser)) = code(Platform::Native).zip(code(Platform::Browser)) else { continue };
        if browser.text == program {
            continue;
        }
        written += 1;
        faults
            .extend(catch_unwind(|| naga_judge::refusal(&native.text)).unwrap_or(Some("naga panics".into())));

        let is_native = browser.needs.iter().any(|need| need.feature.starts_with("wgpu-"));
        if !is_native
            && let Answer::Refused(reason) = tint.ask(&browser.text)
            // A loop that cannot end would lose the device, so it is better refused.
            && reason != "loop does not exit"
            && uniformity(&shader).is_empty()
        {
            faults.push(format!("Tint: {reason}"));
        }
    }
    (faults, written)
}

#[test]
#[ignore = "needs Dawn, which `cargo xtask tint` installs"]
fn plain_text_is_taken_by_tint_and_by_naga() {
    let grammar = Grammar::read();
    let mut tint = Tint::start();
    let mut taken = 0;
    let mut refused = 0;
    for seed in seeds() {
        let program = as_kernel(&grammar.program(&mut Rng::with_seed(seed)));
        let (faults, written) = faults(&mut tint, &program);
        if faults.is_empty() {
            taken += written;
        } else {
            refused += 1;
            println!("\nseed {seed}: {}\n{}", program.trim(), faults.join("\n"));
        }
    }
    println!("plain text, seeds {:?}: {taken} entry points taken, {refused} programs refused", seeds());
    assert!(refused == 0 && taken > 0);
}

/// Calls of every built-in with numbers of 64 bits, and conversions. Most have no overload, and are never written.
fn wide_statements(scalar: &str) -> Vec<String> {
    let mut statements = Vec::new();
    for builtin in Builtin::ALL {
        let name = builtin.name();
        let lists: &[&str] = match builtin.family() {
            Family::Numeric | Family::Subgroup => {
                &["X", "X, X", "X, X, X", "X, X, one", "X, 1", "X, X, true", "X, 1, 2", "X, X, 1, 2"]
            }
            Family::Atomic | Family::Barrier => &["&cell", "&cell, one", "&cell, one, one"],
            _ => &[],
        };
        for arguments in lists.iter().flat_map(|list| ["one", "given.three"].map(|x| list.replace('X', x))) {
            statements.extend([format!("let kept = {name}({arguments});"), format!("{name}({arguments});")]);
        }
    }
    for other in ["bool", "i32", "u32", "f16", "f32", "i64", "u64", "f64"] {
        statements.push(format!("let kept = vec3<{scalar}>(vec3<{other}>(given.three)) % one;"));
    }
    statements.dedup();
    statements
}

#[test]
#[ignore = "needs Dawn, which `cargo xtask tint` installs"]
fn emulated_numbers_are_taken_by_tint() {
    let mut tint = Tint::start();
    let mut taken = 0;
    for (scalar, atomic) in [("f64", "u64"), ("i64", "i64"), ("u64", "u64")] {
        for statement in wide_statements(scalar) {
            let program = format!(
                "enable f16, subgroups; struct Given {{ three: vec3<{scalar}>, one: {scalar} }}
                @group(0) @binding(0) var<uniform> given: Given; var<workgroup> cell: atomic<{atomic}>;
                @compute @workgroup_size(1) fn main() {{ let one = given.one; {statement} }}"
            );
            let Ok(code) = device_code(&Shader::from_source(&program), "main", Platform::Browser) else {
                continue;
            };
            if code.needs.iter().any(|need| need.feature.starts_with("wgpu-")) {
                assert!(statement.contains("subgroup"), "{scalar}: {statement}");
                continue;
            }
            assert_eq!(naga_judge::refusal(&code.text.replace("enable subgroups;", "")), None, "{statement}");
            assert!(matches!(tint.ask(&code.text), Answer::Accepted), "{scalar}: {statement}\n{}", code.text);
            taken += 1;
        }
    }
    assert!(taken > 250, "only {taken}");
}
