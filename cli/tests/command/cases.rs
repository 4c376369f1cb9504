//! Every case of tests/cases, through `warpscope test`.

use crate::{cases, warpscope};

/// Like an error, none of these warnings may be given where a case that lists its findings does not list it.
const NUMBER_KINDS: &str = "overflow,integer-overflow,unportable";

fn hold(folder: &str, options: &[&str], is_left_out: impl Fn(&str) -> bool) {
    let folder = cases(folder);
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files: Vec<String> = names.filter(|name| name.ends_with(".json") && !is_left_out(name)).collect();
    let arguments: Vec<&str> = files.iter().map(String::as_str).collect();
    let answer = warpscope(&folder, &[&["test", "--jobs", "1"], options, &arguments].concat());
    let summary = format!("{} passed, 0 failed\n", files.len());
    assert!(answer.status == 0 && answer.out.ends_with(&summary), "{}{}", answer.out, answer.err);
}

fn hold_on_the_simulator(folder: &str) {
    hold(folder, &[], |_| false);
}

fn hold_on_the_gpu(folder: &str, is_left_out: impl Fn(&str) -> bool) {
    hold(folder, &["--on", "gpu"], is_left_out);
}

fn hold_with_no_false_alarm(folder: &str) {
    hold(folder, &["--deny", NUMBER_KINDS], |_| false);
}

#[test]
fn wgsl_on_the_simulator() {
    hold_on_the_simulator("wgsl");
}

/// A GPU picks its own subgroup width, and tests/cases/README.md says where drivers are wrong.
#[test]
fn wgsl_on_the_gpu() {
    hold_on_the_gpu("wgsl", |name| name.starts_with("subgroup-") || name == "half-rounding.json");
}

#[test]
fn native_on_the_simulator() {
    hold_on_the_simulator("native");
}

#[test]
fn native_on_the_gpu() {
    hold_on_the_gpu("native", |name| name.starts_with("subgroup-") || name == "wide-texture-atomics.json");
}

#[test]
fn pipelines_on_both_devices() {
    hold_on_the_simulator("pipelines");
    hold_on_the_gpu("pipelines", |_| false);
}

#[test]
fn imports() {
    hold_on_the_simulator("imports");
}

/// On a GPU, a result that is out of bounds is the driver's own.
#[test]
fn browsers_on_both_devices() {
    hold_on_the_simulator("browsers");
    hold_on_the_gpu("browsers", |name| name.starts_with("subgroup-") || name.starts_with("faulty-"));
}

#[test]
fn hazards() {
    hold_with_no_false_alarm("hazards");
}

#[test]
fn reports() {
    hold_with_no_false_alarm("reports");
}

#[test]
fn portability() {
    hold_with_no_false_alarm("portability");
}

#[test]
fn scripts_on_the_simulator() {
    hold_on_the_simulator("script");
}

#[test]
fn scripts_on_the_gpu() {
    hold_on_the_gpu("script", |_| false);
}

#[test]
fn assembly() {
    hold_on_the_simulator("tgpu");
}

#[test]
fn queues() {
    hold_on_the_simulator("queues");
}

#[test]
fn small_speed_workloads() {
    hold("speed", &[], |name| name.ends_with(".large.json"));
}
