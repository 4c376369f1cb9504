//! The model's figures, against counts worked out from its rules.

use warpscope_protocol::check::{Check, LineProfile, Model};

use super::kernel;
use crate::support;

/// Of line 4, in one group of 64.
fn figures(body: &str, model: Model) -> LineProfile {
    let globals = "buffer0 data: array<u32, 4096>; buffer1 quads: array<vec4u, 64>; var<workgroup> tile: array<u32, 2048>;";
    let report =
        support::ask(Check { recording: kernel(globals, 64, body).into(), model, ..Check::default() })
            .unwrap();
    report.profile.lines.into_iter().find(|figures| figures.line == 4).unwrap()
}

#[test]
fn banks_serve_one_word_a_pass_to_any_number_of_lanes() {
    let conflicts = |index, model| figures(&format!("\ndata[i] = tile[{index}];"), model).shared.excess();
    for (index, expected) in
        [("i", 0), ("0", 0), ("i * 2u", 2), ("i * 32u", 62), ("(i % 32u) * 33u", 0), ("(i % 2u) * 32u", 2)]
    {
        assert_eq!(conflicts(index, Model::default()), expected, "{index}");
    }
    assert_eq!(conflicts("i * 2u", Model { banks: 64, ..Model::default() }), 0);
    assert_eq!(conflicts("i * 2u", Model { lanes: 16, ..Model::default() }), 0);
}

#[test]
fn transactions_are_the_sectors_touched() {
    let sectors = |store: &str, model| figures(&format!("\n{store};"), model).global.cost;
    for (store, expected) in [
        ("data[i] = 1u", 8),
        ("data[i + 1u] = 1u", 10),
        ("data[i * 8u] = 1u", 64),
        ("quads[i] = vec4u()", 32),
    ] {
        assert_eq!(sectors(store, Model::default()), expected, "{store}");
    }
    assert_eq!(sectors("data[i] = 1u", Model { sector_bytes: 128, ..Model::default() }), 2);
}

#[test]
fn lane_use_counts_the_warps_that_take_a_branch() {
    let lane_use = |condition, model| {
        let line = figures(&format!("if {condition} {{\ndata[i] = 1u;\n}}"), model);
        (line.executions, line.lane_use(model))
    };
    assert_eq!(lane_use("i < 32u", Model::default()), (32, 1.0));
    assert_eq!(lane_use("i % 2u == 0u", Model::default()), (32, 0.5));
    assert_eq!(lane_use("i < 32u", Model { lanes: 64, ..Model::default() }), (32, 0.5));
}

#[test]
fn a_model_that_makes_no_sense_is_refused() {
    let question = Check {
        recording: kernel("", 1, "").into(),
        model: Model { banks: 0, ..Model::default() },
        ..Check::default()
    };
    assert_eq!(
        support::ask(question).unwrap_err().summary(),
        "the model's banks must be a power of two from 1 to 128, not 0"
    );
}

#[test]
fn wide_accesses_are_served_in_phases() {
    let passes = |element: &str, index: &str| {
        let globals = format!("var<workgroup> tile: array<{element}, 512>;");
        let report = super::check(&kernel(&globals, 32, &format!("tile[{index}] = {element}();")));
        let traffic = report.profile.lines[0].shared;
        (traffic.cost, traffic.least_cost)
    };
    assert_eq!(passes("vec2f", "i"), (2, 2));
    assert_eq!(passes("vec4f", "i"), (4, 4));
    assert_eq!(passes("vec3f", "i"), (4, 4));
    // These fill each bank equally, but not within a phase.
    assert_eq!(passes("vec2f", "(i % 16u) * 2u + i / 16u"), (4, 2));
    assert_eq!(passes("vec4f", "(i % 8u) * 4u + i / 8u"), (16, 4));
    // These meet in their banks, but only across phases.
    assert_eq!(passes("vec4f", "i % 8u + (i / 8u) * 64u"), (4, 4));
}

#[test]
fn the_interleaved_reduction_gets_a_note_and_the_packed_one_none() {
    let has_note = |size: u32, round: &str| {
        let globals = format!("buffer0 data: array<u32, 256>; var<workgroup> tile: array<u32, {size}>;");
        let body = format!(
            "tile[i] = data[i];\nworkgroupBarrier();\nfor (var s = 1u; s < {size}u; s *= 2u) {{\n{round}\n\
             workgroupBarrier();\n}}\nif i == 0u {{ data[0] = tile[0]; }}"
        );
        let findings = super::check(&kernel(&globals, size, &body)).run.findings;
        findings.iter().any(|finding| finding.kind == warpscope_base::finding::Kind::Divergence)
    };
    for size in [64, 128, 256] {
        assert!(has_note(size, "if i % (2u * s) == 0u {\ntile[i] += tile[i + s];\n}"), "{size}");
        let packed =
            format!("let half = {size}u / (2u * s);\nif i < half {{\ntile[i] += tile[i + half];\n}}");
        assert!(!has_note(size, &packed), "{size}");
    }
}
