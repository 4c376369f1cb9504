//! The WGSL that the GPU gets, beside the source. The cursor in either lights up its lines in the other.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use leptos::html::Div;
use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::shader::{Mapping, Role};
use warpscope_base::source::{LineIndex, Place, Sources, Span};
use warpscope_protocol::run::{Emit, Emitted};

use super::marks::{self, Decoration};
use super::{bridge, position};
use crate::shell::{self, Command, Edge, Menu, Slot};
use crate::state::app;
use crate::widgets::{self, icon, icon_button, icons};
use crate::{engine, local_files};

/// The WGSL's number among the editor's files, as in `static/ts/editor.ts`.
const GENERATED: u16 = 0xfffe;
const TYPING_PAUSE: Duration = Duration::from_millis(200);

static IS_WANTED: LazyLock<RwSignal<bool>> = LazyLock::new(RwSignal::default);
/// The line of the cursor in the WGSL, while that moved last.
static WGSL_CURSOR: LazyLock<RwSignal<Option<u32>>> = LazyLock::new(RwSignal::default);

fn is_offered() -> bool {
    app().language_can(|can| !can.is_shader)
}

pub fn install() {
    LazyLock::force(&IS_WANTED);
    LazyLock::force(&WGSL_CURSOR);
    bridge::answer("generatedCursor", |_, place: Place| {
        WGSL_CURSOR.set(Some(place.line));
        async {}
    });
    Effect::watch(|| position::CURSOR.track(), |_, _, _| WGSL_CURSOR.set(None), false);

    let toggle = || IS_WANTED.update(|is_wanted| *is_wanted = !*is_wanted);
    Command::new("Show or hide generated WGSL", toggle).menu(Menu::Tools).enabled(is_offered).add();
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

pub fn view() -> AnyView {
    let is_shown = Memo::new(|_| IS_WANTED.get() && is_offered());
    (move || is_shown.get().then(|| untrack(pane))).into_any()
}

fn pane() -> AnyView {
    let emitted = RwSignal::new(Emitted::default());
    let is_stale = RwSignal::new(false);
    let settled = widgets::debounced(TYPING_PAUSE, || app().project.get());
    engine::watch_with(
        move || settled.get().map(Arc::unwrap_or_clone).map(Emit),
        move |reply| {
            is_stale.set(matches!(reply, Some(Err(_))));
            match reply {
                Some(Ok(fresh)) => emitted.set(fresh),
                // The last text stays, but its lines no longer match the source's.
                _ => emitted.update(|old| old.mappings.clear()),
            }
        },
    );

    let holder = NodeRef::<Div>::new();
    let statements = Memo::new(move |_| statements(&emitted.read()));
    let linked = Memo::new(move |_| under_cursor(&statements.read(), &app().sources.get()));
    show_wgsl(holder, emitted, linked);
    mark_source(linked);
    scroll_the_other_side(linked);

    let warning = move || is_stale.get().then_some("out of date: the source has errors");
    let download = move || local_files::download("generated.wgsl", emitted.read_untracked().text.as_bytes());
    view! {
        <div class="editor-pane generated">
            {shell::splitter("generated", "Width of the generated WGSL", Edge::Left)}
            <div class="tab-bar">
                <h2>"Generated WGSL"</h2>
                <span class="spacer warning">{warning}</span>
                {icon_button(icons::DOWNLOAD, "Download the WGSL", download)}
                {icon_button(icons::CLOSE, "Hide the WGSL", || IS_WANTED.set(false))}
            </div>
            <div class="editor" node_ref=holder></div>
        </div>
    }
    .into_any()
}

#[derive(Clone, PartialEq)]
struct Statement {
    wgsl_lines: RangeInclusive<u32>,
    source: Span,
}

impl Statement {
    /// Of its WGSL, as Monaco wants it.
    fn range(&self) -> Json {
        let lines = &self.wgsl_lines;
        json!({ "startLineNumber": lines.start(), "startColumn": 1, "endLineNumber": lines.end(), "endColumn": 1 })
    }
}

fn statements(emitted: &Emitted) -> Vec<Statement> {
    let lines = LineIndex::new(&emitted.text);
    let statement = |Mapping { generated, source, .. }: &Mapping| {
        // The line breaks around a statement would add the lines before and after it.
        let text = emitted.text.get(generated.start as usize..generated.end as usize).unwrap_or("");
        let start = generated.end - text.trim_start().len() as u32;
        let end = generated.start + text.trim_end().len() as u32;
        let last = end.saturating_sub(1).max(start);
        Statement { wgsl_lines: lines.line(start)..=lines.line(last), source: *source }
    };
    emitted.mappings.iter().filter(|mapping| mapping.role == Role::Statement).map(statement).collect()
}

/// The statements of the source line that either cursor is on.
fn under_cursor(statements: &[Statement], sources: &Sources) -> Vec<Statement> {
    let source_line = |statement: &Statement| (statement.source.file, sources.line(statement.source));
    let cursor_line = match WGSL_CURSOR.get() {
        Some(wgsl_line) => {
            let around = statements.iter().filter(|statement| statement.wgsl_lines.contains(&wgsl_line));
            let innermost =
                around.min_by_key(|statement| statement.wgsl_lines.end() - statement.wgsl_lines.start());
            innermost.map(source_line)
        }
        None => app().line.get(),
    };
    statements.iter().filter(|statement| Some(source_line(statement)) == cursor_line).cloned().collect()
}

fn show_wgsl(holder: NodeRef<Div>, emitted: RwSignal<Emitted>, linked: Memo<Vec<Statement>>) {
    marks::keep_marked(Box::new(move || {
        // Here, so that the text is in place before its marks.
        if let Some(holder) = holder.get() {
            bridge::set_generated(Some(&holder), &emitted.read().text);
        }
        let decoration = json!({ "isWholeLine": true, "className": "linked-line" });
        let mark = |statement: &Statement| {
            let range = statement.range();
            json!({ "file": GENERATED, "range": range, "decoration": decoration })
        };
        linked.read().iter().map(mark).collect()
    }));
    on_cleanup(|| bridge::set_generated(None, ""));
}

fn mark_source(linked: Memo<Vec<Statement>>) {
    marks::decorate(move || {
        let Some(source) = linked.read().first().map(|statement| statement.source) else { return Vec::new() };
        let line = app().sources.read_untracked().line(source);
        vec![Decoration::line(source.file, line).class("linked-line")]
    });
}

fn scroll_the_other_side(linked: Memo<Vec<Statement>>) {
    Effect::new(move || {
        let linked = linked.get();
        let Some(statement) = linked.first() else { return };
        if WGSL_CURSOR.get_untracked().is_some() {
            bridge::reveal(statement.source);
        } else {
            bridge::reveal_range(GENERATED, &statement.range().to_string(), false);
        }
    });
}
