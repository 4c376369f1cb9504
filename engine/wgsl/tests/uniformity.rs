//! The uniformity analysis, against the verdicts that a browser test takes from Chromium.

use warpscope_base::shader::Shader;
use warpscope_wgsl::{reflect, uniformity};

#[test]
fn refuses_what_a_browser_refuses() {
    let (template, cases) = include_str!("uniformity.txt").split_once("\n\n").unwrap();
    let template = template.replace('#', "//");
    let is_misjudged = |case: &&str| {
        let (verdict, body) = case.split_once(' ').unwrap();
        let (body, other) = body.split_once("OTHER").unwrap_or((body, ""));
        let shader = Shader::from_source(&template.replace("BODY", body).replace("OTHER", other));
        assert_eq!(reflect(&shader).err(), None, "{case}");
        uniformity(&shader).is_empty() != (verdict == "accept")
    };
    assert_eq!(cases.lines().filter(is_misjudged).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_diagnostic_lifts_the_rule_for_subgroups_and_derivatives_only() {
    let refused = |rule: &str, code: &str| {
        let text = format!(
            "enable subgroups; diagnostic(off, {rule}); var<private> p: f32; fn f() {{ if p > 0.0 {{ {code}; }} }}"
        );
        !uniformity(&Shader::from_source(&text)).is_empty()
    };
    let codes = ["p = subgroupAdd(p)", "p = dpdx(p)", "workgroupBarrier()"];
    assert_eq!(codes.map(|code| refused("subgroup_uniformity", code)), [false, true, true]);
    assert_eq!(codes.map(|code| refused("derivative_uniformity", code)), [true, false, true]);
}
