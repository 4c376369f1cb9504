//! The list of steps: which entry points run, in what order, over how many workgroups and how often, and the copies
//! and clears between them.

use std::path::Path;

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::reflection::{Entry, Reflection};
use warpscope_base::source::FileId;
use warpscope_launch::DispatchEntry;
use warpscope_protocol::panel::Editor;

use super::form::{Form, choice_editor, count_editor, extent_editor};
use crate::fields::actions;
use crate::forms::{Bound, Line, described, editors};
use crate::state::app;
use crate::widgets::{icon, icon_button, icons, prose, remove_button};

/// Dispatches that get a line. The rest are edited in the launch file.
const MAX_LINES: usize = 64;

pub fn view(form: Form, reflection: &Reflection) -> AnyView {
    let entries = StoredValue::new(reflection.entries.clone());
    let steps = Memo::new(move |_| form.dispatches());
    let shapes = move || {
        let steps = steps.read();
        let shape = |(index, step)| Shape::of(index, step, &steps, &entries.read_value());
        steps.iter().enumerate().take(MAX_LINES).map(shape).collect::<Vec<_>>()
    };

    let first = DispatchEntry::of(reflection.entries.first().map(|entry| entry.name.as_str()));
    let add = move |_| {
        change(form, |steps| {
            steps.push(steps.iter().rfind(|step| !step.is_transfer()).unwrap_or(&first).clone())
        });
    };

    let count = Memo::new(move |_| steps.read().len());
    let left_out = move || {
        let left_out = count.get().saturating_sub(MAX_LINES);
        (left_out > 0).then(|| format!("{left_out} more are in the launch file"))
    };
    view! {
        <div class="dispatches">
            <For each=shapes key=Clone::clone children=move |shape| line(form, shape) />
        </div>
        <div class="buttons">
            <button class="quiet" on:click=add>{icon(icons::PLUS)} "Add a dispatch"</button>
            {left_out}
        </div>
    }
    .into_any()
}

/// What a step's line is built from. Its controls follow the rest.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    index: usize,
    /// Those of its module. `None` for a copy or a clear.
    entry_points: Option<Vec<String>>,
    details: String,
}

impl Shape {
    fn of(index: usize, step: &DispatchEntry, steps: &[DispatchEntry], entries: &[Entry]) -> Self {
        let project = app().project.read_untracked();
        let is_in = |entry: &Entry, module: &str| {
            let file = project.files.get(usize::from(entry.span.file.0));
            file.is_some_and(|file| Path::new(&file.name).file_name() == Path::new(module).file_name())
        };
        let is_own = |entry: &&Entry| match step.module() {
            Some(module) => is_in(entry, module),
            None => {
                entry.span.file == FileId::MAIN
                    || !steps.iter().filter_map(DispatchEntry::module).any(|module| is_in(entry, module))
            }
        };
        let mut own: Vec<&Entry> = entries.iter().filter(is_own).collect();
        // Its entry points may all come from a file that it includes.
        if own.is_empty() {
            own.extend(entries);
        }
        let names = own.into_iter().map(|entry| entry.name.clone()).collect();
        Self { index, entry_points: (!step.is_transfer()).then_some(names), details: step.details() }
    }
}

fn line(form: Form, Shape { index, entry_points, details }: Shape) -> AnyView {
    let line = Line::new((index + 1).to_string()).within("Dispatch");
    let name = line.name.clone();
    let problem = line.problem;
    let editor =
        |key: &str, editor: &Editor, bound| editors::inline(editor, format!("{name} {key}"), bound, problem);

    let entry_point =
        setting(form, index, DispatchEntry::entry_point, DispatchEntry::set_entry_point, Json::Null);
    let workgroups =
        setting(form, index, DispatchEntry::workgroups, DispatchEntry::set_workgroups, json!([1, 1, 1]));
    let repeat = setting(form, index, DispatchEntry::repeat, DispatchEntry::set_repeat, json!(1));
    let move_up = move || change(form, |dispatches| dispatches.swap(index, index.saturating_sub(1)));
    let is_dispatch = entry_points.is_some();
    let work = match entry_points {
        Some(names) => {
            let choices = choice_editor(&names.iter().map(String::as_str).collect::<Vec<_>>());
            view! { {editor("entry", &choices, entry_point)} {editor("workgroups", &extent_editor(0), workgroups)} }.into_any()
        }
        None => view! { <span class="step-details">{prose(&details)}</span> }.into_any(),
    };
    let tools = view! {
        {work}
        <span class="dim">"×"</span>
        {editor("repeat", &count_editor(0), repeat)}
        {icon_button(icons::ARROW_UP, format!("Move {name} up"), move_up)}
    };

    let remove = move || {
        change(form, |dispatches| {
            dispatches.remove(index);
        });
    };
    let line = line.with_button(remove_button(icons::CLOSE, format!("Remove {name}"), remove));
    let line = line.around(tools.into_any());
    if !is_dispatch {
        return line;
    }
    let description = "The entry point, its workgroups in x, y and z, and how often it runs";
    let details = (!details.is_empty()).then(|| view! { <p class="step-details dim">{prose(&details)}</p> });
    view! { {described(Some(description.into()), line)} {details} }.into_any()
}

/// A setting of one dispatch. Where the launch leaves it out, it is the default that was taken, or else `otherwise`.
fn setting(
    form: Form,
    index: usize,
    get: fn(&DispatchEntry) -> Option<Json>,
    set: fn(&mut DispatchEntry, Json),
    otherwise: Json,
) -> Bound {
    let value = move || {
        let taken = || get(form.defaults.read().dispatches()?.get(index)?);
        form.dispatches().get(index).and_then(get).or_else(taken).unwrap_or(otherwise.clone())
    };
    Bound::new(value, move |value| {
        change(form, |dispatches| {
            if let Some(dispatch) = dispatches.get_mut(index) {
                set(dispatch, value);
            }
        });
    })
}

fn change(form: Form, change: impl FnOnce(&mut Vec<DispatchEntry>)) {
    let mut dispatches = untrack(|| form.dispatches());
    change(&mut dispatches);
    actions::edit_and_restart(|launch| launch.set_dispatches(dispatches));
}
