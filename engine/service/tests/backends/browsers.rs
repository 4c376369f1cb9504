//! What a script needs in order to run on every browser's and every GPU's WebGPU.

use warpscope_base::limits::Target;
use warpscope_base::source::Sources;
use warpscope_host::Compiled;
use warpscope_protocol::run::{Analyze, Device, Emit};

use super::script;
use crate::support::{DEVICES, ask, complaints, floats, render, run};

fn warnings(members: &str) -> String {
    let project = script(members);
    render(&project, &ask(Analyze(project.clone())).unwrap().findings)
}

#[test]
fn a_functions_variables_are_counted_together() {
    let kernel = |length: u32| {
        format!(
            "float[] data = new float[1];
            [Kernel] void K(uint i) {{
                Span<float> a = stackalloc float[{length}];
                Span<float> b = stackalloc float[{length}];
                a[i] = 1;
                data[i] = a[0] + b[i];
            }}"
        )
    };
    assert_eq!(warnings(&kernel(1000)), "");
    let told = warnings(&kernel(1100));
    assert!(told.contains("browser-refuses: the variables of `K` take 8800 bytes together"), "{told}");
}

#[test]
fn the_hidden_workgroup_variable_counts_against_the_limit() {
    let kernel = |length: u32, condition: &str| {
        format!(
            "[GroupShared({length})] float[] tile; float[] data = new float[64];
            [Kernel(64)] void K(uint i) {{
                tile[i] = data[i];
                Group.Sync();
                if ({condition}) {{ Group.Sync(); }}
                data[i] = tile[0];
            }}"
        )
    };
    assert_eq!(warnings(&kernel(4096, "true")), "");
    assert_eq!(warnings(&kernel(4092, "tile[0] > 0")), "");
    let told = warnings(&kernel(4096, "tile[0] > 0"));
    assert!(
        told.contains("browser-refuses: `K` has 16384 bytes") && told.contains("needs 16 more"),
        "{told}"
    );
}

#[test]
fn large_groups_run_with_a_warning() {
    let kernel = |threads: u32, length: u32| {
        format!(
            "[GroupShared({length})] float[] tile; float[] data = new float[1];
            [Kernel({threads})] void K(uint i) {{
                tile[{length} - 1 - i] = i;
                Group.Sync();
                if (i == 0) data[0] = tile[{length} - {threads}];
            }}
            void Start() => Dispatch(K, {threads});"
        )
    };
    for (threads, length, limit) in
        [(1024, 1024, "PerWorkgroup` of 256"), (256, 12288, "StorageSize` of 16384")]
    {
        let told = warnings(&kernel(threads, length));
        assert!(told.contains("browser-refuses: `K` has") && told.contains(limit), "{told}");
        run(&script(&kernel(threads, length)), Device::Simulator);
        assert_eq!(floats("data"), [threads as f32 - 1.0]);
    }

    // Some GPUs have this much, so it is refused only where the simulator comes to run it.
    let largest = kernel(256, 16384);
    assert!(!warnings(&largest).contains("error"));

    let told = complaints(&script(&largest), Device::Simulator);
    assert!(told.contains("the simulator allows 49152"), "{told}");
}

#[test]
fn tanh_never_gets_a_large_argument() {
    let project = script(
        "float[] data = { -1e30f, -50, 0.5f, 100 };
        [Kernel] void K(uint i) => data[i] = tanh(data[i]);
        void Start() => Dispatch(K, 4);",
    );
    let wgsl = ask(Emit(project.clone())).unwrap().text;
    assert!(wgsl.contains("return tanh(select(x, clamp(x,") && wgsl.matches(" tanh(").count() == 1, "{wgsl}");
    for device in DEVICES {
        run(&project, device);
        let data = floats("data");
        assert_eq!([data[0], data[1], data[3]], [-1.0, -1.0, 1.0]);
        assert!((data[2] - 0.5f32.tanh()).abs() < 1e-5);
    }
}

#[test]
fn a_device_with_irregular_subgroups_gets_sums_that_use_none() {
    let project =
        script("int[] data = new int[999]; Reduce<int> sums = new(); void Start() => Print(sums.Sum(data));");
    let library = ask(Analyze(project.clone())).unwrap().library_files;
    let uses_subgroups = |regular_subgroups| {
        let mut sources = Sources::new(&project);
        let program = warpscope_script::check(&mut sources, &library).program.unwrap();
        let target = Target { regular_subgroups, ..Target::simulator() };
        Compiled::new(program, &sources, &target).unwrap().wgsl().0.contains("subgroup")
    };
    assert!(uses_subgroups(true) && !uses_subgroups(false));
}

#[test]
fn a_long_run_of_launches_is_cut_into_submits() {
    let submits = |launches: u32, threads: u32| {
        let members = format!(
            "int[] data = new int[1]; [Kernel(256)] void K(uint i) {{ if (i == 0) data[0] += 1; }}
            void Start() {{ for (int k = 0; k < {launches}; k++) Dispatch(K, {threads}); }}"
        );
        run(&script(&members), Device::Gpu).stats.submits
    };
    assert!(submits(20, 1) < submits(20, 8_000_000));
    assert!(submits(20, 1) < submits(10_000, 1));
}

#[test]
fn an_entry_point_in_the_wrong_case_is_pointed_out() {
    let told = warnings("void start() {} void update() {}");
    assert!(
        told.contains("`start` does not run by itself\n  name it `Start`") && told.contains("`Update`"),
        "{told}"
    );
    assert_eq!(warnings("void start() {} void Start() => start();"), "");
}
