//! The first element in which the simulator differs from what a capture has of the GPU, and why.

use expect_test::expect;
use serde_json::json;
use warpscope_base::source::{Project, Sources};
use warpscope_protocol::capture::Reason;

use super::{buffers, capture, chain, compare, dispatch, edited, kernel, leaving, write};

/// The first difference, with its reason and its store.
fn first_difference(project: &Project) -> String {
    let comparison = compare(project);
    let first = comparison.first().unwrap();
    let sources = Sources::new(project);
    let store = first.store.map_or("no store".into(), |(span, moment)| {
        format!("thread {} stores on {}:{}", moment.thread, sources.file(span.file).name, sources.line(span))
    });
    format!(
        "{}; in `{}`; {:?}; {store}; {} differ",
        first.summary(),
        first.buffer,
        first.reason,
        comparison.differing
    )
}

/// Of one dispatch, whose input is 1 to 4.
fn one_dispatch(text: String, left: [u32; 4]) -> Project {
    capture(
        &[("k", text)],
        buffers(),
        json!([write("a", [1, 2, 3, 4]), leaving(dispatch("k", "a", "b"), "b", left)]),
    )
}

fn reason(project: &Project) -> Option<Reason> {
    compare(project).first().map(|first| first.reason)
}

#[test]
fn a_capture_that_agrees_says_how_much_was_compared() {
    let summary = compare(&chain()).summary();
    assert_eq!(
        summary,
        "the simulator agrees with the GPU's recorded results, which cover 3 of 3 dispatches"
    );
}

#[test]
fn later_dispatches_start_from_what_the_gpu_left() {
    let modules = [("add", kernel("output[i] = input[i] + 1;"))];
    let steps = json!([
        leaving(dispatch("add", "a", "b"), "b", [1; 4]),
        leaving(dispatch("add", "b", "c"), "c", [2, 2, 9, 9]),
        leaving(dispatch("add", "c", "a"), "a", [3, 3, 10, 10]),
    ]);
    expect!["after dispatch 2 (`add`), `output[2]` is 2 on the simulator and was 9 on the GPU; in `c`; Unexplained; thread 2 stores on add.wgsl:4; 1 differ"].assert_eq(&first_difference(&capture(&modules, buffers(), steps)));
}

#[test]
fn a_late_result_is_followed_through_a_copy_to_its_store() {
    let modules = [("add", kernel("output[i] = input[i] + 1;"))];
    let mut buffers = buffers();
    buffers["arena"] = json!({ "bytes": 512 });
    let copy = json!({ "copy": { "from": { "buffer": "arena", "offset": 256, "size": 16 }, "to": "c" } });
    let steps = json!([
        dispatch("add", "a", json!({ "buffer": "arena", "offset": 256, "size": 16 })),
        dispatch("add", "a", "b"),
        leaving(copy, "c", [1, 1, 1, 5]),
    ]);
    expect!["after dispatch 1 (`add`), `output[3]` is 1 on the simulator and was 5 on the GPU; in `c`; Unexplained; thread 3 stores on add.wgsl:4; 1 differ"].assert_eq(&first_difference(&capture(&modules, buffers, steps)));
}

#[test]
fn a_texel_is_named_by_its_place_in_its_level() {
    let text = "@group(0) @binding(0) var image: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(2, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
            textureStore(image, id.xy, vec4(id.x + 10 * id.y));
        }";
    let buffers = json!({ "pyramid": { "texture": { "size": [4, 4], "format": "r32uint", "levels": 2 } } });
    let steps = json!([{
        "workgroups": [1],
        "bind": { "0:0": { "buffer": "pyramid", "level": 1 } },
        "results": [{ "buffer": "pyramid", "level": 1, "origin": [1, 0, 0], "u32": [1, 12] }],
    }]);
    expect!["after dispatch 1 (`main`), `image[1, 1, level 1]` is 11 on the simulator and was 12 on the GPU; in `pyramid`; Unexplained; thread 3 stores on k.wgsl:3; 1 differ"].assert_eq(&first_difference(&capture(&[("k", text.into())], buffers, steps)));
}

#[test]
fn floats_agree_within_the_tolerance() {
    let text = kernel("output[i] = f32(input[i]);").replace("output: array<u32>", "output: array<f32>");
    let ending_in = |last: f32| one_dispatch(text.clone(), [1.0, 2.0, 3.0, last].map(f32::to_bits));
    assert_eq!(reason(&ending_in(4.0f32.next_up())), None);
    assert_eq!(reason(&ending_in(5.0)), Some(Reason::Unexplained));
}

#[test]
fn a_difference_that_is_to_be_expected_says_why() {
    assert_eq!(reason(&edited(chain(), 1, "+ 1", "+ 2")), Some(Reason::Edited));
    assert_eq!(
        reason(&one_dispatch(kernel("output[i] = input[i + 1];"), [2, 3, 4, 4])),
        Some(Reason::OutOfBounds)
    );
    assert_eq!(reason(&one_dispatch(kernel("output[0] = input[i];"), [2, 0, 0, 0])), Some(Reason::Order));

    let mut step = leaving(dispatch("k", "a", "b"), "b", [5; 4]);
    step["lacks"] = "what `a` held".into();
    let project = capture(&[("k", kernel("output[i] = input[i];"))], buffers(), json!([step]));
    assert_eq!(
        compare(&project).first().unwrap().advice,
        "the capture lacks what `a` held, which may be the cause"
    );
}

#[test]
fn a_result_that_depends_on_order_does_not_hide_a_later_one() {
    let modules =
        [("race", kernel("output[0] = i + input[0];")), ("add", kernel("output[i] = input[i] + 1;"))];
    let steps = json!([
        leaving(dispatch("race", "a", "b"), "b", [1, 0, 0, 0]),
        leaving(dispatch("add", "b", "c"), "c", [2, 1, 7, 1]),
    ]);
    expect!["after dispatch 2 (`add`), `output[2]` is 1 on the simulator and was 7 on the GPU; in `c`; Unexplained; thread 2 stores on add.wgsl:4; 2 differ"].assert_eq(&first_difference(&capture(&modules, buffers(), steps)));
}
