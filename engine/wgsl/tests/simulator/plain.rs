//! The text that a GPU is given, held against naga itself, and what a default device would refuse.

use std::collections::BTreeMap;

use expect_test::expect;
use warpscope_base::finding::Kind;
use warpscope_base::mapped::MappedText;
use warpscope_base::shader::Shader;
use warpscope_base::source::FileId;
use warpscope_wgsl::{Platform, UserModule, device_code, reflect};

use crate::harness::OUT;
use crate::hostile::wgsl_cases;
use crate::naga_judge;

/// The plain text, once naga has made SPIR-V of it. `None` where Warpscope refuses the entry point.
pub fn taken_by_naga(shader: &Shader, entry: &str) -> Option<String> {
    let text = device_code(shader, entry, Platform::Native).ok()?.text;
    if let Some(refusal) = naga_judge::refusal(&text) {
        panic!("{refusal}\n{text}");
    }
    Some(text)
}

#[test]
fn naga_takes_every_case() {
    let mut taken = 0;
    for text in wgsl_cases() {
        let shader = Shader::from_source(&text);
        for entry in reflect(&shader).map_or(Vec::new(), |reflection| reflection.entries) {
            taken += usize::from(taken_by_naga(&shader, &entry.name).is_some());
        }
    }
    assert!(taken > 50, "only {taken}");
}

#[test]
fn a_line_leads_back_to_its_statement() {
    let text = format!("{OUT} @compute @workgroup_size(1) fn main() {{ if out[0] > 1 {{ out[1] = 77; }} }}");
    let code = device_code(&Shader::from_source(&text), "main", Platform::Browser).unwrap();
    let origin = |plain: &str| {
        let at = code.text.find(plain).unwrap();
        &text[code.origin(at..at + plain.len()).unwrap()]
    };
    assert_eq!(
        [origin("77u"), origin("> 1u"), origin("read_write")],
        ["out[1] = 77", "if out[0] > 1", "out"]
    );
}

#[test]
fn copies_that_double_with_each_call_are_refused() {
    let depth = 24;
    let list = |each: &dyn Fn(usize) -> String| (0..depth).map(each).collect::<Vec<_>>().join(", ");
    let parameters = list(&|index| format!("p{index}: ptr<private, u32>"));
    let mut text = format!(
        "var<private> a: u32; var<private> b: u32; var<private> a_counter_with_a_long_name: u32; fn f{depth}({parameters}) {{}}"
    );
    for level in 0..depth {
        let [first, second] = ["&a", "&b"]
            .map(|new| list(&|index| if index == level { new.into() } else { format!("p{index}") }));
        let next = level + 1;
        let work = "a_counter_with_a_long_name += 1;".repeat(200);
        text += &format!("fn f{level}({parameters}) {{ {work} f{next}({first}); f{next}({second}); }}");
    }
    text += &format!("@compute @workgroup_size(1) fn main() {{ f0({}); }}", list(&|_| "&a".into()));
    let refusal = &device_code(&Shader::from_source(&text), "main", Platform::Native).unwrap_err()[0];
    assert!(refusal.kind == Kind::Limit && refusal.message.contains("copies"), "{refusal:?}");
}

#[test]
fn what_cannot_be_typed_is_given_as_written() {
    let text = "enable subgroups, chromium_experimental_subgroup_matrix; @id(4) override side = 1;
        @compute @workgroup_size(side) fn main() { var sums: subgroup_matrix_result<f32, 8, 8>; }";
    let overrides = BTreeMap::from([("side".into(), 32.0)]);
    let shader = Shader::from_mapped(MappedText::of_file(FileId::MAIN, text), overrides);
    let code = device_code(&shader, "main", Platform::Browser).unwrap();
    assert_eq!(code.text, text);
    assert_eq!(code.constants, [("4".into(), 32.0)]);
    let features: Vec<_> = code.needs.iter().map(|need| need.feature).collect();
    assert_eq!(features, ["subgroups", "chromium-experimental-subgroup-matrix"]);

    let native = device_code(&shader, "main", Platform::Native).unwrap();
    assert_eq!(native.text, text.replacen("subgroups,", "          ", 1));
}

#[test]
fn a_default_device_refuses_by_feature_and_limit() {
    let samplers: String =
        (0..17).map(|at| format!("@group(1) @binding({at}) var s{at}: sampler;")).collect();
    let uses: String = (0..17).map(|at| format!("_ = s{at};")).collect();
    let text = format!(
        "@group(0) @binding(0) var narrow: texture_storage_2d<r8unorm, write>;
        @group(0) @binding(1) var both: texture_storage_2d<rgba8unorm, read_write>;
        @group(0) @binding(2) var never: texture_storage_2d<rg32float, read_write>;
        @group(0) @binding(3) var fine: texture_storage_2d<r32float, read_write>;
        @group(0) @binding(4) var unused: texture_storage_2d<r8unorm, write>;
        @group(0) @binding(999) var<uniform> last: u32;
        @group(0) @binding(1000) var<uniform> beyond: u32;
        struct Large {{ matrix: mat4x4f, more: u32 }} var<immediate> large: Large; {samplers}
        @compute @workgroup_size(1) fn main() {{
            _ = narrow; _ = both; _ = never; _ = fine; _ = last; _ = beyond; _ = large; {uses} }}"
    );
    let module = UserModule::new(&MappedText::of_file(FileId::MAIN, &text), BTreeMap::new()).unwrap();
    let mut told = String::new();
    for warning in &module.warnings {
        assert_eq!(warning.kind, Kind::BrowserRefuses);
        let place = &text[warning.span.unwrap().range()];
        told += &format!("{place}: {}\n  {}\n", warning.message, warning.help.as_deref().unwrap());
    }
    expect![[r#"
        narrow: browsers refuse this: `r8unorm` as a storage texture with `write` access needs the device feature `texture-formats-tier1`
          ask for it in `requiredFeatures`, or use a format that every device has, such as `rgba8unorm`, `rgba16float` or `r32float`
        both: browsers refuse this: `rgba8unorm` as a storage texture with `read_write` access needs the device feature `texture-formats-tier2`
          ask for it in `requiredFeatures`, or use `r32float`, `r32uint` or `r32sint`
        never: browsers refuse this: WebGPU has no `rg32float` as a storage texture with `read_write` access
          use `r32float`, `r32uint` or `r32sint`
        beyond: browsers refuse this: `beyond` has binding 1000, counted from 0, and `maxBindingsPerBindGroup` is 1000 by default
          where the adapter has more, ask for `maxBindingsPerBindGroup: 1001` in `requiredLimits`
        large: browsers refuse this: the immediate `large` takes 80 bytes, and `maxImmediateSize` is 64 by default
          where the adapter has more, ask for `maxImmediateSize: 80` in `requiredLimits`
        s16: browsers refuse this: `main` uses 17 samplers, and `maxSamplersPerShaderStage` is 16 by default
          where the adapter has more, ask for `maxSamplersPerShaderStage: 17` in `requiredLimits`
    "#]].assert_eq(&told);
}
