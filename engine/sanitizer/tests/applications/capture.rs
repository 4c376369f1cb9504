//! The projects that a faulty submit leaves.

use pollster::block_on;
use warpscope_base::finding::Severity;
use warpscope_protocol::check::Check;
use warpscope_protocol::link;
use warpscope_sanitizer::{CapturedProject, Settings};
use warpscope_service::Service;

use crate::support::{App, LAST_WINS, RACE};

fn capturing() -> App {
    App::with(Settings { capture: true, ..Settings::default() })
}

/// Its dispatches, and the kinds of the errors and warnings that Check finds in it.
fn checked(captured: &CapturedProject) -> (u64, Vec<&'static str>) {
    assert!(captured.file_name.ends_with(".warpscope.json"));
    let project = link::from_json(captured.json.as_bytes()).unwrap().project;
    let report =
        block_on(Service::native().ask(Check { recording: project.into(), ..Check::default() })).unwrap();
    let kinds = report.run.findings.iter().map(|finding| finding.kind);
    (
        report.run.stats.dispatches,
        kinds.filter(|kind| kind.severity() != Severity::Note).map(|kind| kind.name()).collect(),
    )
}

#[test]
fn a_submit_with_a_new_finding_becomes_a_project_with_its_inputs() {
    let app = capturing();
    let advance = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] += 100u; data[data[0]] = 1u; }";
    let pipeline = app.pipeline("advance", advance);
    let data = app.buffer("cursor", &[0; 364]);
    let part = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &data, offset: 256, size: None });
    let submit = |dispatches| {
        app.submit(|encoder| {
            (0..dispatches).for_each(|_| app.record(encoder, &pipeline, std::slice::from_ref(&part)))
        });
        app.sanitizer.take_new().projects
    };
    assert!(submit(1).is_empty());

    // Only the data that the first submit left takes the last of these past the end.
    let [project] = &submit(2)[..] else { panic!("not one project") };
    assert_eq!(checked(project), (2, vec!["out-of-bounds"]));
    assert!(submit(1).is_empty());
}

#[test]
fn dispatches_that_would_hide_each_others_findings_get_a_project_each() {
    let app = capturing();
    let data = app.buffer("data", &[0; 64]);
    app.submit(|encoder| {
        app.record(encoder, &app.pipeline("reverse", RACE), &[data.as_entire_binding()]);
        app.record(encoder, &app.pipeline("last", LAST_WINS), &[data.as_entire_binding()]);
    });
    let found: Vec<_> =
        app.sanitizer.take_new().projects.iter().flat_map(|project| checked(project).1).collect();
    assert_eq!(found, ["data-race", "order-dependent"]);
}

#[test]
fn a_project_tells_of_a_lost_upload_in_its_notes() {
    let app = capturing();
    let copy = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[1] += data[0]; }";
    let pipeline = app.pipeline("copy", copy);
    let data = app.buffer("data", &[0; 2]);
    app.submit(|encoder| {
        for step in [1, 2] {
            app.write(&data, 0, &[step]);
            app.record(encoder, &pipeline, &[data.as_entire_binding()]);
        }
    });
    let [project] = &app.sanitizer.take_new().projects[..] else { panic!("not one project") };
    assert!(project.json.contains("lost-upload: in the application, `writeBuffer` overwrites `data`"));
    assert_eq!(checked(project), (2, Vec::new()));
}
