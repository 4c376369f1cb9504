//! `warpscope record`.

use std::path::Path;

use crate::{Answer, warpscope};

fn record(folder: &Path, arguments: &str) -> Answer {
    let sort = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders/examples/tgpu/odd-even-sort");
    let [source, launch] = ["tgpu", "json"].map(|ending| sort.with_extension(ending).display().to_string());
    let start = ["record", &source, "--launch", &launch, "--size", "200x160"];
    warpscope(folder, &start.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

#[test]
fn it_writes_a_frame_for_each_cycle_up_to_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let frames = |arguments| record(folder.path(), arguments).json()["frames"].clone();
    assert_eq!(frames("-o a.gif --json --view values:memory --from 2 --to 5"), 4);
    assert_eq!(frames("-o b.GIF --json --view grid --view source --max-frames 3"), 3);
    assert_eq!(frames("-o c.png --json --view variable:PC"), 1);
    let file = |name| std::fs::read(folder.path().join(name)).unwrap();
    assert_eq!(file("b.GIF")[..10], *b"GIF89a\xc8\x00\x40\x01", "200 wide, and two views of 160");
    assert_eq!(file("c.png")[..4], *b"\x89PNG");
}

#[test]
fn it_names_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("-o a.jpg", 2, "must end in .gif or .png"),
        ("-o a.gif --view values:memry", 2, "did you mean `memory`?"),
        ("-o a.gif --view grit", 2, "did you mean `grid`?"),
        ("-o a.gif --view variable:R99", 2, "`R99` is not in scope"),
        ("-o a.gif --fps 0", 2, "must be from 1 to 50"),
        ("-o a.gif --from 900", 2, "after the last step"),
        ("-o missing/a.png", 2, "cannot write"),
        ("-o a.png --max-steps 100", 3, "--max-steps"),
    ];
    for (arguments, status, mention) in cases {
        let answer = record(folder.path(), arguments);
        assert!(answer.status == status && answer.err.contains(mention), "{arguments}: {}", answer.err);
    }
}
