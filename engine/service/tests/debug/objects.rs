//! Objects, lists, jagged arrays and bytes, in the user's own terms.

use warpscope_base::source::Project;
use warpscope_protocol::debug::tree::{Path, Root, Section};
use warpscope_protocol::debug::{Browse, Direction, Inspection, Move};

use super::{cell, go, line, message, start, value};
use crate::support::ask;

const NETWORK: &str =
    "class Layer { public float[] W; public double loss; public Layer(int n) => W = new float[n];
    public float Twice(int i) {
        return W[i] * 2; } }
class A : Script {
    List<Layer> layers = new() { new Layer(8), new Layer(400) };
    int[][] rows = { new int[4], new int[8] };
    byte[] bytes = new byte[10];
    List<int> list = new() { 1, 2, 3 };
    double x = 0.1;
    [Kernel] void K(int i, Layer layer) {
        var own = layers[1 - i];
        own.W[3] = 5 + i; own.loss = x;
        rows[i][3] = list[2];
        bytes[i] = (byte)(7 + i);
        layer.W[300 + i] = 4;
    }
    void Start() {
        Dispatch(K, 2, layers[1]);
        float sum = layers[1].Twice(3);
        Print(sum);
    }
}";

fn stand_on(number: u32) -> Inspection {
    go(Move::Line(Direction::Forward, line(number)))
}

fn assert_values(table: &[(&str, &str)]) {
    let found: Vec<_> = table.iter().map(|(expression, _)| (*expression, value(expression))).collect();
    assert_eq!(Vec::from_iter(found.iter().map(|(expression, value)| (*expression, value.as_str()))), table);
}

#[test]
fn watches_follow_references_in_a_kernel_and_on_the_cpu() {
    let everywhere = [
        ("layers[1].W[3]", "5.0"),
        ("layers[1].W[399]", "0.0"),
        ("layers[0].loss", "0.1"),
        ("layers.Count + list.Count", "5"),
        ("list[3]", "index 3 is outside 0 to 2"),
        ("rows[1][3]", "3"),
        ("bytes[1]", "8"),
    ];
    start(Project::single("a.cs", NETWORK));
    stand_on(15);
    assert_values(&everywhere);
    assert_values(&[("this.x", "0.1"), ("own.W[300]", "0.0"), ("layer.W.Length", "400")]);
    stand_on(3);
    assert_values(&everywhere);
    assert_values(&[("W[300]", "4.0"), ("this.W[301] + loss", "4.1")]);
}

#[test]
fn a_kernels_variables_show_nothing_of_the_compilers() {
    start(Project::single("a.cs", NETWORK));
    stand_on(15);
    let mut names = Vec::new();
    for section in [Section::Globals, Section::Memory] {
        let browse = Browse { thread: 0, call: 0, path: Path::of(Root::Section(section)), window: 0..99 };
        for item in ask(browse).unwrap().unwrap().parts {
            assert!(!item.value.contains("21401"), "a handle: {item:?}");
            names.push(item.name);
        }
    }
    names.sort();
    assert_eq!(names, ["bytes", "layers", "list", "rows", "x"]);
}

#[test]
fn who_wrote_this_finds_the_thread_behind_a_reference_or_a_byte() {
    let writer = |expression| {
        start(Project::single("a.cs", NETWORK));
        stand_on(20);
        message(Move::Writer(cell(expression)))
    };
    assert_eq!(writer("layers[0].W[3]"), "thread 1 writes `layers[0].W[3]` on line 12");
    assert_eq!(writer("layers[0].loss"), "thread 1 writes `layers[0].loss` on line 12");
    assert_eq!(writer("rows[1][3]"), "thread 1 writes `rows[1][3]` on line 13");
    assert_eq!(writer("bytes[1]"), "thread 1 writes `bytes[1]` on line 14");
    assert_eq!(writer("list[2]"), "the CPU writes `list[2]` on line 8");
}
