//! The WGSL that the GPU gets, beside the source. The cursor in either lights up its lines in the other.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::shader::Role;
use warpscope_base::source::{FileId, Language, LineIndex, Place, Sources, Span};
use warpscope_protocol::run::{Emit, Emitted};

use super::{Decoration, bridge, marks};
use crate::engine;
use crate::local_files;
use crate::shell::{self, Command, Edge, Menu, Slot};
use crate::state::app;
use crate::widgets::{self, icon, icon_button, icons};

/// As in `static/ts/editor.ts`.
const GENERATED: u16 = 0xfffe;

static IS_WANTED: LazyLock<RwSignal<bool>> = LazyLock::new(RwSignal::default);
/// The line of the cursor in the WGSL, while that moved last.
static CURSOR: LazyLock<RwSignal<Option<u32>>> = LazyLock::new(RwSignal::default);

fn is_offered() -> bool {
    app().language.get().is_some_and(|it| it != Language::Wgsl)
}

pub fn install() {
    LazyLock::force(&IS_WANTED);
    LazyLock::force(&CURSOR);
    let toggle = || IS_WANTED.update(|it| *it = !*it);
    Command::new("Show or hide generated WGSL", toggle).menu(Menu::Tools).enabled(is_offered).add();
    bridge::answer("generatedCursor", |_, place: Place| {
        CURSOR.set(Some(place.line));
        async {}
    });
    Effect::watch(|| super::CURSOR.track(), |_, _, _| CURSOR.set(None), false);
    shell::add(Slot::EditorTools, 10, move || {
        view! {
            <button
                class="quiet"
                title="The WGSL that the GPU gets"
                hidden=|| !is_offered()
                aria-pressed=|| IS_WANTED.get().to_string()
                on:click=move |_| toggle()
            >
                {icon(icons::COLUMNS)} "WGSL"
            </button>
        }
    });
}

/// A statement's lines in the WGSL, and its place in the source.
type Pair = (RangeInclusive<u32>, Span);

fn pairs(emitted: &Emitted) -> Vec<Pair> {
    let lines = LineIndex::new(&emitted.text);
    let statements = emitted.mappings.iter().filter(|it| it.role == Role::Statement);
    let pair = |it: &warpscope_base::shader::Mapping| {
        let text = emitted.text.get(it.generated.start as usize..it.generated.end as usize).unwrap_or("");
        let start = it.generated.end - text.trim_start().len() as u32;
        let end = it.generated.start + text.trim_end().len() as u32;
        (lines.line(start)..=lines.line(end.saturating_sub(1).max(start)), it.source)
    };
    statements.map(pair).collect()
}

/// The statements of the source line that either cursor is on.
fn linked(pairs: &[Pair], sources: &Sources) -> Vec<Pair> {
    let line_of = |span: Span| (span.file, sources.line(span));
    let line: Option<(FileId, u32)> = match CURSOR.get() {
        Some(line) => {
            let around = pairs.iter().filter(|(lines, _)| lines.contains(&line));
            around.min_by_key(|(lines, _)| lines.end() - lines.start()).map(|it| line_of(it.1))
        }
        None => app().line.get(),
    };
    pairs.iter().filter(|it| Some(line_of(it.1)) == line).cloned().collect()
}

fn range(lines: &RangeInclusive<u32>) -> Json {
    json!({ "startLineNumber": lines.start(), "startColumn": 1, "endLineNumber": lines.end(), "endColumn": 1 })
}

pub fn view() -> AnyView {
    let is_shown = Memo::new(|_| IS_WANTED.get() && is_offered());
    (move || is_shown.get().then(|| untrack(pane))).into_any()
}

fn pane() -> AnyView {
    let app = app();
    let settled = widgets::debounced(Duration::from_millis(200), move || app.project.get());
    let emitted = RwSignal::new(Emitted::default());
    let is_stale = RwSignal::new(false);
    engine::watch_with(
        move || settled.get().map(Arc::unwrap_or_clone).map(Emit),
        move |reply| {
            is_stale.set(matches!(reply, Some(Err(_))));
            match reply {
                Some(Ok(it)) => emitted.set(it),
                _ => emitted.update(|it| it.mappings.clear()),
            }
        },
    );
    let holder = NodeRef::<leptos::html::Div>::new();
    let pairs = Memo::new(move |_| pairs(&emitted.read()));
    let linked = Memo::new(move |_| linked(&pairs.read(), &app.sources.get()));
    marks::keep_marked(Box::new(move || {
        // Here, so that the text is in place before its marks.
        holder.get().inspect(|holder| bridge::set_generated(Some(holder), &emitted.read().text));
        let decoration = json!({ "isWholeLine": true, "className": "linked-line" });
        let mark =
            |(lines, _): &Pair| json!({ "file": GENERATED, "range": range(lines), "decoration": decoration });
        linked.read().iter().map(mark).collect()
    }));
    on_cleanup(|| bridge::set_generated(None, ""));
    super::decorate(move || {
        let line = |(_, span): &Pair| Decoration::line(span.file, app.sources.read_untracked().line(*span));
        linked.read().first().map(|it| line(it).class("linked-line")).into_iter().collect()
    });
    Effect::new(move || match (linked.get().first(), CURSOR.get_untracked()) {
        (Some((_, span)), Some(_)) => super::reveal(*span),
        (Some((lines, _)), None) => bridge::reveal_range(GENERATED, &range(lines).to_string(), false),
        (None, _) => {}
    });
    let download = move || local_files::download("generated.wgsl", emitted.read_untracked().text.as_bytes());
    view! {
        <div class="editor-pane generated">
            {shell::splitter("generated", "Width of the generated WGSL", Edge::Left)}
            <div class="tab-bar">
                <h2>"Generated WGSL"</h2>
                <span class="spacer warning">{move || is_stale.get().then_some("out of date: the source has errors")}</span>
                {icon_button(icons::DOWNLOAD, "Download the WGSL", download)}
                {icon_button(icons::CLOSE, "Hide the WGSL", || IS_WANTED.set(false))}
            </div>
            <div class="editor" node_ref=holder></div>
        </div>
    }
    .into_any()
}
