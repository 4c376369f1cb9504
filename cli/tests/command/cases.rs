//! Every case of tests/cases, by the rules of its README.

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::{Answer, cases, warpscope};

/// Like an error, none of these warnings may be given where a case does not list it.
const NUMBER_KINDS: [&str; 3] = ["overflow", "integer-overflow", "unportable"];

/// An object may have more members than are wanted.
fn close(got: &Json, want: &Json, tolerance: f64) -> bool {
    match (got, want) {
        (_, Json::Object(want)) => want.iter().all(|(key, want)| close(&got[key], want, tolerance)),
        (Json::Array(got), Json::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| close(got, want, tolerance))
        }
        // As floats, integers beyond 2^53 would pass for their neighbours.
        (Json::Number(got), Json::Number(want)) if tolerance == 0.0 && !got.is_f64() && !want.is_f64() => {
            got == want
        }
        _ => match got.as_f64().zip(want.as_f64()) {
            Some((got, want)) => (got - want).abs() <= tolerance * want.abs().max(1.0),
            None => got == want,
        },
    }
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn members(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

/// One case on one device.
struct Case<'a> {
    folder: &'a Path,
    file: &'a str,
    device: &'a str,
    json: &'a Json,
    /// Each way in which it does not hold.
    faults: Vec<String>,
}

fn faults(folder: &Path, file: &str, device: &str) -> Vec<String> {
    let json: Json = serde_json::from_slice(&std::fs::read(folder.join(file)).unwrap()).unwrap();
    let expect = &json["expect"];
    let mut case = Case { folder, file, device, json: &json, faults: Vec::new() };

    if let Some(makespan) = expect.get("makespan_ms") {
        case.check_makespan(makespan);
    }
    if let Some(status) = expect.get("exit") {
        case.check_exit(status, list(&expect["mentions"]));
    }
    if let Some(buffers) = expect.get("words") {
        case.check_words(buffers);
    }
    let result_keys = ["buffers", "fields", "log", "cycles", "at_most", "at_least"];
    if result_keys.iter().any(|key| expect.get(key).is_some()) {
        case.check_result(expect);
    }
    if device == "sim"
        && let Some(wanted) = expect.get("findings")
    {
        case.check_findings(list(wanted), list(&expect["absent"]));
    }
    case.faults
}

