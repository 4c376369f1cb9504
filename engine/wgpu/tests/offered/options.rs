//! Each option of a simulator.

use warpscope_wgpu::Simulator;

use crate::support::{Gpu, RACE, SAME_VALUE_RACE};

fn fails(simulator: Simulator, statement: &str) -> bool {
    Gpu::new(&simulator.instance()).panic_of(statement).is_some()
}

#[test]
fn a_test_can_ask_for_the_findings() {
    let simulator = Simulator::new().keep_going();
    let gpu = Gpu::new(&simulator.instance());
    for statement in [SAME_VALUE_RACE, RACE, RACE] {
        gpu.run(statement);
    }
    let findings = simulator.findings();
    let told: Vec<_> =
        findings.iter().map(|finding| (finding.kind(), finding.is_error(), finding.line())).collect();
    assert_eq!(told, [("data-race", true, Some(4)), ("same-value-race", false, Some(4))], "{findings:?}");
}

#[test]
fn options_decide_what_fails() {
    assert!(!fails(Simulator::new(), SAME_VALUE_RACE));
    assert!(fails(Simulator::new().deny("warnings"), SAME_VALUE_RACE));
    assert!(!fails(Simulator::new().allow("data-race"), RACE));
    assert!(!fails(Simulator::new().unchecked(), RACE));
}

#[test]
fn what_only_browsers_refuse_is_told_on_request() {
    let native_only = "data[i] = subgroupAdd(i);";
    assert!(!fails(Simulator::new().deny("warnings"), native_only));
    assert!(fails(Simulator::new().deny("browser-refuses"), native_only));
}

#[test]
fn options_set_the_width_and_the_order() {
    let narrow = Gpu::new(&Simulator::new().subgroup_size(8).instance());
    assert_eq!(narrow.device.adapter_info().subgroup_max_size, 8);

    let last_group =
        |simulator: Simulator| Gpu::new(&simulator.unchecked().instance()).run("data[0] = i / 2;");
    assert_eq!([Simulator::new(), Simulator::new().shuffled(0)].map(last_group), [1, 0]);
}

#[test]
#[should_panic = "did you mean `data-race`"]
fn an_unknown_kind_is_refused() {
    Simulator::new().allow("data-rase").instance();
}

#[test]
#[should_panic = "a power of two from 4 to 128, not 24"]
fn an_impossible_width_is_refused() {
    _ = Simulator::new().subgroup_size(24);
}
