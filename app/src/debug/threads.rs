//! The call stack, and the table of threads by variables.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use warpscope_base::value::Value;
use warpscope_charts::heatmap::status_name;
use warpscope_protocol::debug::chart::View;
use warpscope_protocol::debug::inspect::{Row, TABLE_ROWS, Table};
use warpscope_protocol::debug::{Inspection, Move};

use super::in_view::keep_in_view;
use super::inputs::{CHEVRON_LEFT, prompt};
use super::marks::status_class;
use super::session::{self, go, here};
use super::timeline;
use crate::run::state;
use crate::state::app;
use crate::widgets::{empty, icon_button, icons};

const MOST_UNFOLDED_PARTS: usize = 32;

/// A variable, or a part of one that has been unfolded.
struct Column {
    name: String,
    /// Of the whole variable, among the table's columns.
    index: usize,
    /// From there, the index of a part at each level.
    path: Vec<usize>,
    has_parts: bool,
    /// The unfolded value whose first part this is.
    parent: Option<String>,
}

impl Column {
    fn value<'a>(&self, row: &'a Row) -> Option<&'a Value> {
        let mut value = row.values.get(self.index)?.as_ref()?;
        for &index in &self.path {
            let Value::Composite { parts, .. } = value else { return None };
            let (_, part) = parts.get(index)?;
            value = part;
        }
        Some(value)
    }

    /// Adds itself, or if it is unfolded its parts. Those are the parts that it has in the first thread that has it.
    fn add_to(self, columns: &mut Vec<Self>, table: &Table, unfolded: &BTreeSet<String>) {
        let Some(Value::Composite { parts, .. }) = table.rows.iter().find_map(|row| self.value(row)) else {
            return columns.push(self);
        };
        if parts.is_empty() || !unfolded.contains(&self.name) {
            return columns.push(Self { has_parts: true, ..self });
        }
        for (index, (name, _)) in parts.iter().take(MOST_UNFOLDED_PARTS).enumerate() {
            let part = Self {
                name: format!("{}{name}", self.name),
                index: self.index,
                path: [&self.path[..], &[index]].concat(),
                has_parts: false,
                parent: if index == 0 { Some(self.name.clone()) } else { None },
            };
            part.add_to(columns, table, unfolded);
        }
    }
}

fn columns(table: &Table, unfolded: &BTreeSet<String>) -> Vec<Column> {
    let mut columns = Vec::new();
    for (index, name) in table.columns.iter().enumerate() {
        let whole = Column { name: name.clone(), index, path: Vec::new(), has_parts: false, parent: None };
        whole.add_to(&mut columns, table, unfolded);
    }
    columns
}

/// The values of the stop before, to mark what has changed since.
#[derive(Default)]
struct Earlier {
    /// By thread, and then by the column's name.
    values: BTreeMap<u64, BTreeMap<String, Value>>,
}

impl Earlier {
    /// Empty if that stop was in another launch, whose threads are others under the same numbers.
    fn before(here: &Inspection, unfolded: &BTreeSet<String>) -> Self {
        let launch_of = |stop: &Inspection| stop.launch.as_ref().map(|launch| launch.index);
        let Some(before) =
            state().before.get_untracked().filter(|before| launch_of(before) == launch_of(here))
        else {
            return Self::default();
        };
        let columns = columns(&before.table, unfolded);
        let values_of = |row: &Row| {
            columns
                .iter()
                .filter_map(|column| Some((column.name.clone(), column.value(row)?.clone())))
                .collect()
        };
        Self { values: before.table.rows.iter().map(|row| (row.thread, values_of(row))).collect() }
    }
}

fn follow_earlier_threads() {
    let first = untrack(|| here(|here| here.table.rows.first().map_or(0, |row| row.thread)));
    go(Move::Follow(first.saturating_sub(TABLE_ROWS.into())));
}

fn follow_later_threads() {
    let next = untrack(|| here(|here| here.table.rows.last().map_or(0, |row| row.thread.saturating_add(1))));
    go(Move::Follow(next));
}

