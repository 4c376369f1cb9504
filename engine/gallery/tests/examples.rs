//! Every example runs on both devices, and is as right or as wrong as its topic says.

#[path = "../../service/tests/support/mod.rs"]
mod support;

use std::path::Path;

use serde_json::{Value as Json, json};
use warpscope_base::finding::Severity;
use warpscope_base::language::LanguageId;
use warpscope_gallery::{EXAMPLES, Example, TOPICS};
use warpscope_protocol::check::Check;
use warpscope_protocol::run::Device;

use crate::support::{DEVICES, ask, render, run, try_run, value};

const BUGS: &str = "Bugs";

#[test]
fn each_has_a_title_a_topic_a_summary_and_a_picture() {
    let pictures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/gallery");
    for example in EXAMPLES {
        let name = example.name;
        assert!(example.title().len() < 40 && example.summary().ends_with('.'), "the heading of {name}");
        assert!(TOPICS.contains(&example.topic()), "the topic of {name}");
        assert!(
            pictures.join(example.picture()).exists(),
            "{name}: run `cargo run -r -p warpscope-gallery --example pictures`"
        );
    }
    assert_eq!(pictures.read_dir().unwrap().count(), EXAMPLES.len(), "a picture has no example");
}

#[derive(Default)]
struct Counts {
    scalars: u64,
    /// By more than two devices' floats may.
    differing: u64,
}

fn compare(a: &Json, b: &Json, counts: &mut Counts) {
    match (a, b) {
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            for (a, b) in a.iter().zip(b) {
                compare(a, b, counts);
            }
        }
        (Json::Object(a), Json::Object(b)) => {
            for (key, a) in a {
                compare(a, &b[key], counts);
            }
        }
        _ => {
            let is_close = |(x, y): (f64, f64)| a.is_f64() && (x - y).abs() <= 5e-3 * x.abs().max(1.0);
            let agrees = a == b || a.as_f64().zip(b.as_f64()).is_some_and(is_close);
            counts.scalars += 1;
            counts.differing += u64::from(!agrees);
        }
    }
}

fn agrees_on_both_devices(example: &Example) {
    let [simulated, real] = DEVICES.map(|device| {
        let report = run(&example.project(), device);
        // A library's own arrays hold its work in progress, which a float's last bit can reorder.
        let own = report.outputs.iter().filter(|output| !output.name.contains('.'));
        own.map(|output| (output.clone(), value(&report, &output.name))).collect::<Vec<_>>()
    });
    assert!(!simulated.is_empty() && simulated.len() == real.len(), "the outputs of {}", example.name);
    for ((output, simulated), (_, real)) in simulated.iter().zip(&real) {
        let mut counts = Counts::default();
        compare(simulated, real, &mut counts);
        // On the edge of a fractal or a shadow, a rounding decides a pixel.
        let allowed = if output.texture.is_some() { counts.scalars / 50 } else { 0 };
        assert!(
            counts.differing <= allowed,
            "{} of {} values differ in `{}` of {}",
            counts.differing,
            counts.scalars,
            output.name,
            example.name
        );
    }
}

fn try_all(language: LanguageId) {
    let examples: Vec<_> = EXAMPLES.iter().filter(|example| example.language() == Some(language)).collect();
    assert!(
        examples.iter().any(|example| example.topic() == BUGS)
            && examples.iter().any(|example| example.topic() != BUGS)
    );
    for example in examples {
        let project = example.project();
        let mut findings =
            ask(Check { recording: project.clone().into(), ..Check::default() }).unwrap().run.findings;
        findings.retain(|finding| finding.kind.severity() != Severity::Note);
        if example.topic() == BUGS {
            assert!(findings.iter().any(|finding| finding.is_error()), "{} is not flagged", example.name);
            try_run(&project, Device::Gpu).unwrap();
        } else {
            assert!(findings.is_empty(), "{}", render(&project, &findings));
            agrees_on_both_devices(example);
        }
    }
}

#[test]
fn scripts() {
    try_all(LanguageId::Script);
}

#[test]
fn shaders() {
    try_all(LanguageId::Wgsl);
}

#[test]
fn assembly() {
    try_all(LanguageId::Tgpu);
}

#[test]
fn the_classic_assembly_examples_compute_what_they_say() {
    for (name, first, expected) in [
        ("vector-add.tgpu", 16, vec![11, 22, 33, 44, 55, 66, 77, 88]),
        ("block-sum.tgpu", 16, vec![10, 26, 42, 58]),
        ("odd-even-sort.tgpu", 0, (1..=32).collect()),
        ("reduction.tgpu", 0, vec![80]),
        ("barrier.tgpu", 8, vec![36, 28, 21, 15, 10, 6, 3, 1]),
        ("loop.tgpu", 56, vec![8, 16, 24, 32, 40, 48, 56, 64]),
        ("compare.tgpu", 8, vec![1, -1, 0, 1, -1, 0, -1, 1]),
        ("arguments.tgpu", 0, vec![10, 13, 16]),
    ] {
        let memory = value(&run(&Example::named(name).unwrap().project(), Device::Simulator), "memory");
        assert_eq!(json!(memory.as_array().unwrap()[first..][..expected.len()]), json!(expected), "{name}");
    }
}
