//! Completion, hover and navigation: the engine's answers, in the shapes that `static/ts/ide.ts` gives Monaco.

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::source::{Columns, FileId, Place, Sources, Span};
use warpscope_protocol::Ask;
use warpscope_protocol::ide::{
    Complete, Cursor, ExplainCall, FindDefinition, FindReferences, Hover, ListSymbols, Outline, Rename,
};

use crate::editor::{self, Range};
use crate::engine;
use crate::notices::{self, Notice};
use crate::state::{Tone, app};

/// The page's `sources` follow the text only once it is analysed, and a keystroke's question comes sooner.
fn fresh_sources() -> Sources {
    let mut sources = Sources::new(&app().project.read_untracked());
    let own_files = sources.files().count();
    for (_, file) in app().sources.read_untracked().files().skip(own_files) {
        sources.add(file.clone());
    }
    sources
}

fn cursor(sources: &Sources, file: FileId, place: Place) -> Cursor {
    let project = app().project.read_untracked();
    Cursor {
        files: project.files.clone(),
        launch: project.launch.clone(),
        file,
        offset: sources.offset(file, place, Columns::Utf16),
    }
}

pub fn install() {
    answer_as_it_is("complete", Complete);
    answer_as_it_is("hover", Hover);
    answer_as_it_is("signatures", ExplainCall);
    answer_with_locations("definition", FindDefinition);
    answer_with_locations("references", FindReferences);
    editor::answer("rename", |file, (place, name): (Place, String)| {
        let sources = fresh_sources();
        rename(Rename(cursor(&sources, file, place), name), sources)
    });
    editor::answer("outline", |file, ()| {
        let sources = fresh_sources();
        async move {
            let outline = engine::ask(ListSymbols(file, sources.file(file).clone())).await;
            symbols(&sources, &outline.unwrap_or_default())
        }
    });
}

/// For a question about a place whose reply needs no translation. Where it fails, the editor offers nothing.
fn answer_as_it_is<A: Ask + 'static>(name: &'static str, question_at: fn(Cursor) -> A)
where
    A::Reply: Default,
{
    editor::answer(name, move |file, place| {
        let question = question_at(cursor(&fresh_sources(), file, place));
        async { engine::ask(question).await.unwrap_or_default() }
    });
}

fn answer_with_locations<A: Ask + 'static>(name: &'static str, question_at: fn(Cursor) -> A)
where
    A::Reply: Default + IntoIterator<Item = Span>,
{
    editor::answer(name, move |file, place| {
        let sources = fresh_sources();
        let question = question_at(cursor(&sources, file, place));
        async move { locations(&sources, engine::ask(question).await.unwrap_or_default()) }
    });
}

/// Gives the places to change, or the reason why not.
async fn rename(question: Rename, sources: Sources) -> Json {
    match engine::ask(question).await {
        Ok(spans) => {
            notices::dismiss("rename");
            locations(&sources, spans)
        }
        // Monaco tells the reason to the console alone.
        Err(failure) => {
            let text = format!("Not renamed: {}.", failure.summary());
            notices::notify(Notice::new("rename", Tone::Error, text));
            failure.summary().into()
        }
    }
}

fn locations(sources: &Sources, spans: impl IntoIterator<Item = Span>) -> Json {
    spans.into_iter().map(|span| json!({ "file": span.file, "range": Range::of(sources, span) })).collect()
}

fn symbols(sources: &Sources, outline: &[Outline]) -> Json {
    let symbol = |entry: &Outline| {
        json!({
            "name": entry.name,
            "symbol": entry.symbol,
            "span": Range::of(sources, entry.span),
            "extent": Range::of(sources, entry.extent),
            "children": symbols(sources, &entry.children),
        })
    };
    outline.iter().map(symbol).collect()
}
