//! Completion, hover and navigation: the engine's answers, in the shapes that `static/ts/ide.ts` gives Monaco.

use leptos::prelude::*;
use serde_json::{Value as Json, json};
use warpscope_base::source::{Columns, FileId, Place, Sources, Span};
use warpscope_protocol::ide::*;

use crate::editor::{self, Range};
use crate::engine;
use crate::notices::{self, Notice};
use crate::state::{Tone, app};

/// The page's `sources` follow the text only once it is analysed, and a keystroke's question comes sooner.
fn fresh_sources() -> Sources {
    let mut sources = Sources::new(&app().project.read_untracked());
    let own = sources.files().count();
    for (_, file) in app().sources.read_untracked().files().skip(own) {
        sources.add(file.clone());
    }
    sources
}

fn cursor(file: FileId, place: Place) -> (Cursor, Sources) {
    let (sources, files) = (fresh_sources(), app().project.read_untracked().files.clone());
    (Cursor { files, file, offset: sources.offset(file, place, Columns::Utf16) }, sources)
}

fn locations(sources: &Sources, spans: impl IntoIterator<Item = Span>) -> Json {
    spans.into_iter().map(|span| json!({ "file": span.file, "range": Range::of(sources, span) })).collect()
}

fn symbols(sources: &Sources, list: &[Outline]) -> Json {
    let symbol = |it: &Outline| {
        let (span, extent) = (Range::of(sources, it.span), Range::of(sources, it.extent));
        json!({ "name": it.name, "symbol": it.symbol, "span": span, "extent": extent, "children": symbols(sources, &it.children) })
    };
    list.iter().map(symbol).collect()
}

pub fn install() {
    editor::answer("complete", |file, place| {
        let question = Complete(cursor(file, place).0);
        async { engine::ask(question).await.unwrap_or_default() }
    });
    editor::answer("hover", |file, place| {
        let question = Hover(cursor(file, place).0);
        async { engine::ask(question).await.unwrap_or_default() }
    });
    editor::answer("signatures", |file, place| {
        let question = ExplainCall(cursor(file, place).0);
        async { engine::ask(question).await.unwrap_or_default() }
    });
    editor::answer("definition", |file, place| {
        let (cursor, sources) = cursor(file, place);
        async move { locations(&sources, engine::ask(FindDefinition(cursor)).await.unwrap_or_default()) }
    });
    editor::answer("references", |file, place| {
        let (cursor, sources) = cursor(file, place);
        async move { locations(&sources, engine::ask(FindReferences(cursor)).await.unwrap_or_default()) }
    });
    editor::answer("rename", |file, (place, name): (Place, String)| {
        let (cursor, sources) = cursor(file, place);
        async move {
            match engine::ask(Rename(cursor, name)).await {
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
    });
    editor::answer("outline", |file, ()| {
        let sources = fresh_sources();
        async move {
            let list = engine::ask(ListSymbols(file, sources.file(file).clone())).await;
            symbols(&sources, &list.unwrap_or_default())
        }
    });
}
