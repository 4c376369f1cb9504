//! The values of `[Password]` fields, to strike from text that the program made: it may have printed one.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use warpscope_base::action::Action;
use warpscope_launch::{Launch, Recording, Section};
use warpscope_protocol::panel::Panel;
use warpscope_protocol::run::RunReport;
use warpscope_script::ir;

const MASK: &str = "••••";

#[derive(Default)]
pub struct Secrets {
    /// The longest first, since one may be a part of another.
    texts: Vec<String>,
}

impl Secrets {
    /// Those that the fields hold now and began with, and all that the user has given them.
    pub fn of(program: &ir::Program, panel: &Panel, recording: &Recording, report: &RunReport) -> Self {
        let launch = Launch::of(recording.project()).unwrap_or_default();
        let mut values: Vec<(&str, &Json)> =
            panel.fields().map(|(path, field)| (path, &field.default)).collect();
        values.extend(launch.entries(Section::Set).map(|(path, value)| (path.as_str(), value)));
        values.extend(
            report.outputs.iter().filter_map(|output| Some((output.name.as_str(), output.value.as_ref()?))),
        );
        for action in recording.actions().without_frames() {
            if let Action::Set { path, value } = action {
                values.push((path, value));
            }
        }

        let members = program.structs.iter().flat_map(|structure| &structure.fields);
        let secret_members: BTreeSet<&str> =
            members.filter(|member| member.attributes.password).map(|member| member.name.as_str()).collect();
        let mut texts = BTreeSet::new();
        for (path, value) in values {
            let is_secret = program.global_named(path).is_some_and(|id| program[id].attributes.password);
            collect(value, is_secret, &secret_members, &mut texts);
        }
        let mut texts = Vec::from_iter(texts);
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        Self { texts }
    }

    pub fn struck_from(&self, text: &str) -> String {
        self.texts.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}

fn collect(value: &Json, is_secret: bool, secret_members: &BTreeSet<&str>, texts: &mut BTreeSet<String>) {
    match value {
        Json::Array(items) => items.iter().for_each(|item| collect(item, is_secret, secret_members, texts)),
        Json::Object(members) => {
            for (name, member) in members {
                collect(member, is_secret || secret_members.contains(name.as_str()), secret_members, texts);
            }
        }
        Json::String(text) if is_secret && !text.is_empty() => {
            texts.insert(text.clone());
        }
        _ => {}
    }
}
