//! The list of findings: each cause once, with the rest of it and the notes folded away.

use std::collections::BTreeSet;

use leptos::prelude::*;
use warpscope_base::causes::{self, MOST_UNFOLDED_NOTES};
use warpscope_base::finding::{Kind, Severity};
use warpscope_base::source::Span;
use warpscope_base::words::count;

use super::entries::Entry;
use super::row;

/// More than anyone reads, and few enough to draw at every keystroke.
const MOST_ROWS: usize = 200;

/// What a row that opens and closes holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fold {
    /// The findings with the cause of the one at this place.
    Cause(Kind, Option<Span>),
    Notes(Kind),
}

enum Row<'a> {
    Finding(&'a Entry),
    Fold { fold: Fold, label: String },
}

pub fn view(entries: Memo<Vec<Entry>>) -> impl IntoView {
    let opened = RwSignal::new(BTreeSet::new());
    let list = move || {
        let entries = entries.read();
        let rows = rows(&entries, &opened.read());
        let hidden = rows.len().saturating_sub(MOST_ROWS);
        let shown = rows.into_iter().take(MOST_ROWS).map(|row| match row {
            Row::Finding(entry) => row::view(entry),
            Row::Fold { fold, label } => fold_view(fold, label, opened),
        });
        view! {
            <ul class="findings" aria-label="Findings">{shown.collect_view()}</ul>
            {(hidden > 0).then(|| view! { <p class="findings-note">{format!("and {hidden} more")}</p> })}
        }
    };
    list.into_any()
}

fn rows<'a>(entries: &'a [Entry], opened: &BTreeSet<Fold>) -> Vec<Row<'a>> {
    let is_note = |entry: &&Entry| entry.finding.kind.severity() == Severity::Note;
    let has_many_notes = entries.iter().filter(is_note).count() > MOST_UNFOLDED_NOTES;
    let places = |group: &[&Entry]| {
        causes::places_in_words(&group[0].sources, group.iter().map(|entry| &entry.finding))
    };

    let mut rows = Vec::new();
    // Those of an earlier version point into another text, so they are grouped apart.
    let versions = entries.chunk_by(|one, next| one.is_stale() == next.is_stale());
    for group in versions.flat_map(|version| causes::grouped(version, |entry| &entry.finding)) {
        let first = &group[0].finding;
        let mut held = &group[..];
        let (fold, label) = if is_note(&group[0]) && has_many_notes {
            let notes = count(held.len() as u64, "note");
            (Fold::Notes(first.kind), format!("{}: {notes} {}", first.kind.name(), places(held)))
        } else if is_note(&group[0]) || group.len() == 1 {
            rows.extend(group.iter().copied().map(Row::Finding));
            continue;
        } else {
            rows.push(Row::Finding(group[0]));
            held = &group[1..];
            (
                Fold::Cause(first.kind, first.span),
                format!("{} more with this cause, {}", held.len(), places(held)),
            )
        };
        rows.push(Row::Fold { fold, label });
        if opened.contains(&fold) {
            rows.extend(held.iter().copied().map(Row::Finding));
        }
    }
    rows
}

fn fold_view(fold: Fold, label: String, opened: RwSignal<BTreeSet<Fold>>) -> AnyView {
    let is_open = opened.read().contains(&fold);
    let toggle = move |_| {
        let mut opened = opened.write();
        if !opened.remove(&fold) {
            opened.insert(fold);
        }
    };
    view! { <li class="fold"><button class="link" aria-expanded=is_open.to_string() on:click=toggle>{label}</button></li> }
        .into_any()
}
