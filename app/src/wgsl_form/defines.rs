//! The names that a shader's directives test or use, each with a control that defines it in the launch.

use leptos::prelude::*;
use serde_json::Value as Json;
use warpscope_base::link::{Define, DefineUse};
use warpscope_launch::Section;
use warpscope_protocol::panel::Editor;

use super::form::Form;
use crate::fields::actions;
use crate::forms::{Bound, described, editors};
use crate::state::app;

/// What a control needs of a define. It leaves out the place, so that typing above it does not rebuild the control.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Control {
    name: String,
    is_flag: bool,
    default: Option<String>,
}

/// Those that the files use, and then any other that the launch gives, so that it can be taken out.
pub fn controls(form: Form) -> Memo<Vec<Control>> {
    Memo::new(move |_| {
        let control = |used: &DefineUse| Control {
            name: used.name.clone(),
            is_flag: used.is_flag,
            default: used.default.clone(),
        };
        let mut controls: Vec<Control> = app().analysis.read().defines.iter().map(control).collect();
        for (name, value) in form.given.read().entries(Section::Defines) {
            match controls.iter_mut().find(|control| control.name == *name) {
                // A checkbox could not show its value.
                Some(control) => control.is_flag &= value.is_boolean(),
                None => {
                    controls.push(Control { name: name.clone(), is_flag: value.is_boolean(), default: None })
                }
            }
        }
        controls
    })
}

pub fn line(form: Form, control: Control) -> AnyView {
    let (line, entry) = form.line(Section::Defines, &control.name);
    let given = move || Define::from_json(&entry.value.read());
    let Control { name, is_flag, default } = control;
    if is_flag {
        let is_on = move || given().map_or(default.is_some(), |given| given != Define::Off).into();
        let checkbox =
            editors::line(&Editor::Flag, line, Bound::new(is_on, move |is_on| entry.set.run(is_on)));
        return described(Some(format!("Whether {name} is defined, as by -D {name}")), checkbox);
    }

    let text = move || match given() {
        Some(Define::Text(text)) => text.into(),
        Some(Define::On) => "true".into(),
        Some(Define::Off) => "false".into(),
        None => default.clone().unwrap_or_default().into(),
    };
    let description = format!("What {name} stands for, as by -D {name}=VALUE. Empty leaves it to the files");
    let set = move |typed: Json| {
        let value = as_json(typed.as_str().unwrap_or("").trim());
        actions::edit_and_restart(|launch| launch.put(Section::Defines, &name, value));
    };
    described(Some(description), editors::line(&Editor::Text, line, Bound::new(text, set)))
}

/// An integer or a boolean is written as one, so that the launch reads as if it had been typed.
fn as_json(typed: &str) -> Option<Json> {
    if typed.is_empty() {
        return None;
    }
    let plain = typed.parse::<Json>().ok().filter(|json| json.is_i64() || json.is_boolean());
    Some(plain.unwrap_or_else(|| typed.into()))
}
