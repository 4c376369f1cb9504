//! What kernels on objects move, and what they refuse. tests/language has their results.

use warpscope_base::finding::Kind;
use warpscope_protocol::run::Device;

use super::{checked, script};
use crate::support::{DEVICES, render, run, try_run};

const LAYERS: &str = "
    class Layer { public float[] W = new float[1000]; public float Rate = 1;  }
    List<Layer> layers = [new(), new(), new()];
    [Kernel] void One(int i, Layer layer) => layer.W[i] += layer.Rate;
    [Kernel] void All(int i) => layers[i].W[i] += 1;";

/// Of the arrays of weights: uploads and downloads, in bytes.
fn traffic(start: &str) -> Vec<(&'static str, u64)> {
    let project = script(&format!("{LAYERS} void Start() {{ {start} }}"));
    let [simulated, real] = DEVICES.map(|device| {
        let of_weights =
            run(&project, device).transfers.into_iter().filter(|transfer| transfer.name.ends_with(".W"));
        of_weights
            .map(|transfer| (if transfer.is_upload { "up" } else { "down" }, transfer.bytes))
            .collect::<Vec<_>>()
    });
    assert_eq!(simulated, real);
    simulated
}

/// The findings of a run that fails.
fn failure(members: &str, device: Device) -> (Kind, String) {
    let project = script(members);
    let findings = try_run(&project, device).unwrap().findings;
    (findings.last().unwrap().kind, render(&project, &findings))
}

#[test]
fn only_the_object_that_a_kernel_is_given_moves() {
    let start = "layers[0].W[1] = 5; layers[1].W[1] = 6; Dispatch(One, 9, layers[1]); layers[1].Rate = 2;
        Dispatch(One, 9, layers[1]); Assert(layers[0].W[1] == 5 && layers[1].W[1] == 9);";
    assert_eq!(traffic(start), [("up", 4), ("down", 4000)]);
}

#[test]
fn an_array_goes_into_a_pool_and_out_of_it_without_leaving_the_device() {
    let start = "Dispatch(All, 3); Dispatch(One, 9, layers[2]); layers.Add(new()); Dispatch(All, 4); Dispatch(One, 9, layers[2]);";
    assert_eq!(traffic(start), []);
    assert_eq!(traffic(&format!("{start} Assert(layers[2].W[2] == 4);")), [("down", 4000)]);
}

#[test]
fn a_pool_comes_back_once_for_all_its_arrays() {
    let start = "layers[2].W[7] = 1; Dispatch(All, 3); Assert(layers.Sum(layer => layer.W.Sum()) == 4);";
    assert_eq!(traffic(start), [("up", 4), ("down", 12_000)]);
}

#[test]
fn an_index_outside_a_pooled_array_is_refused_on_every_device() {
    for device in DEVICES {
        let (kind, text) = failure(
            &format!(
                "{LAYERS} [Kernel] void Past(int i) => layers[i].W[1000] = 1; void Start() => Dispatch(Past, 2);"
            ),
            device,
        );
        assert_eq!(kind, Kind::OutOfBounds);
        assert!(text.contains("index 1000 is outside `layers[].W`, whose length is 1000"), "{text}");
    }
}

#[test]
fn a_null_that_a_kernel_would_follow_is_named() {
    let at_launch =
        ("layers[0].W = null; Dispatch(One, 1, layers[0]);", "`One` uses `layer.W`, which is null");
    let in_a_thread = ("layers[1].W = null; Dispatch(All, 2);", "in thread 1, `layers[].W` is null");
    for (start, expected) in [at_launch, in_a_thread] {
        let (_, text) = failure(&format!("{LAYERS} void Start() {{ {start} }}"), Device::Simulator);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_race_is_named_through_its_objects() {
    let members = format!(
        "{LAYERS} [Kernel] void Race(int i) => layers[1].W[3] = i; void Start() => Dispatch(Race, 2);"
    );
    let text = checked(&script(&members), true);
    assert!(text.contains("data-race") && text.contains("`layers[1].W[3]`"), "{text}");
}

#[test]
fn a_thread_s_stack_and_lists_have_limits() {
    let deep = "int depth = 100, sum; int Down(int n) => n == 0 ? 0 : 1 + Down(n - 1); [Kernel] void K(int i) => sum = Down(depth);";
    let long =
        "[Kernel] void K(int i) { var all = new List<int>(); for (int n = 0; n < 33; n++) all.Add(n); }";
    for (members, expected) in [(deep, "is 64 calls deep"), (long, "has room for 32 items")] {
        let (_, text) = failure(&format!("{members} void Start() => Dispatch(K, 1);"), Device::Simulator);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn what_nothing_catches_is_reported_where_it_was_thrown() {
    let members = "void Fail() => throw new FormatException(\"why\");\n void Start() { try { Fail(); } finally { Print(1); } }";
    let (kind, text) = failure(members, Device::Simulator);
    assert_eq!(kind, Kind::Assertion);
    assert!(
        text.contains("`FormatException` was thrown and not caught: why") && text.contains("test.cs:2:"),
        "{text}"
    );
}

#[test]
fn a_path_out_of_the_project_is_refused() {
    for path in ["../secret", "/secret", "a/../../secret", r"C:\secret"] {
        let (_, text) =
            failure(&format!("void Start() => File.WriteAllText(@\"{path}\", \"\");"), Device::Simulator);
        assert!(text.contains("is no file within the project's folder"), "{text}");
    }
}
