//! The table of a capture's dispatches, and its filter.

use leptos::prelude::*;
use warpscope_base::finding::Severity;
use warpscope_base::words::count;
use warpscope_protocol::capture::{BindingRow, DispatchRow};

use super::model::Model;
use crate::editor;
use crate::widgets::{Table, TableCell};

pub fn view(model: Model) -> AnyView {
    let shown = Memo::new(move |_| matching(model));
    // Until there is something to say, that column's room goes to the buffers.
    let has_remarks = Memo::new(move |_| {
        (0..).zip(&model.list.read().dispatches).any(|(index, row)| !remarks(model, index, row).is_empty())
    });
    let cells = move |place: usize| {
        shown.read().get(place).map_or(Vec::new(), |&index| cells(model, index, has_remarks.get()))
    };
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
                {move || tally(model, shown.read().len())}
            </span>
        </div>
        <Table
            label="Dispatches"
            columns=Signal::derive(move || columns(has_remarks.get()))
            rows=Signal::derive(move || shown.read().len())
            row=cells
            selected=selected_cell(model, shown)
            on_click=Callback::new(move |(place, _): (usize, usize)| pick(model, shown, place))
        />
    }
    .into_any()
}

fn columns(has_remarks: bool) -> Vec<String> {
    let mut columns = vec!["#".into(), "Dispatch".into()];
    if has_remarks {
        columns.push("Findings".into());
    }
    columns.push("Buffers".into());
    columns
}

fn tally(model: Model, shown: usize) -> String {
    let list = model.list.read();
    let all = list.dispatches.len();
    match all {
        0 if !list.is_capture && model.problem.read().is_none() => "Reading…".into(),
        _ if shown == all => count(all as u64, "dispatch"),
        _ => format!("{shown} of {all}"),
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
        if model.selected.get_untracked() != shown.read_untracked().get(place).copied() {
            pick(model, shown, place);
        }
    });
    cell
}

/// Selects a row, and shows its shader.
fn pick(model: Model, shown: Memo<Vec<u32>>, place: usize) {
    let Some(index) = shown.read_untracked().get(place).copied() else { return };
    model.select(index);
    if let Some(row) = untrack(|| model.row(index)) {
        editor::reveal(row.entry);
    }
}

/// The indices of the dispatches that have every word of the filter. The twelfth has "#12".
fn matching(model: Model) -> Vec<u32> {
    let filter = model.filter.read().to_lowercase();
    let words: Vec<&str> = filter.split_whitespace().collect();
    let list = model.list.read();
    let passes = |(index, row): &(u32, &DispatchRow)| {
        let text = searched_text(model, *index, row).to_lowercase();
        let number = format!("#{}", index + 1);
        words.iter().all(|word| *word == number || text.contains(word))
    };
    let rows = (0..).zip(&list.dispatches);
    rows.filter(|row| words.is_empty() || passes(row)).map(|(index, _)| index).collect()
}

fn searched_text(model: Model, index: u32, row: &DispatchRow) -> String {
    let mut parts = vec![row.label.clone()];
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

fn cells(model: Model, index: u32, has_remarks: bool) -> Vec<TableCell> {
    let Some(row) = model.row(index) else { return Vec::new() };
    let mut cells =
        vec![(index + 1).to_string().into(), TableCell { text: row.label.clone(), class: "text" }];
    if has_remarks {
        cells.push(remarks_cell(&remarks(model, index, &row)));
    }
    let buffers = row.work.as_ref().map_or(String::new(), |work| flow(&work.bindings));
    cells.push(TableCell { text: buffers, class: "text dim" });
    cells
}

fn remarks_cell(remarks: &[(&str, Severity)]) -> TableCell {
    let class = remarks.first().map_or("text", |(_, severity)| severity_class(*severity));
    let words: Vec<&str> = remarks.iter().map(|(word, _)| *word).collect();
    TableCell { text: words.join(", "), class }
}

/// "sums ← a, b". What it writes comes first, since a narrow column cuts the rest.
fn flow(bindings: &[BindingRow]) -> String {
    let names = |is_written: bool| {
        let side = bindings.iter().filter(|binding| binding.is_written == is_written);
        side.map(|binding| binding.buffer.as_str()).collect::<Vec<_>>().join(", ")
    };
    match (names(true), names(false)) {
        (written, read) if read.is_empty() => written,
        (written, read) => format!("{written} ← {read}"),
    }
}
