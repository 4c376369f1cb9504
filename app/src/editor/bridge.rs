//! The calls between the page and `static/ts/editor.ts`. Structured values cross as JSON text.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use warpscope_base::language::LanguageId;
use warpscope_base::source::{Columns, FileId, Place, SourceFile, Sources, Span};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::position::{CURSOR, show_file, shown_file};
use crate::shell;
use crate::state::app;
use crate::widgets::theme;

#[wasm_bindgen(js_namespace = ["warpscope", "editor"])]
extern "C" {
    fn connect(on_edit: &JsValue, on_call: &JsValue);
    pub fn mount(holder: &HtmlElement);
    #[wasm_bindgen(js_name = setFiles)]
    fn set_files(project: u32, files: &str);
    #[wasm_bindgen(js_name = show)]
    fn show(file: u16);
    #[wasm_bindgen(js_name = reveal)]
    pub fn reveal_range(file: u16, range: &str, select: bool);
    #[wasm_bindgen(js_name = setMarks)]
    pub fn set_marks(owner: u32, marks: &str);
    #[wasm_bindgen(js_name = setGenerated)]
    pub fn set_generated(holder: Option<&HtmlElement>, text: &str);
    #[wasm_bindgen(js_name = setDark)]
    fn set_dark(is_dark: bool);
}

/// A span as Monaco wants it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Range {
    pub start_line_number: u32,
    pub start_column: u32,
    pub end_line_number: u32,
    pub end_column: u32,
}

impl Range {
    pub fn of(sources: &Sources, span: Span) -> Self {
        let [start, end] = [span.start, span.end].map(|at| sources.place(span.file, at, Columns::Utf16));
        Self {
            start_line_number: start.line,
            start_column: start.column,
            end_line_number: end.line,
            end_column: end.column,
        }
    }
}

type BoxFuture<T> = Pin<Box<dyn Future<Output = T>>>;
type Handler = Rc<dyn Fn(FileId, Json) -> BoxFuture<Json>>;

thread_local! {
    static HANDLERS: RefCell<BTreeMap<&'static str, Vec<Handler>>> = RefCell::default();
}

/// Answers `host.call(name, model, argument)` from TypeScript. Where several answer one name, `host.callAll`
/// gets every reply.
pub fn answer<A: DeserializeOwned, R: Serialize, F: Future<Output = R> + 'static>(
    name: &'static str,
    reply: impl Fn(FileId, A) -> F + 'static,
) {
    let handler = move |file, argument| -> BoxFuture<Json> {
        let Ok(argument) = serde_json::from_value(argument) else { return Box::pin(async { Json::Null }) };
        // Called here and not in the future, so that it sees the text as it is at the call.
        let reply = reply(file, argument);
        Box::pin(async move { serde_json::to_value(reply.await).unwrap_or_default() })
    };
    HANDLERS.with_borrow_mut(|handlers| handlers.entry(name).or_default().push(Rc::new(handler)));
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct GutterClick {
    pub line: u32,
    /// The right button, or Shift.
    pub is_secondary: bool,
}

/// A click on the glyph margin or a line number.
pub fn on_gutter_click(act: impl Fn(FileId, GutterClick) + 'static) {
    answer("gutter", move |file, click| {
        act(file, click);
        async {}
    });
}

/// Adds Markdown to the hover over a place, which comes as an empty span.
pub fn on_hover<F: Future<Output = Option<String>> + 'static>(describe: impl Fn(Span) -> F + 'static) {
    answer("hover", move |file, place: Place| {
        let offset = app().sources.read_untracked().offset(file, place, Columns::Utf16);
        describe(Span { file, start: offset, end: offset })
    });
}

/// Shows a span's file and scrolls to it. The cursor and the focus stay.
pub fn reveal(span: Span) {
    scroll_to(span, false);
}

/// Reveals a span, selects it and focuses the editor.
pub fn select(span: Span) {
    shell::maximize(None);
    scroll_to(span, true);
}

fn scroll_to(span: Span, select: bool) {
    show_file(span.file);
    let range = Range::of(&app().sources.read_untracked(), span);
    reveal_range(span.file.0, &json!(range).to_string(), select);
}

fn on_edit(file: u16, text: String) {
    app().edit(|project| match project.files.get_mut(usize::from(file)) {
        Some(source) => source.text = text,
        None if FileId(file) == FileId::LAUNCH => project.launch.text = text,
        None => {}
    });
}

fn on_call(name: String, file: u16, argument: String) -> js_sys::Promise {
    let argument: Json = serde_json::from_str(&argument).unwrap_or_default();
    let handlers = HANDLERS.with_borrow(|handlers| handlers.get(name.as_str()).cloned().unwrap_or_default());
    let pending: Vec<_> =
        untrack(|| handlers.iter().map(|handler| handler(FileId(file), argument.clone())).collect());
    wasm_bindgen_futures::future_to_promise(async move {
        let mut replies = Vec::new();
        for reply in pending {
            replies.push(reply.await);
        }
        Ok(Json::Array(replies).to_string().into())
    })
}

fn send_files() {
    let sources = app().sources.get();
    let own_files = app().project.read_untracked().files.len();
    let describe = |(id, file): (FileId, &SourceFile)| {
        let is_library = id != FileId::LAUNCH && usize::from(id.0) >= own_files;
        let language = editor_mode(id, &file.name);
        json!({ "id": id, "name": file.name, "text": file.text, "language": language, "readOnly": is_library })
    };
    let files = sources.files().chain([(FileId::LAUNCH, sources.file(FileId::LAUNCH))]);
    set_files(app().opened.get(), &files.map(describe).collect::<Json>().to_string());

    let shown = untrack(shown_file);
    let is_gone = shown != FileId::LAUNCH && sources.files().all(|(id, _)| id != shown);
    if is_gone {
        show_file(FileId::MAIN);
    }
}

fn editor_mode(id: FileId, file_name: &str) -> &'static str {
    if id == FileId::LAUNCH {
        return "json";
    }
    LanguageId::of(file_name).map_or("plaintext", |language| language.facts().editor_mode)
}

pub fn install() {
    connect(
        &Closure::<dyn Fn(u16, String)>::new(on_edit).into_js_value(),
        &Closure::<dyn Fn(String, u16, String) -> js_sys::Promise>::new(on_call).into_js_value(),
    );
    answer("cursor", |file, place: Place| {
        CURSOR.set(Some((file, place)));
        async {}
    });
    answer("shown", |file, ()| {
        show_file(file);
        async {}
    });
    Effect::new(send_files);
    Effect::new(|| show(shown_file().0));
    Effect::new(|| set_dark(theme::is_dark()));
}