pub fn view() -> AnyView {
    let unfolded = RwSignal::new(BTreeSet::new());
    let followed = Memo::new(|_| here(|here| here.point.thread));
    let holder = keep_in_view("tr.followed", move || followed.get());
    view! {
        <div class="toolbar debug-tools">
            <nav class="debug-calls" aria-label="Call stack">{calls}</nav>
            {prompt("Add a watch expression", "Watch…", session::add_watch)}
            {prompt("Go to a thread by its id, such as 70000 or 12, 5", "Thread…", |id| go(Move::FollowId(id)))}
            {icon_button(CHEVRON_LEFT, "Earlier threads", follow_earlier_threads)}
            {icon_button(icons::CHEVRON_RIGHT, "Later threads", follow_later_threads)}
        </div>
        <div class="scroll" tabindex="0" node_ref=holder>{move || table(unfolded)}</div>
    }
    .into_any()
}

/// Outermost first, as a path reads.
fn calls() -> AnyView {
    let calls = here(|here| here.calls.clone()).into_iter().enumerate().rev().map(|(index, call)| {
        let choose = move |_| session::look_from(index);
        view! {
            <button
                class="quiet"
                aria-pressed=move || (state().call.get() == index).to_string()
                title=if call.is_host { "On the CPU" } else { "In the kernel" }
                on:click=choose
            >
                {call.function} <span class="dim">{format!(":{}", call.line.number)}</span>
            </button>
        }
    });
    calls.collect_view().into_any()
}

fn heading(column: &Column, unfolded: RwSignal<BTreeSet<String>>) -> AnyView {
    let name = column.name.clone();
    let has_parts = column.has_parts;
    let fold = column.parent.clone().map(|parent| {
        icon_button(CHEVRON_LEFT, format!("Fold {parent}"), move || {
            unfolded.write().remove(&parent);
        })
    });
    let is_watch = app().watches.read_untracked().contains(&name);
    let remove = is_watch.then(|| {
        let watch = name.clone();
        icon_button(icons::CLOSE, format!("Remove the watch {watch}"), move || session::remove_watch(&watch))
    });

    let title =
        if has_parts { format!("Unfold {name}") } else { format!("Show {name} across threads and time") };
    let press = move |_| {
        if has_parts {
            unfolded.write().insert(name.clone());
        } else {
            timeline::show(View::Variable(name.clone()));
        }
    };
    view! {
        <th scope="col">
            {fold}
            <button class="link" title=title on:click=press>{column.name.clone()} {has_parts.then_some(" ▸")}</button>
            {remove}
        </th>
    }
    .into_any()
}

fn thread_row(row: &Row, columns: &[Column], earlier: &Earlier, followed: u64) -> AnyView {
    let thread = row.thread;
    // A thread that was not in the table before has changed nothing that the user saw.
    let old_values = earlier.values.get(&thread);
    let cell = |column: &Column| {
        let value = column.value(row);
        let old = old_values.and_then(|values| values.get(&column.name));
        let is_changed = old_values.is_some() && value.is_some() && value != old;
        let title = if is_changed { old.map(|old| format!("was {old}")) } else { None };
        view! { <td class:changed=is_changed title=title>{value.map(Value::to_string)}</td> }
    };
    view! {
        <tr class:followed=thread == followed on:click=move |_| go(Move::Follow(thread))>
            <th scope="row">{row.name.clone()}</th>
            <td class=format!("debug-state {}", status_class(row.status)) >{status_name(row.status)}</td>
            <td class="dim">{row.line.map(|line| line.number)}</td>
            {columns.iter().map(cell).collect_view()}
        </tr>
    }
    .into_any()
}

fn table(unfolded: RwSignal<BTreeSet<String>>) -> AnyView {
    let Some(here) = state().here.get().filter(|here| !here.table.rows.is_empty() && !here.calls.is_empty())
    else {
        return empty("No thread is running at this step.");
    };
    let shown = columns(&here.table, &unfolded.read());
    let earlier = Earlier::before(&here, &unfolded.read());
    let rows = here.table.rows.iter().map(|row| thread_row(row, &shown, &earlier, here.point.thread));
    view! {
        <table class="debug-table" aria-label="Threads">
            <thead>
                <tr>
                    <th scope="col">"thread"</th> <th scope="col" class="debug-state">"state"</th> <th scope="col">"line"</th>
                    {shown.iter().map(|column| heading(column, unfolded)).collect_view()}
                </tr>
            </thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    }
    .into_any()
}
