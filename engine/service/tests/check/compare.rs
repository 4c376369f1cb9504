//! Compare, against the adapter that the tests have.

use warpscope_base::source::{Project, Sources};
use warpscope_protocol::check::{Compare, Comparison};

use super::kernel;
use crate::support;

fn compare(project: &Project) -> Comparison {
    support::ask(Compare {
        recording: project.clone().into(),
        max_steps: None,
        tolerance: Compare::TOLERANCE,
    })
    .unwrap()
}

#[test]
fn sound_programs_agree_in_every_language() {
    let waves = kernel("buffer0 data: array<f32, 64>;", 64, "data[i] += sin(f32(i) / 20.0);");
    let waves = waves.with_launch(r#"{"dispatches": [{"workgroups": [1], "repeat": 3}]}"#);
    assert_eq!(
        compare(&waves),
        Comparison { recording: waves.clone().into(), dispatches: 3, mismatch: None }
    );
    let script = Project::single("a.cs", include_str!("../../../../tests/cases/script/group-sum.cs"));
    assert_eq!(compare(&script).mismatch, None);
    assert_eq!(compare(&Project::single("a.tgpu", "MUL R0, R7, R7\nST R7, R0")).mismatch, None);
}

#[test]
fn the_first_difference_comes_with_its_dispatch_and_store() {
    // No GPU has the simulator's subgroups of 4 and of 128 at once, so at least one of these differs.
    let text = "enable subgroups; @group(0) @binding(0) var<storage, read_write> data: array<u32, 8>;
        @compute @workgroup_size(8) fn fill(@builtin(local_invocation_index) i: u32) { data[i] = i; }
        @compute @workgroup_size(8) fn probe(@builtin(local_invocation_index) i: u32, @builtin(subgroup_size) width: u32) {
            if i >= 5u { data[i] = width; }
        }";
    let project = |width: u32| {
        let dispatches = r#"[{"entry": "fill", "workgroups": [1]}, {"entry": "probe", "workgroups": [1]}, {"entry": "fill", "workgroups": [1]}]"#;
        Project::single("a.wgsl", text)
            .with_launch(&format!(r#"{{"subgroup_size": {width}, "dispatches": {dispatches}}}"#))
    };
    let comparison = [4, 128]
        .into_iter()
        .map(|width| compare(&project(width)))
        .find(|comparison| comparison.mismatch.is_some())
        .unwrap();
    let mismatch = comparison.mismatch.unwrap();
    assert_eq!((comparison.dispatches, mismatch.kernel.as_deref()), (2, Some("probe")));
    assert_eq!((mismatch.difference.element.as_str(), mismatch.difference.count), ("data[5]", 3));
    let (span, moment) = mismatch.store.unwrap();
    assert_eq!((Sources::new(&project(4)).line(span), moment.thread), (4, 5));
}
