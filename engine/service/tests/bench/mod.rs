//! What a benchmark counts and verifies. No test here looks at how long anything took.

use crate::support::{DEVICES, ask, set, use_on};
use warpscope_base::source::Project;
use warpscope_protocol::Failure;
use warpscope_protocol::bench::{
    Case, GROUP_SIZE, Measure, MeasureWorkload, Parameters, Timing, Work, Workloads,
};
use warpscope_protocol::run::Device;

fn measure(project: &Project, setting: Option<(&str, f64)>, device: Device) -> Result<Timing, Failure> {
    let case = Case {
        name: "a".into(),
        project: project.clone(),
        setting: setting.map(|(name, value)| (name.into(), value)),
    };
    Ok(ask(Measure { cases: vec![case], device, compared: Vec::new(), work: None })?.0.remove(0))
}

fn wgsl(body: &str) -> Project {
    let text = format!(
        "const SIDE = 8u;
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(SIDE) fn main(@builtin(global_invocation_id) id: vec3u) {{ {body} }}"
    );
    let launch = r#"{ "buffers": { "data": { "length": 64, "fill": "index" } }, "dispatches": [{ "workgroups": [8] }] }"#;
    Project::single("a.wgsl", &text).with_launch(launch)
}

#[test]
fn every_version_of_every_workload_is_verified() {
    for name in ask(Workloads).unwrap() {
        let results =
            ask(MeasureWorkload { name: name.clone(), device: Device::Gpu, is_trial: true }).unwrap().0;
        assert!(
            !results.is_empty() && results.iter().all(|timing| timing.verified && !timing.adapter.is_empty()),
            "{name}: {results:#?}"
        );
    }
}

#[test]
fn a_kernel_that_works_in_place_is_repeated_on_fresh_data() {
    for device in DEVICES {
        let timing = measure(&wgsl("data[id.x] += 1;"), None, device).unwrap();
        assert!(timing.verified && timing.samples >= 5, "{timing:?}");
    }
}

#[test]
fn a_wrong_or_unsteady_output_does_not_count() {
    let timing = measure(&wgsl("data[id.x + 1] = 0;"), None, Device::Gpu).unwrap();
    assert!(!timing.verified && timing.verification.contains("data"), "{timing:?}");
    let timing = measure(&wgsl("data[5] = id.x;"), None, Device::Simulator).unwrap();
    assert!(!timing.verified && timing.verification.contains("`data[5]`"), "{timing:?}");
}

#[test]
fn a_sweep_changes_the_group_size_and_keeps_the_threads() {
    // Out of bounds, and so unverified, unless the size is 32 and there are still 64 threads.
    let project = wgsl("data[id.x + 32 - SIDE] = 1;");
    assert!(measure(&project, Some((GROUP_SIZE, 32.0)), Device::Simulator).unwrap().verified);
    assert!(!measure(&project, Some((GROUP_SIZE, 16.0)), Device::Simulator).unwrap().verified);
}

#[test]
fn a_sweep_sets_a_scripts_field_or_its_kernels_size() {
    let text = "class A : Script { public uint n = 1; public bool flag; uint[] a = new uint[100];
        [Kernel] void Fill(uint i) { Assert(Group.LocalIndex < 16); a[i] = i; }
        void Start() { if (n > 1) Dispatch(Fill, 100); } }";
    let project = Project::single("a.cs", text);
    assert_eq!(ask(Parameters(project.clone())).unwrap(), ["n", GROUP_SIZE]);
    assert!(measure(&project, None, Device::Simulator).unwrap_err().summary().contains("no kernel"));
    assert!(
        measure(&project, Some(("n", 2.0)), Device::Simulator).unwrap_err().summary().contains("LocalIndex")
    );
    let project = project.with_launch(r#"{ "set": { "n": 2 } }"#);
    assert!(measure(&project, Some((GROUP_SIZE, 16.0)), Device::Gpu).unwrap().verified);
}

#[test]
fn what_was_done_to_the_live_run_is_not_timed() {
    let script = "class A : Script { [OnChange(Start)] public int n = 8; int[] data = new int[64];
        [Kernel] void Fill(int i) => data[i] = n;
        void Start() => Dispatch(Fill, 64); }";
    let project = Project::single("a.cs", script);
    for device in DEVICES {
        use_on(device, &project, &[set("n", 9), set("n", 8)]);
        assert_eq!(measure(&project, None, device).unwrap().launches, 1);
    }
}

fn versions(bodies: [&str; 2], compared: &[&str]) -> Vec<Timing> {
    let case = |(name, body): (&str, &str)| {
        let text = format!(
            "class A : Script {{ public float sum; float[] data = new float[64], partial = new float[1];
                [Kernel] void Add(uint i) {{ {body} }}
                void Start() {{ Array.Fill(data, 0.00001f); Dispatch(Add, 1); }} }}"
        );
        Case { name: name.into(), project: Project::single("a.cs", &text), setting: None }
    };
    let cases = ["A", "B"].into_iter().zip(bodies).map(case).collect();
    let compared = compared.iter().map(|name| name.to_string()).collect();
    ask(Measure { cases, device: Device::Gpu, compared, work: None }).unwrap().0
}

#[test]
fn a_version_counts_only_if_it_gives_what_the_first_does() {
    let whole = "for (int k = 0; k < 64; k++) sum += data[k];";
    let [first, part] = &versions([whole, "sum = data[0];"], &[])[..] else { panic!() };
    assert!(first.verified);
    assert_eq!((part.verified, part.verification.as_str()), (false, "`sum` differs from A"));

    let with_scratch = "partial[0] = 64; sum = partial[0] * data[0];";
    assert_eq!(versions([whole, with_scratch], &[])[1].verification, "`partial[0]` differs from A");
    let agreed = &versions([whole, with_scratch], &["sum"])[1];
    assert!(agreed.verified && agreed.verification.ends_with("equal to A in `sum`"), "{agreed:?}");
}

#[test]
fn a_race_is_not_verified_even_where_every_run_gives_the_same() {
    for device in DEVICES {
        let timing = measure(&wgsl("data[0] = data[0] * 0 + 7;"), None, device).unwrap();
        assert!(!timing.verified && timing.verification.starts_with("data-race"), "{timing:?}");
    }
}

#[test]
fn counted_work_gives_a_program_its_rates() {
    let counted = |bytes| {
        let cases = vec![Case { name: "a".into(), project: wgsl("data[id.x] += 1;"), setting: None }];
        let work = Some(Work { operations: 64.0, bytes });
        let timing =
            ask(Measure { cases, device: Device::Gpu, compared: Vec::new(), work }).unwrap().0.remove(0);
        assert!(timing.gflops().is_some());
        (timing.operations, timing.bytes)
    };
    assert_eq!([counted(None), counted(Some(512.0))], [(64.0, 256.0), (64.0, 512.0)]);
}
