//! The list of dispatches: which entry points run, in what order, over how many workgroups and how often.

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::reflection::Reflection;
use warpscope_launch::DispatchEntry;
use warpscope_protocol::panel::Editor;

use super::form::{Form, choice_editor, count_editor, extent_editor};
use crate::fields::actions;
use crate::forms::{Bound, Line, described, editors};
use crate::widgets::{icon, icon_button, icons, remove_button};

/// Dispatches that get a line. The rest are edited in the launch file.
const MAX_LINES: usize = 64;

pub fn view(form: Form, reflection: &Reflection) -> AnyView {
    let entry_points: Vec<&str> = reflection.entries.iter().map(|entry| entry.name.as_str()).collect();
    let entry_editor = choice_editor(&entry_points);
    let row = move |index: usize| line(form, index, &entry_editor);

    let first = DispatchEntry::of(entry_points.first().copied());
    let add =
        move |_| change(form, |dispatches| dispatches.push(dispatches.last().unwrap_or(&first).clone()));

    let count = Memo::new(move |_| form.dispatches().len());
    let left_out = move || {
        let left_out = count.get().saturating_sub(MAX_LINES);
        (left_out > 0).then(|| format!("{left_out} more are in the launch file"))
    };
    view! {
        <div class="dispatches">
            <For each=move || 0..count.get().min(MAX_LINES) key=|index| *index children=row />
        </div>
        <div class="buttons">
            <button class="quiet" on:click=add>{icon(icons::PLUS)} "Add a dispatch"</button>
            {left_out}
        </div>
    }
    .into_any()
}

fn line(form: Form, index: usize, entry_editor: &Editor) -> AnyView {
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
    let tools = view! {
        {editor("entry", entry_editor, entry_point)}
        {editor("workgroups", &extent_editor(0), workgroups)}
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
    let description = "The entry point, its workgroups in x, y and z, and how often it runs";
    described(Some(description.into()), line.around(tools.into_any()))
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
