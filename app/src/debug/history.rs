//! Every access to the selected cell.

use std::collections::BTreeSet;
use std::sync::Arc;

use leptos::prelude::*;
use warpscope_base::finding::Moment;
use warpscope_base::observer::AccessKind;
use warpscope_protocol::debug::history::Entry;
use warpscope_protocol::debug::{History, Move, ReadHistory, Watchpoint};

use super::in_view::keep_in_view;
use super::session::{go, here, select_cell};
use crate::run::{self, Subject, state};
use crate::widgets::{empty, grouped, icon_button, icons, prose};

pub fn kind_class(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "read",
        AccessKind::Write => "write",
        AccessKind::AtomicRead | AccessKind::AtomicWrite | AccessKind::AtomicUpdate { .. } => "atomic",
    }
}

pub fn view() -> AnyView {
    let state = state();
    // The position that the user has paged to, if any.
    let around = RwSignal::new(None);
    Effect::watch(move || state.cell.get(), move |_, _, _| around.set(None), false);
    let length = Memo::new(move |_| here(|here| Some(here.point.length)));
    let position = Memo::new(|_| here(|here| here.point.position));
    let reply = run::watch(Subject::Session, move || {
        // It asks again as more is recorded, but not at each step, since that takes a replay.
        length.get()?;
        Some(ReadHistory {
            cell: state.cell.get()?,
            around: around.get().unwrap_or_else(|| position.get_untracked()),
        })
    });
    let history = move || reply.get()?.ok().filter(|history| Some(history.cell) == state.cell.get());

    let is_watched =
        move || state.watchpoints.get().iter().any(|watchpoint| Some(watchpoint.cell) == state.cell.get());
    let toggle_watch = move |_| {
        let Some(History { cell, name, .. }) = untrack(history).as_deref().cloned() else { return };
        let was_watched = untrack(is_watched);
        let toggle = |all: &mut Vec<Watchpoint>| {
            if was_watched {
                all.retain(|watchpoint| watchpoint.cell != cell);
            } else {
                all.push(Watchpoint { cell, name, on_read: false });
            }
        };
        run::intend(|controller| controller.change_watchpoints(toggle));
    };
    let find_writer = move |_| {
        if let Some(cell) = state.cell.get_untracked() {
            go(Move::Writer(cell));
        }
    };

    let holder = keep_in_view("tr.followed, tr.future", move || (reply.get(), position.get()));
    view! {
        <section class="debug-history" aria-label="History of the cell">
            <div class="toolbar debug-tools">
                <h3 class="spacer mono">{move || history().map_or("Searching…".into(), |history| history.name.clone())}</h3>
                <button class="primary" on:click=find_writer>"Who wrote this?"</button>
                <button class="quiet" title="Continue and Play stop at each store to this cell" aria-pressed=move || is_watched().to_string() on:click=toggle_watch>
                    "Watchpoint"
                </button>
                {icon_button(icons::CLOSE, "Close the history", || select_cell(None))}
            </div>
            {move || history().and_then(|history| verdict(&history))}
            <div class="scroll" tabindex="0" node_ref=holder>{move || history().map(|history| entries(history, position, around))}</div>
        </section>
    }
    .into_any()
}

fn verdict(history: &History) -> Option<AnyView> {
    let racing = history.entries.iter().filter(|entry| entry.races_with.is_some());
    let lines: BTreeSet<u32> = racing.filter_map(|entry| Some(entry.line?.number)).collect();
    let lines = lines.iter().map(u32::to_string).reduce(|all, line| format!("{all} and {line}"))?;
    let text = format!(
        "A race on line {lines}: no barrier separates these threads, so their order decides the result."
    );
    Some(view! { <p class="debug-race">{text}</p> }.into_any())
}

fn row(entry: &Entry, present: Memo<u64>) -> AnyView {
    let Entry { position, thread, .. } = *entry;
    let kind = kind_class(entry.operation.kind());
    let race = entry.races_with.as_ref().map(|rival| format!("⚠ races with {rival}"));
    view! {
        <tr
            class:after-barrier=entry.follows_barrier
            class:followed=move || present.get() == position
            class:future=move || { present.get() < position }
            on:click=move |_| go(Move::Moment(Moment { position, thread }))
        >
            <td><button class="link">{grouped(position)}</button></td>
            <td class="text">{entry.who.clone()}</td>
            <td>{entry.line.map(|line| line.number)}</td>
            <td class=format!("debug-state {kind}")>{entry.operation.verb()}</td>
            <td>{entry.value.clone()}</td>
            <td class="text error" title="No barrier lies between the two, so a GPU may run them in either order">{race}</td>
        </tr>
    }
    .into_any()
}

fn entries(history: Arc<History>, present: Memo<u64>, around: RwSignal<Option<u64>>) -> AnyView {
    if history.entries.is_empty() {
        return empty("Nothing touches this cell in the recording.");
    }
    let part = |entries: &[Entry]| {
        view! {
            <tbody>
                <tr class="part"><th scope="rowgroup" colspan="6" class="text">{prose(&entries[0].part)}</th></tr>
                {entries.iter().map(|entry| row(entry, present)).collect_view()}
            </tbody>
        }
    };
    let more = |count: u64, side: &str, edge: Option<&Entry>| {
        let edge = edge.map(|entry| entry.position);
        let label = format!("{} {side} accesses", grouped(count));
        (count > 0).then(
            || view! { <button class="link padded" on:click=move |_| around.set(edge)>{label}</button> },
        )
    };
    view! {
        {more(history.earlier, "earlier", history.entries.first())}
        <table class="debug-table" aria-label="Accesses">
            <thead><tr><th>"step"</th><th class="text">"who"</th><th>"line"</th><th class="text">"access"</th><th>"value"</th><th><span hidden>"race"</span></th></tr></thead>
            {history.entries.chunk_by(|first, next| first.part == next.part).map(part).collect_view()}
        </table>
        {more(history.later, "later", history.entries.last())}
    }
    .into_any()
}
