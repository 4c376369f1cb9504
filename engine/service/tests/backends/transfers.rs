//! Arrays move only when the other side reads what this side changed.

use serde_json::json;
use warpscope_base::finding::Kind;

use super::script;
use crate::support::{DEVICES, run, value, words};

/// The uploads and downloads of a `Start`, each in bytes, on both devices.
fn traffic(start: &str) -> Vec<(&'static str, u64)> {
    let project = script(&format!(
        "uint[] a = new uint[100000], b = new uint[100000];
         [Kernel] void Add(uint i) => a[i] += b[i] + 1;
         void Start() {{ {start} }}"
    ));
    let [simulated, real] = DEVICES.map(|device| {
        let transfers = run(&project, device).transfers;
        let direction = |is_upload| if is_upload { "up" } else { "down" };
        transfers.iter().map(|transfer| (direction(transfer.is_upload), transfer.bytes)).collect::<Vec<_>>()
    });
    assert_eq!(simulated, real);
    simulated
}

#[test]
fn an_array_that_a_kernel_only_reads_never_comes_back() {
    assert_eq!(traffic("Dispatch(Add, 9); Dispatch(Add, 9);"), []);
    assert_eq!(traffic("b[0] = 5; Dispatch(Add, 9); Dispatch(Add, 9); Assert(b[0] == 5);"), [("up", 4)]);
    assert_eq!(traffic("Dispatch(Add, 9); Assert(a[0] + a[1] == 2); Dispatch(Add, 9);"), [("down", 400_000)]);
}

#[test]
fn a_sparse_write_sends_only_what_changed_and_fetches_nothing() {
    let start = "Dispatch(Add, 9); a[1] = 50; a[3] = 60; a[99999] = 7; Assert(a[1] == 50); Dispatch(Add, 9); a[4] = 70;";
    assert_eq!(traffic(start), [("up", 12)]);
    assert_eq!(words("a")[..6], [2, 51, 2, 61, 70, 2]);
}

#[test]
fn a_download_keeps_what_the_host_wrote_since() {
    traffic("Dispatch(Add, 9); a[1] = 50; Assert(a[0] == 1 && a[1] == 50); Dispatch(Add, 9);");
    assert_eq!(words("a")[..3], [2, 51, 2]);
}

#[test]
fn fields_that_kernels_write_are_kept_apart() {
    let project = script(
        "uint first, second;
         [Kernel] void Count(uint i) { Interlocked.Increment(ref first); Interlocked.Increment(ref second); }
         void Start() { Dispatch(Count, 5); first = 100; Dispatch(Count, 5); second = 0; }",
    );
    for device in DEVICES {
        let report = run(&project, device);
        assert_eq!([value(&report, "first"), value(&report, "second")], [json!(105), json!(0)]);
        assert_eq!((report.stats.uploads, report.stats.downloads), (0, 0));
    }
}

#[test]
fn a_readback_in_a_loop_gets_a_note() {
    let notes = |turns: u32| {
        let project = script(&format!(
            "uint[] a = new uint[4]; uint sum;
             [Kernel] void Add(uint i) => a[i]++;
             void Start() {{ for (int k = 0; k < {turns}; k++) {{ Dispatch(Add, 4); sum += a[0] + a[1]; }} }}"
        ));
        run(&project, DEVICES[0])
            .findings
            .iter()
            .map(|finding| (finding.kind, finding.count))
            .collect::<Vec<_>>()
    };
    assert_eq!(notes(1), []);
    assert_eq!(notes(7), [(Kind::ReadbackInLoop, 7)]);
}
