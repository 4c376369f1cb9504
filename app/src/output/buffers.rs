//! The Buffers tab: a chip for each of the run's buffers and one for its fields, and the one that is chosen.

use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::driver::Section;
use warpscope_base::words::count;
use warpscope_protocol::run::OutputInfo;

use super::buffer;
use super::shape::Shape;
use crate::fields::settings::is_secret;
use crate::state::app;
use crate::{run, widgets};

/// Stands for the fields among the buffers' names. Only a script has fields, and none of its names has a space.
const FIELDS: &str = "All fields";
/// Of a field's value.
const MAX_CHARACTERS: usize = 400;

/// What the user picked. It outlives the view, and a new run.
#[derive(Clone, Copy)]
pub struct Choices {
    name: RwSignal<String>,
    is_heatmap: RwSignal<bool>,
}

impl Choices {
    pub fn new() -> Self {
        let name = RwSignal::<String>::default();
        Effect::new(move || {
            if let Some(cell) = app().cell.get() {
                name.set(cell.buffer);
            }
        });
        Self { name, is_heatmap: RwSignal::default() }
    }
}

pub fn view(choices: Choices) -> AnyView {
    let names = Memo::new(|_| chip_names());
    let shown = Memo::new(move |_| {
        let names = names.read();
        names.iter().find(|&name| *name == *choices.name.read()).or(names.first()).cloned()
    });
    let shape = Memo::new(move |_| {
        let output = outputs().into_iter().find(|output| Some(&output.name) == shown.read().as_ref())?;
        Shape::of(&output).map(Arc::new)
    });
    let has_run = Memo::new(move |_| run::state().report().is_some());

    let chip = move |name: String| {
        let name = StoredValue::new(name);
        view! {
            <button
                class="quiet"
                aria-pressed=move || (shown.get() == Some(name.get_value())).to_string()
                on:click=move |_| choices.name.set(name.get_value())
            >
                {name.get_value()}
            </button>
        }
    };
    let chips = move || {
        if names.read().len() <= widgets::MOST_BUTTONS {
            return names.get().into_iter().map(chip).collect_view().into_any();
        }
        let chosen = move || {
            let shown = shown.get()?;
            names.read().iter().position(|name| *name == shown)
        };
        let choose = move |place: usize| choices.name.set(names.read_untracked()[place].clone());
        widgets::picker("Buffer", names.get(), chosen, choose)
    };
    let body = move || match (shape.get(), shown.read().is_some(), has_run.get()) {
        (Some(shape), ..) => untrack(|| buffer::view(shape, choices.is_heatmap)),
        (None, true, _) => untrack(fields),
        (None, false, true) => widgets::empty("This program has no buffers."),
        (None, false, false) => widgets::empty("Press Run, or Ctrl+Enter, to see the buffers."),
    };
    view! {
        {assumptions()}
        <div class="toolbar chips" role="group" aria-label="Buffers" hidden=move || names.read().is_empty()>
            {chips}
        </div>
        {body}
    }
    .into_any()
}

fn outputs() -> Vec<OutputInfo> {
    run::state().report().map_or(Vec::new(), |report| report.outputs.clone())
}

fn is_field(output: &OutputInfo) -> bool {
    output.section == Section::Field || output.ty.is_none()
}

/// The buffers, inputs last, and then the fields.
fn chip_names() -> Vec<String> {
    let (fields, mut buffers): (Vec<_>, Vec<_>) = outputs().into_iter().partition(is_field);
    buffers.sort_by_key(|buffer| buffer.section == Section::Input);
    let mut names: Vec<String> = buffers.into_iter().map(|buffer| buffer.name).collect();
    if !fields.is_empty() {
        names.push(FIELDS.into());
    }
    names
}

fn assumptions() -> AnyView {
    // Host code reads its files as it runs. Any other launch is read when it is analysed.
    let has_host_code = || app().language_can(|can| can.has_host_code);
    let sentences = Memo::new(move |_| {
        if has_host_code() {
            run::state().report().map_or(Vec::new(), |report| report.assumptions.clone())
        } else {
            app().analysis.read().assumptions.clone()
        }
    });
    let summary = move || {
        let number = sentences.read().len() as u64;
        if has_host_code() {
            format!("{} on its data files", count(number, "note"))
        } else if app().is_capture.get() {
            format!("{} on what the capture lacks", count(number, "note"))
        } else {
            format!("The launch leaves something out: {} taken", count(number, "default"))
        }
    };
    let item = |sentence: &String| view! { <li>{widgets::prose(sentence)}</li> };
    view! {
        <details class="assumptions" hidden=move || sentences.read().is_empty()>
            <summary>{summary}</summary>
            <ul>{move || sentences.read().iter().map(item).collect_view()}</ul>
        </details>
    }
    .into_any()
}

fn fields() -> AnyView {
    let row = |field: &OutputInfo| {
        let name = field.name.clone();
        view! { <tr><th scope="row">{name}</th><td>{field_text(field)}</td></tr> }
    };
    let rows = move || {
        let report = run::state().report()?;
        Some(report.outputs.iter().filter(|output| is_field(output)).map(row).collect_view())
    };
    view! {
        <div class="scroll" tabindex="0">
            <table class="data fields" aria-label="Fields"><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}

fn field_text(field: &OutputInfo) -> String {
    if is_secret(&field.name) {
        return "hidden".into();
    }
    let text = field.value.as_ref().map_or(String::new(), ToString::to_string);
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
