//! Launches that are wrong, and what their authors are told.

use expect_test::expect;
use warpscope_base::source::Project;
use warpscope_protocol::run::{Analyze, Device};

use crate::support::{ask, complaints};

const SHADER: &str = "struct Wind { speed: f32, direction: vec3f }
@group(0) @binding(0) var<uniform> wind: Wind;
@group(0) @binding(1) var<storage> before: array<vec3f>;
@group(0) @binding(2) var<storage, read_write> after: array<vec3f>;
@group(0) @binding(3) var ground: texture_2d<f32>;
override SIDE = 4u;
@compute @workgroup_size(SIDE) fn blow() { after[0] = before[0] + wind.direction * textureLoad(ground, vec2(0), 0).x; }";

const LAUNCHES: [&str; 16] = [
    r#"{ "bufers": {} }"#,
    r#"{ "buffers": {}, }"#,
    "{\n  // wind\n}",
    r#"{ "buffers": { "wind": {}, "wind": {} } }"#,
    r#"{ "buffers": { "wnid": {} } }"#,
    r#"{ "buffers": { "wind": { "f32": [1, 2, 3, 4] } } }"#,
    r#"{ "buffers": { "wind": { "value": { "direction": [1, "two", 3] } } } }"#,
    r#"{ "buffers": { "after": { "length": 0 } } }"#,
    r#"{ "buffers": { "after": { "length": 9000000 } } }"#,
    r#"{ "buffers": { "after": { "u32": [1, -1], "bytes": 8 } } }"#,
    r#"{ "buffers": { "ground": { "texture": { "size": [2, 2], "format": "r32uint" } } } }"#,
    r#"{ "buffers": { "ground": { "texture": { "size": [2, 2] }, "u32": [1] } } }"#,
    r#"{ "dispatches": [{ "entry": "blow" }, { "entry": "glow" }] }"#,
    r#"{ "dispatches": [{ "bind": { "before": "after" } }] }"#,
    r#"{ "overrides": { "SIDE": 512 }, "limits": { "maxComputeInvocationsPerWorkgroup": 256 } }"#,
    r#"{ "subgroup_size": 48 }"#,
];

#[test]
fn a_wrong_launch_gets_its_place_and_cause() {
    let said = |launch| complaints(&Project::single("a.wgsl", SHADER).with_launch(launch), Device::Simulator);
    expect![[r#"
        launch.json:1:3: launch-error: there is no key `bufers`
          did you mean `buffers`?
        launch.json:1:18: launch-error: this is not valid JSON: trailing comma
        launch.json:2:3: launch-error: this is not valid JSON: key must be a string
          JSON has no comments; a note can go under the key `about`
        launch.json:1:33: launch-error: this is not valid JSON: the key `wind` stands twice
        launch.json:1:16: launch-error: there is no variable or bound buffer `wnid`
          did you mean `wind`?
        launch.json:1:16: launch-error: the buffer `wind` has 16 bytes, but `Wind` needs 32: `wind.direction` (`vec3<f32>`, aligned to 16) lies at bytes 16 to 27
          give it as typed JSON under `value`, which adds the padding; the Layout view shows each offset
        launch.json:1:54: launch-error: `wind.direction.y` is `f32` and needs a number within ±3.4e38, not "two"
        launch.json:1:16: launch-error: the buffer `after` has 0 bytes, but `array<vec3<f32>>` needs at least 16: `after[0]` (`vec3<f32>`, aligned to 16) lies at bytes 0 to 11
          give it as typed JSON under `value`, which adds the padding; the Layout view shows each offset
        launch.json:1:16: launch-error: the buffer `after` has 144000000 bytes, over WebGPU's `maxStorageBufferBindingSize` of 134217728
          where the device allows more, raise it in the launch: `"limits": { "maxStorageBufferBindingSize": 144000000 }`
        launch.json:1:43: launch-error: `after` has both `u32` and `bytes`: keep one
        launch.json:1:16: launch-error: the texture `ground` is `r32uint`, but `ground` needs a format like `rgba8unorm`
        launch.json:1:16: launch-error: the data for `ground` has 4 bytes, but 2 × 2 × 1 texels of `rgba8unorm` need 16
        launch.json:1:41: launch-error: there is no compute entry point `glow`
          did you mean `blow`?
        launch.json:1:18: launch-error: `after` is bound to both `before` and `after`, and WebGPU forbids that for what is written
        a.wgsl:7:35: launch-error: a workgroup of `blow` has 512 threads, over WebGPU's `maxComputeInvocationsPerWorkgroup` of 256
          where the device allows more, raise it in the launch: `"limits": { "maxComputeInvocationsPerWorkgroup": 512 }`
        launch.json:1:3: launch-error: `subgroup_size` needs a power of two from 4 to 128, not 48
    "#]].assert_eq(&LAUNCHES.map(said).concat());
    assert_eq!(
        said(r#"{ "overrides": { "SIDE": 512 }, "limits": { "maxComputeInvocationsPerWorkgroup": 1024 } }"#),
        ""
    );
}

#[test]
fn no_value_anywhere_in_a_launch_panics() {
    use serde_json::{Value, json};
    fn pointers(json: &Value, path: String, found: &mut Vec<String>) {
        for (key, member) in json.as_object().into_iter().flatten() {
            pointers(member, format!("{path}/{key}"), found);
        }
        for (index, item) in json.as_array().into_iter().flatten().enumerate() {
            pointers(item, format!("{path}/{index}"), found);
        }
        found.push(path);
    }
    let launch = json!({
        "buffers": {
            "wind": { "value": { "speed": 1 } }, "before": { "length": 4, "fill": "random", "seed": 1 }, "after": { "bytes": 64 },
            "ground": { "texture": { "size": [4, 2, 1], "format": "r8unorm", "levels": 2 }, "f32": [0, 0, 0, 0, 1, 1, 1, 1] },
        },
        "overrides": { "SIDE": 2 }, "limits": { "maxBindGroups": 4 }, "repeat": 1,
        "dispatches": [{ "workgroups": [1, 1, 1], "bind": { "ground": { "buffer": "ground", "level": 1 } } }, { "indirect": "before" },
            { "module": "a.wgsl", "overrides": { "SIDE": 1 }, "bind": { "after": { "buffer": "after", "offset": 0, "size": 32 } } },
            { "copy": { "from": { "buffer": "before", "offset": 4 }, "to": "spare", "size": 8 } }, { "clear": { "buffer": "after", "size": 4 } }],
    });
    let mut all = Vec::new();
    pointers(&launch, String::new(), &mut all);
    let mut refused = 0;
    for pointer in &all {
        for odd in
            json!([null, 0, -1, 4294967295u32, 1e300, "é", [], {}, [65535, 65535, 65535]]).as_array().unwrap()
        {
            let mut launch = launch.clone();
            *launch.pointer_mut(pointer).unwrap() = odd.clone();
            let findings = ask(Analyze(super::wgsl(SHADER, launch))).unwrap().findings;
            assert!(findings.iter().all(|finding| finding.span.is_some()), "{pointer} = {odd}: {findings:?}");
            refused += usize::from(!findings.is_empty());
        }
    }
    assert!(refused > all.len() * 4 && refused < all.len() * 9);
}
