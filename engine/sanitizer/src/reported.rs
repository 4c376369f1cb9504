//! A finding, with the application's own names for where it happened.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use warpscope_base::command::{Binding, Command};
use warpscope_base::finding::{Finding, Kind};
use warpscope_base::memory::Memory;
use warpscope_base::source::{Line, Project, Sources};
use warpscope_base::words;
use warpscope_report::without_nulls;
use warpscope_webgpu::{Pipeline, Step};

/// Characters of a shader's line that a finding quotes. A minified shader is one line.
const LONGEST_QUOTE: usize = 400;

#[derive(Clone, Debug)]
pub struct Reported {
    /// As first seen, with the count of all its recurrences.
    pub finding: Finding,
    /// Of its first occurrence.
    pub scene: Scene,
    /// The dispatches, or other commands, that gave it.
    pub commands: u64,
    /// It lost its device, whose own notice tells of it.
    pub(crate) is_fatal: bool,
    pub(crate) sources: Arc<Sources>,
}

/// A label that the application did not give is empty. Places are in the application's source.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub shader: String,
    /// Empty for a command that is no dispatch.
    pub entry: String,
    pub pipeline: String,
    pub pass: String,
    pub debug_groups: Vec<String>,
    /// The buffers and textures that have a label.
    pub buffers: Vec<Bound>,
    /// Where the command was recorded.
    pub place: Option<Arc<str>>,
    pub submit_place: Option<Arc<str>>,
    /// For a lost upload.
    pub upload_place: Option<Arc<str>>,
    /// The shader's text is naga's translation of a module in another language.
    pub is_regenerated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub variable: String,
    pub label: String,
}

impl Scene {
    pub(crate) fn of(step: &Step, memory: &Memory, submit_place: Option<Arc<str>>) -> Self {
        let scene = Self { place: step.origin.place.clone(), submit_place, ..Self::default() };
        let (Command::Dispatch(dispatch), Some(call)) = (&step.command, &step.call) else { return scene };
        let pipeline = &call.pipeline;
        let labelled = |binding: &Binding| {
            let label = &memory.buffers.get(&binding.resource.buffer()?)?.info.name;
            let variable = variable_at(pipeline, binding)?;
            if label.is_empty() {
                None
            } else {
                Some(Bound { variable: variable.into(), label: label.clone() })
            }
        };
        Self {
            shader: pipeline.module_label.clone(),
            entry: pipeline.entry.clone(),
            pipeline: pipeline.label.clone(),
            pass: call.pass_label.to_string(),
            debug_groups: call.debug_groups.to_vec(),
            buffers: dispatch.bindings.iter().filter_map(labelled).collect(),
            is_regenerated: pipeline.is_regenerated,
            ..scene
        }
    }

    fn is_dispatch(&self) -> bool {
        !self.entry.is_empty()
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.is_dispatch() {
            let mut note = format!("in `{}`", self.entry);
            let groups = self.debug_groups.join(" > ");
            let labels = [
                ("shader", &self.shader),
                ("pipeline", &self.pipeline),
                ("pass", &self.pass),
                ("debug group", &groups),
            ];
            for (noun, label) in labels.into_iter().filter(|(_, label)| !label.is_empty()) {
                note += &format!(", {noun} {label:?}");
            }
            notes.push(note);
        }
        if self.is_regenerated {
            notes.push("the lines are those of naga's translation of the module to WGSL".into());
        }
        if !self.buffers.is_empty() {
            let bound =
                self.buffers.iter().map(|Bound { variable, label }| format!("`{variable}` is {label:?}"));
            notes.push(words::list(&bound.collect::<Vec<_>>()));
        }
        notes.extend(self.upload_place.iter().map(|place| format!("uploaded at {place}")));
        match (&self.place, &self.submit_place) {
            (Some(place), _) if self.is_dispatch() => notes.push(format!("dispatched at {place}")),
            (Some(place), _) => notes.push(format!("recorded at {place}")),
            (None, Some(place)) => notes.push(format!("submitted at {place}")),
            (None, None) => {}
        }
        notes
    }
}

/// The entry point's variable that a binding is for. Another entry point may have its own at that slot.
pub(crate) fn variable_at<'a>(pipeline: &'a Pipeline, binding: &Binding) -> Option<&'a str> {
    let reflection = &pipeline.reflection;
    let entry = reflection.entries.iter().find(|entry| entry.name == pipeline.entry)?;
    let mut used = entry.uses.iter().filter_map(|&index| reflection.resources.get(index));
    Some(&used.find(|variable| variable.slot == binding.slot)?.name)
}

impl Reported {
    /// For a finding that is about no shader.
    pub(crate) fn no_sources() -> Arc<Sources> {
        Arc::new(Sources::new(&Project::default()))
    }

    pub fn kind(&self) -> Kind {
        self.finding.kind
    }

    /// In its shader, from 1.
    pub fn line(&self) -> Option<u32> {
        self.finding.span.map(|span| self.sources.line(span))
    }

    /// As the command prints it, with notes on its scene.
    pub fn text(&self) -> String {
        let mut notes = self.scene.notes();
        if self.commands > 1 {
            let noun = if self.scene.is_dispatch() { "dispatch" } else { "command" };
            notes.push(format!("that is the first of {}", words::count(self.commands, noun)));
        }
        warpscope_report::to_text(&self.sources, &self.finding, &notes)
    }

    /// As the command gives it, with its scene.
    pub fn to_json(&self) -> Json {
        let scene = &self.scene;
        let given = |label: &str| if label.is_empty() { Json::Null } else { label.into() };
        let buffers: Map<String, Json> =
            scene.buffers.iter().map(|bound| (bound.variable.clone(), bound.label.as_str().into())).collect();
        let quote = self.finding.span.map(|span| {
            let text = Line::of(&self.sources, span).text(&self.sources);
            text.trim().chars().take(LONGEST_QUOTE).collect::<String>()
        });

        let mut json = warpscope_report::to_json(&self.sources, &self.finding);
        json["source"] = json!(quote);
        json["shader"] = given(&scene.shader);
        json["entry"] = given(&scene.entry);
        json["pipeline"] = given(&scene.pipeline);
        json["pass"] = given(&scene.pass);
        if !scene.debug_groups.is_empty() {
            json["debug_groups"] = json!(scene.debug_groups);
        }
        json["buffers"] = buffers.into();
        json["recorded_at"] = json!(scene.place.as_deref());
        json["submitted_at"] = json!(scene.submit_place.as_deref());
        json["uploaded_at"] = json!(scene.upload_place.as_deref());
        json["commands"] = self.commands.into();
        without_nulls(json)
    }
}
