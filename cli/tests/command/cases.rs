//! Every case of tests/cases, by the rules of its README.

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::{cases, warpscope};

fn close(got: &Json, want: &Json, tolerance: f64) -> bool {
    match (got, want) {
        (_, Json::Object(want)) => want.iter().all(|(key, want)| close(&got[key], want, tolerance)),
        (Json::Array(got), Json::Array(want)) => {
            got.len() == want.len() && got.iter().zip(want).all(|(got, want)| close(got, want, tolerance))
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

/// Each way in which a case does not hold.
fn faults(folder: &Path, file: &str, device: &str) -> Vec<String> {
    let case: Json = serde_json::from_slice(&std::fs::read(folder.join(file)).unwrap()).unwrap();
    let (expect, source) = (&case["expect"], case["source"].as_str().unwrap_or(""));
    let tolerance = expect["tolerance"].as_f64().unwrap_or(0.0);
    let call = |command, extra: &[&str]| {
        warpscope(folder, &[&[command, source, "--launch", file, "--json"], extra].concat())
    };
    let mut faults = Vec::new();
    let mut demand = |holds: bool, what: &str| faults.extend((!holds).then(|| format!("{file}: {what}")));

    if let Some(want) = expect.get("makespan_ms") {
        demand(
            close(&warpscope(folder, &["queues", file, "--json"]).json()["makespan_ms"], want, 1e-6),
            "makespan",
        );
    }
    if let Some(want) = expect.get("exit") {
        let answer = call("run", &["--on", device]);
        demand(answer.status == *want, &answer.out);
        let text = answer.out.replace(file.trim_end_matches(".json"), "").to_lowercase();
        for mention in list(&expect["mentions"]) {
            demand(
                text.contains(&mention.as_str().unwrap().to_lowercase()),
                &format!("no mention of {mention}"),
            );
        }
    }
    if let Some(buffers) = expect.get("words") {
        let printed = members(buffers).flat_map(|(name, _)| ["--print", name]);
        let result =
            call("run", &["--on", device, "--raw"].into_iter().chain(printed).collect::<Vec<_>>()).json();
        for (name, want) in members(buffers) {
            let float = |word: &Json| json!(f32::from_bits(word.as_u64().unwrap() as u32));
            let agrees = |(got, want): (&Json, &Json)| {
                want.is_null()
                    || got == want
                    || (tolerance > 0.0 && close(&float(got), &float(want), tolerance))
            };
            let (got, want) = (list(&result["buffers"][name]), list(want));
            demand(
                got.len() == want.len() && got.iter().zip(want).all(agrees),
                &format!("{name} {}", result["findings"]),
            );
        }
    }
    if ["buffers", "fields", "log", "cycles", "at_most", "at_least"]
        .iter()
        .any(|key| expect.get(key).is_some())
    {
        let answer = call("run", &["--on", device]);
        let mut result = answer.json();
        result["cycles"] = result["stats"]["cycles"].clone();
        demand(answer.status == 0, &result["findings"].to_string());
        for key in ["buffers", "fields", "log", "cycles"] {
            demand(expect.get(key).is_none_or(|want| close(&result[key], want, tolerance)), key);
        }
        let stat = |key: &String| result["stats"][key].as_u64().unwrap();
        members(&expect["at_most"]).for_each(|(key, most)| demand(Some(stat(key)) <= most.as_u64(), key));
        members(&expect["at_least"]).for_each(|(key, least)| demand(Some(stat(key)) >= least.as_u64(), key));
    }
    if let Some(wanted) = expect.get("findings").filter(|_| device == "sim") {
        let answer = call("check", &[]);
        let found = answer.json()["findings"].clone();
        for want in list(wanted) {
            let is_there =
                |it: &Json| ["line", "other_line"].iter().any(|key| list(&want["lines"]).contains(&it[key]));
            demand(
                list(&found).iter().any(|it| it["kind"] == want["kind"] && is_there(it)),
                &format!("no {want}"),
            );
        }
        for finding in list(&found) {
            let is_stray =
                finding["severity"] == "error" && list(wanted).iter().all(|it| it["kind"] != finding["kind"]);
            demand(
                !is_stray && !list(&expect["absent"]).contains(&finding["kind"]),
                &format!("false alarm {finding}"),
            );
        }
        demand(
            answer.status == i32::from(list(&found).iter().any(|it| it["severity"] == "error")),
            "check's status",
        );
    }
    faults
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
    hold("wgsl", "gpu", |name| {
        name.starts_with("subgroup-")
            || ["scope-rezero.json", "half-rounding.json", "matrix-products.json"].contains(&name)
    });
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