impl Case<'_> {
    fn tolerance(&self) -> f64 {
        self.json["expect"]["tolerance"].as_f64().unwrap_or(0.0)
    }

    fn call(&self, command: &str, extra: &[&str]) -> Answer {
        let source = self.json["source"].as_str().unwrap_or("");
        warpscope(self.folder, &[&[command, source, "--launch", self.file, "--json"], extra].concat())
    }

    fn demand(&mut self, holds: bool, fault: &str) {
        if !holds {
            self.faults.push(format!("{}: {fault}", self.file));
        }
    }

    fn check_makespan(&mut self, want: &Json) {
        let result = warpscope(self.folder, &["queues", self.file, "--json"]).json();
        self.demand(close(&result["makespan_ms"], want, 1e-6), "makespan");
    }

    fn check_exit(&mut self, status: &Json, mentions: &[Json]) {
        let answer = self.call("run", &["--on", self.device]);
        self.demand(answer.status == *status, &answer.out);

        // The case's own name is no mention.
        let text = answer.out.replace(self.file.trim_end_matches(".json"), "").to_lowercase();
        for mention in mentions {
            let is_mentioned = text.contains(&mention.as_str().unwrap().to_lowercase());
            self.demand(is_mentioned, &format!("no mention of {mention}"));
        }
    }

    fn check_words(&mut self, buffers: &Json) {
        let mut arguments = vec!["--on", self.device, "--raw"];
        arguments.extend(members(buffers).flat_map(|(name, _)| ["--print", name]));
        let result = self.call("run", &arguments).json();

        let tolerance = self.tolerance();
        let float = |word: &Json| json!(f32::from_bits(word.as_u64().unwrap() as u32));
        let agrees = |(got, want): (&Json, &Json)| {
            want.is_null() || got == want || (tolerance > 0.0 && close(&float(got), &float(want), tolerance))
        };
        for (name, want) in members(buffers) {
            let (got, want) = (list(&result["buffers"][name]), list(want));
            let all_agree = got.len() == want.len() && got.iter().zip(want).all(agrees);
            self.demand(all_agree, &format!("{name} {}", result["findings"]));
        }
    }

    fn check_result(&mut self, expect: &Json) {
        let answer = self.call("run", &["--on", self.device]);
        let mut result = answer.json();
        result["cycles"] = result["stats"]["cycles"].clone();
        self.demand(answer.status == 0, &result["findings"].to_string());

        for key in ["buffers", "fields", "log", "cycles"] {
            self.demand(expect.get(key).is_none_or(|want| close(&result[key], want, self.tolerance())), key);
        }
        let stat = |key: &String| result["stats"][key].as_u64().unwrap();
        for (key, most) in members(&expect["at_most"]) {
            self.demand(Some(stat(key)) <= most.as_u64(), key);
        }
        for (key, least) in members(&expect["at_least"]) {
            self.demand(Some(stat(key)) >= least.as_u64(), key);
        }
    }

    fn check_findings(&mut self, wanted: &[Json], absent_kinds: &[Json]) {
        let answer = self.call("check", &[]);
        let result = answer.json();
        let found = list(&result["findings"]);
        let is_error = |finding: &Json| finding["severity"] == "error";

        for want in wanted {
            let lines = list(&want["lines"]);
            let is_there = |finding: &Json| {
                lines.is_empty() || lines.contains(&finding["line"]) || lines.contains(&finding["other_line"])
            };
            let is_found = found.iter().any(|finding| finding["kind"] == want["kind"] && is_there(finding));
            self.demand(is_found, &format!("no {want}"));
        }
        for finding in found {
            let is_of_numbers = NUMBER_KINDS.iter().any(|&kind| finding["kind"] == kind);
            let is_stray = (is_error(finding) || is_of_numbers)
                && wanted.iter().all(|want| want["kind"] != finding["kind"]);
            self.demand(
                !is_stray && !absent_kinds.contains(&finding["kind"]),
                &format!("false alarm {finding}"),
            );
        }
        self.demand(answer.status == i32::from(found.iter().any(is_error)), "check's status");
    }
}

fn hold(folder: &str, device: &str, is_left_out: impl Fn(&str) -> bool) {
    let folder = cases(folder);
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files: Vec<_> = names.filter(|name| name.ends_with(".json") && !is_left_out(name)).collect();
    assert!(!files.is_empty());
    let faults: Vec<_> = files.iter().flat_map(|file| faults(&folder, file, device)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn wgsl_on_the_simulator() {
    hold("wgsl", "sim", |_| false);
}

/// A GPU picks its own subgroup width, and tests/cases/README.md says where drivers are wrong.
#[test]
fn wgsl_on_the_gpu() {
    hold("wgsl", "gpu", |name| name.starts_with("subgroup-") || name == "half-rounding.json");
}

#[test]
fn native_on_the_simulator() {
    hold("native", "sim", |_| false);
}

#[test]
fn native_on_the_gpu() {
    hold("native", "gpu", |name| name.starts_with("subgroup-") || name == "wide-texture-atomics.json");
}

#[test]
fn pipelines_on_both_devices() {
    hold("pipelines", "sim", |_| false);
    hold("pipelines", "gpu", |_| false);
}

#[test]
fn imports() {
    hold("imports", "sim", |_| false);
}

/// On a GPU, a result that is out of bounds is the driver's own.
#[test]
fn browsers_on_both_devices() {
    hold("browsers", "sim", |_| false);
    hold("browsers", "gpu", |name| name.starts_with("subgroup-") || name.starts_with("faulty-"));
}

#[test]
fn hazards() {
    hold("hazards", "sim", |_| false);
}

#[test]
fn reports() {
    hold("reports", "sim", |_| false);
}

#[test]
fn portability() {
    hold("portability", "sim", |_| false);
}

#[test]
fn scripts_on_the_simulator() {
    hold("script", "sim", |_| false);
}

#[test]
fn scripts_on_the_gpu() {
    hold("script", "gpu", |_| false);
}

#[test]
fn assembly() {
    hold("tgpu", "sim", |_| false);
}

#[test]
fn queues() {
    hold("queues", "sim", |_| false);
}

#[test]
fn small_speed_workloads() {
    hold("speed", "sim", |name| name.ends_with(".large.json"));
}
