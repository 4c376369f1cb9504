//! The table of a capture's dispatches, and its filter.

use leptos::prelude::*;
use warpscope_base::finding::Severity;
use warpscope_base::words::{count, grouped};
use warpscope_protocol::capture::{BindingRow, DispatchRow};

use super::model::Model;
use crate::editor;
use crate::widgets::{Table, TableCell};

const COLUMNS: [&str; 4] = ["#", "Dispatch", "Findings", "Buffers"];

pub fn view(model: Model) -> AnyView {
    let shown = Memo::new(move |_| matching(model));
    let cells = move |place: usize| shown.read().get(place).map_or(Vec::new(), |&index| cells(model, index));
    view! {
        <div class="toolbar filter">
            <input
                type="search"
                aria-label="Filter the dispatches"
                placeholder="Label, buffer or finding"
                prop:value=model.filter
                on:input=move |event| model.filter.set(event_target_value(&event))
            />
            <span class="dim" title=move || model.list.read().adapter.as_ref().map(|name| format!("Captured on {name}"))>
                {move || tally(shown.read().len(), model.list.read().dispatches.len())}
            </span>
        </div>
        <Table
            label="Dispatches"
            columns=COLUMNS.map(String::from).to_vec()
            rows=Signal::derive(move || shown.read().len())
            row=cells
            selected=selected_cell(model, shown)
        />
    }
    .into_any()
}

fn tally(shown: usize, all: usize) -> String {
    match all {
        0 => "Reading…".into(),
        _ if shown == all => count(all as u64, "dispatch"),
        _ => format!("{} of {}", grouped(shown as u64), grouped(all as u64)),
    }
}

/// The table's own selection, which is a place among the rows that pass the filter, kept in step with the model's.
fn selected_cell(model: Model, shown: Memo<Vec<u32>>) -> RwSignal<Option<(usize, usize)>> {
    let cell = RwSignal::new(None::<(usize, usize)>);
    Effect::new(move || {
        let shown = shown.read();
        let place = model.selected.get().and_then(|index| shown.binary_search(&index).ok());
        if place != cell.get_untracked().map(|(row, _)| row) {
            cell.set(place.map(|row| (row, 1)));
        }
    });
    Effect::new(move || {
        let Some((place, _)) = cell.get() else { return };
        let Some(&index) = shown.read_untracked().get(place) else { return };
        if model.selected.get_untracked() != Some(index) {
            model.selected.set(Some(index));
            if let Some(row) = untrack(|| model.row(index)) {
                editor::reveal(row.entry);
            }
        }
    });
    cell
}

/// The indices of the dispatches that have every word of the filter.
fn matching(model: Model) -> Vec<u32> {
    let filter = model.filter.read().to_lowercase();
    let words: Vec<&str> = filter.split_whitespace().collect();
    let list = model.list.read();
    let passes = |(index, row): &(u32, &DispatchRow)| {
        let text = searched_text(model, *index, row).to_lowercase();
        words.iter().all(|word| text.contains(word))
    };
    let rows = (0..).zip(&list.dispatches);
    rows.filter(|row| words.is_empty() || passes(row)).map(|(index, _)| index).collect()
}

fn searched_text(model: Model, index: u32, row: &DispatchRow) -> String {
    let mut parts = vec![format!("#{}", index + 1), row.label.clone()];
    parts.extend(row.debug_groups.iter().cloned());
    parts.extend(remarks(model, index, row).into_iter().map(|(text, _)| text.into()));
    if let Ok(work) = &row.work {
        parts.push(work.kernel.clone());
        parts.extend(work.bindings.iter().map(|binding| binding.buffer.clone()));
    }
    parts.join(" ")
}

/// What is known of a dispatch, a word each, the most severe first.
fn remarks(model: Model, index: u32, row: &DispatchRow) -> Vec<(&'static str, Severity)> {
    let mut remarks = Vec::new();
    if row.work.is_err() {
        remarks.push(("skipped", Severity::Error));
    }
    for finding in model.findings.read().get(&index).into_iter().flatten() {
        let remark = (finding.kind.name(), finding.kind.severity());
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
    if model.differs(index) {
        remarks.push(("differs", Severity::Warning));
    }
    if row.is_edited {
        remarks.push(("edited", Severity::Note));
    }
    remarks.sort_by_key(|(_, severity)| *severity);
    remarks
}

pub fn severity_class(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "text error",
        Severity::Warning => "text warning",
        Severity::Note => "text note",
    }
}

fn cells(model: Model, index: u32) -> Vec<TableCell> {
    let Some(row) = model.row(index) else { return Vec::new() };
    let remarks = remarks(model, index, &row);
    let class = remarks.first().map_or("text", |(_, severity)| severity_class(*severity));
    let words: Vec<&str> = remarks.into_iter().map(|(word, _)| word).collect();
    let buffers = row.work.as_ref().map_or(String::new(), |work| flow(&work.bindings));
    vec![
        (index + 1).to_string().into(),
        TableCell { text: row.label, class: "text" },
        TableCell { text: words.join(", "), class },
        TableCell { text: buffers, class: "text dim" },
    ]
}

/// "a, b → sums".
fn flow(bindings: &[BindingRow]) -> String {
    let names = |is_written: bool| {
        let side = bindings.iter().filter(|binding| binding.is_written == is_written);
        side.map(|binding| binding.buffer.as_str()).collect::<Vec<_>>().join(", ")
    };
    format!("{} → {}", names(false), names(true)).trim().into()
}
