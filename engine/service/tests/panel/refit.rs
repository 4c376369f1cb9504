//! A launch follows the edits of its code.

use serde_json::{Value as Json, json};
use warpscope_base::language::LanguageId;
use warpscope_base::source::Project;
use warpscope_protocol::run::{Device, Fit, Refit, Refitted};

use super::script;
use crate::support::{ask, floats, run};

const SCALE: &str = "struct Params { gain: f32, bias: f32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] = data[id.x] * params.gain + params.bias;
}";

const NUMBER: &str = "@group(0) @binding(0) var<storage, read_write> numbers: array<f32, 2>;
@compute @workgroup_size(2) fn number(@builtin(local_invocation_index) i: u32) { numbers[i] = f32(i); }";

/// A project in an editor, which refits it after each edit as the page does.
struct Editing {
    project: Project,
    fit: Fit,
}

impl Editing {
    fn open(project: Project, launch: Json) -> Self {
        let mut editing = Self { project: project.with_launch(&launch.to_string()), fit: Fit::default() };
        editing.refit(false);
        editing
    }

    fn scale() -> Self {
        let buffers = json!({ "params": { "value": { "gain": 3, "bias": 1 } }, "data": { "f32": [1, 2] } });
        let launch = json!({ "buffers": buffers, "dispatches": [{ "entry": "main", "workgroups": [1] }] });
        Self::open(Project::single("a.wgsl", SCALE), launch)
    }

    fn refit(&mut self, is_code_edited: bool) -> Refitted {
        let refitted =
            ask(Refit { project: self.project.clone(), fit: self.fit.clone(), is_code_edited }).unwrap();
        self.fit = refitted.fit.clone();
        if let Some(language) = refitted.language {
            self.project.files[0].set_language(language);
        }
        if let Some(launch) = &refitted.launch {
            self.project.launch.text.clone_from(launch);
        }
        refitted
    }

    fn paste(&mut self, text: &str) -> Refitted {
        self.project.files[0].text = text.into();
        self.refit(true)
    }

    fn replace(&mut self, old: &str, new: &str) -> Refitted {
        self.paste(&self.project.files[0].text.replace(old, new))
    }

    fn launch(&self) -> Json {
        serde_json::from_str(&self.project.launch.text).unwrap_or(json!({}))
    }

    fn result(&self, name: &str) -> Vec<f32> {
        run(&self.project, Device::Simulator);
        floats(name)
    }
}

#[test]
fn a_renamed_field_keeps_its_value_and_a_renamed_method_its_call() {
    let members = "public float speed = 1; public float drag = 1; public void Go() {}";
    let mut editing =
        Editing::open(script(members), json!({ "set": { "speed": 7, "drag": 2 }, "call": ["Go"] }));
    assert_eq!(editing.replace("speed", "pace").renamed, [("speed".into(), "pace".into())]);
    editing.replace("Go", "Leave");
    assert_eq!(editing.launch(), json!({ "set": { "pace": 7, "drag": 2 }, "call": ["Leave"] }));
}

#[test]
fn a_renamed_member_buffer_or_entry_point_keeps_what_the_launch_gave_it() {
    let mut editing = Editing::scale();
    for (old, new) in [("gain", "factor"), ("data", "cells"), ("main", "scale"), ("params", "settings")] {
        editing.replace(old, new);
    }
    assert_eq!(editing.result("cells"), [4.0, 7.0]);
    assert!(editing.fit.aside.is_empty());
}

#[test]
fn a_name_that_is_retyped_by_way_of_broken_code_is_followed() {
    let mut editing = Editing::scale();
    assert_eq!(editing.replace("gain: f32", "factor: f32").launch, None);
    editing.replace("params.gain", "params.factor");
    assert_eq!(editing.result("data"), [4.0, 7.0]);
}

#[test]
fn another_shader_runs_and_the_first_gets_its_launch_back() {
    let mut editing = Editing::scale();
    editing.paste(NUMBER);
    assert_eq!(editing.result("numbers"), [0.0, 1.0]);
    editing.paste(SCALE);
    assert_eq!(editing.result("data"), [4.0, 7.0]);
}

#[test]
fn code_in_another_language_takes_that_language() {
    let mut editing = Editing::open(script("public int n;"), json!({ "set": { "n": 3 } }));
    let first = editing.project.files[0].text.clone();
    assert_eq!(editing.replace("public int n;", "public int n; // @compute").language, None);
    assert_eq!(editing.paste(NUMBER).language, Some(LanguageId::Wgsl));
    assert_eq!(editing.result("numbers"), [0.0, 1.0]);
    assert_eq!(editing.paste(&first).language, Some(LanguageId::Script));
    assert_eq!(editing.launch(), json!({ "set": { "n": 3 } }));
}

#[test]
fn a_setting_outside_its_new_range_waits_until_it_fits_again() {
    let mut editing =
        Editing::open(script("[Range(1, 20)] public int n = 1;"), json!({ "set": { "n": 11 } }));
    editing.replace("20", "2");
    assert_eq!((editing.launch(), editing.fit.aside[0].name()), (json!({}), "`n`".into()));
    editing.replace("2)", "200)");
    assert_eq!(editing.launch(), json!({ "set": { "n": 11 } }));
}

#[test]
fn a_mistake_that_the_user_made_in_the_launch_stays_to_be_reported() {
    let launch = json!({ "buffers": { "dta": { "length": 2 } } });
    let mut editing = Editing::open(Project::single("a.wgsl", SCALE), launch.clone());
    editing.replace("+ params", "- params");
    assert_eq!(editing.launch(), launch);

    let mut editing = Editing::scale();
    editing.project.launch.text = launch.to_string();
    editing.replace("+ params", "- params");
    assert_eq!(editing.launch(), launch, "also one made at once with an edit of the code");
}
