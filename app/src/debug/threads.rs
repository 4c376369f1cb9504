//! The call stack, and the table of threads by variables.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
use warpscope_base::value::Value;
use warpscope_protocol::debug::Move;
use warpscope_protocol::debug::chart::{View, status_name};
use warpscope_protocol::debug::inspect::{Row, TABLE_ROWS, Table};

use super::in_view::keep_in_view;
use super::inputs::prompt;
use super::marks::status_class;
use super::session::{self, go, here};
use super::timeline;
use crate::run::state;
use crate::state::app;
use crate::widgets::{empty, icon_button, icons};

const MOST_UNFOLDED_PARTS: usize = 32;
const CHEVRON_LEFT: &str = "M9.5 5l-3 3 3 3";

/// A variable, or a part of one that has been unfolded.
struct Column {
    name: String,
    index: usize,
    path: Vec<usize>,
    has_parts: bool,
    /// The unfolded value whose first part this is.
    parent: Option<String>,
}

impl Column {
    fn value<'a>(&self, row: &'a Row) -> Option<&'a Value> {
        self.path.iter().try_fold(row.values.get(self.index)?.as_ref()?, |value, &part| match value {
            Value::Composite { parts, .. } => parts.get(part).map(|it| &it.1),
            _ => None,
        })
    }
}

fn columns(table: &Table, unfolded: &BTreeSet<String>) -> Vec<Column> {
    let whole = |(index, name): (usize, &String)| Column {
        name: name.clone(),
        index,
        path: Vec::new(),
        has_parts: false,
        parent: None,
    };
    let mut pending: Vec<Column> = table.columns.iter().enumerate().map(whole).rev().collect();
    let mut columns = Vec::new();
    while let Some(column) = pending.pop() {
        match table.rows.iter().find_map(|row| column.value(row)) {
            Some(Value::Composite { parts, .. }) if unfolded.contains(&column.name) && !parts.is_empty() => {
                pending.extend(parts.iter().take(MOST_UNFOLDED_PARTS).enumerate().rev().map(
                    |(at, (name, _))| Column {
                        name: format!("{}{name}", column.name),
                        path: [&column.path[..], &[at]].concat(),
                        parent: (at == 0).then(|| column.name.clone()),
                        ..column
                    },
                ));
            }
            value => {
                columns.push(Column { has_parts: matches!(value, Some(Value::Composite { .. })), ..column })
            }
        }
    }
    columns
}

pub fn view() -> AnyView {
    let unfolded = RwSignal::new(BTreeSet::new());
    let followed = Memo::new(|_| here(|it| it.standing.thread));
    let holder = keep_in_view("tr.followed", move || followed.get());
    let page = |is_next: bool| {
        let first = untrack(|| here(|it| it.table.rows.first().map_or(0, |row| row.thread)));
        let count = untrack(|| here(|it| it.table.rows.len())) as u64;
        go(Move::Follow(if is_next {
            first.saturating_add(count)
        } else {
            first.saturating_sub(TABLE_ROWS.into())
        }));
    };
    view! {
        <div class="toolbar debug-tools">
            <nav class="debug-calls" aria-label="Call stack">{calls}</nav>
            {prompt("Add a watch expression", "Watch…", session::add_watch)}
            {prompt("Go to a thread by its id, such as 70000 or 12, 5", "Thread…", |id| go(Move::FollowId(id)))}
            {icon_button(CHEVRON_LEFT, "Earlier threads", move || page(false))}
            {icon_button(icons::CHEVRON_RIGHT, "Later threads", move || page(true))}
        </div>
        <div class="scroll" tabindex="0" node_ref=holder>{move || table(unfolded)}</div>
    }
    .into_any()
}

/// Outermost first, as a path reads.
fn calls() -> AnyView {
    let calls = here(|it| it.calls.clone()).into_iter().enumerate().rev().map(|(index, call)| {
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
    let (name, has_parts) = (column.name.clone(), column.has_parts);
    let fold = column
        .parent
        .clone()
        .map(|it| icon_button(CHEVRON_LEFT, format!("Fold {it}"), move || _ = unfolded.write().remove(&it)));
    let is_watch = app().watches.read_untracked().contains(&name);
    let remove = is_watch.then(|| name.clone()).map(|it| {
        icon_button(icons::CLOSE, format!("Remove the watch {it}"), move || session::remove_watch(&it))
    });
    let title =
        if has_parts { format!("Unfold {name}") } else { format!("Show {name} across threads and time") };
    let press = move |_| match has_parts {
        true => _ = unfolded.write().insert(name.clone()),
        false => timeline::show(View::Variable(name.clone())),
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

fn table(unfolded: RwSignal<BTreeSet<String>>) -> AnyView {
    let Some(here) = state().here.get().filter(|it| !it.table.rows.is_empty() && !it.calls.is_empty()) else {
        return empty("No thread is running at this step.");
    };
    let shown = columns(&here.table, &unfolded.read());
    let launch = |it: &warpscope_protocol::debug::Inspection| it.launch.as_ref().map(|launch| launch.index);
    let mut old: BTreeMap<(u64, String), Value> = BTreeMap::new();
    let before = state().before.get_untracked().filter(|it| launch(it) == launch(&here));
    if let Some(before) = &before {
        for column in columns(&before.table, &unfolded.read()) {
            let values = before
                .table
                .rows
                .iter()
                .filter_map(|row| Some(((row.thread, column.name.clone()), column.value(row)?.clone())));
            old.extend(values);
        }
    }
    let rows = here.table.rows.iter().map(|row| {
        let thread = row.thread;
        let was_shown = before.as_ref().is_some_and(|it| it.table.rows.iter().any(|it| it.thread == thread));
        let cells = shown.iter().map(|column| {
            let (value, old) = (column.value(row), old.get(&(thread, column.name.clone())));
            let is_changed = was_shown && value.is_some() && value != old;
            let title = old.filter(|_| is_changed).map(|old| format!("was {old}"));
            view! { <td class:changed=is_changed title=title>{value.map(Value::to_string)}</td> }
        });

        view! {
            <tr class:followed=thread == here.standing.thread on:click=move |_| go(Move::Follow(thread))>
                <th scope="row">{row.name.clone()}</th>
                <td class=format!("debug-state {}", status_class(row.status)) >{status_name(row.status)}</td>
                <td class="dim">{row.line.map(|it| it.number)}</td>
                {cells.collect_view()}
            </tr>
        }
    });
    view! {
        <table class="debug-table" aria-label="Threads">
            <thead>
                <tr>
                    <th scope="col">"thread"</th> <th scope="col" class="debug-state">"state"</th> <th scope="col">"line"</th>
                    {shown.iter().map(|it| heading(it, unfolded)).collect_view()}
                </tr>
            </thead>
            <tbody>{rows.collect_view()}</tbody>
        </table>
    }
    .into_any()
}
